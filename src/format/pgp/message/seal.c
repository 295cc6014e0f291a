#include "format/pgp/message/seal.h"

#include "base/random.h"
#include "format/pgp/message/cfb.h"
#include "format/pgp/message/ocb.h"

/*
 * A pipe costs more than AES does, and its far end needs a CPU too. So on a machine with few, data
 * from a pipe stays on the thread that read it, in one batch that is small enough for the cache.
 */
#define FEW_THREADS 2
#define LOCAL_BATCH_SIZE (128 * RU_KIB)

typedef struct sealer {
    rsautl_sink sink;
    rsautl_sink *out;
    ru_pgp_layer layer;
    ru_pipeline *pipeline;
    size_t unit;         /* every batch but the last is a multiple of it */
    ru_pgp_batch *batch; /* the one being filled, if any */
    size_t full;         /* the size of that batch */
    bool may_stay_local;
    bool local;
    uint64_t position; /* plaintext in the batches before it */
    EVP_MD_CTX *mdc;   /* CFB only, until the code is made */
} sealer;

static rsautl_status emit_oldest(sealer *self, rsautl_error *err)
{
    void *slot = NULL;
    RU_TRY(ru_pipeline_take(self->pipeline, &slot, err));
    const ru_pgp_batch *batch = slot;
    RU_TRY(rsautl_sink_write(self->out, batch->output.data, batch->output.length, err));
    ru_pipeline_release(self->pipeline);
    return RSAUTL_OK;
}

static rsautl_status emit_all(sealer *self, rsautl_error *err)
{
    while (ru_pipeline_pending(self->pipeline) > 0) {
        RU_TRY(emit_oldest(self, err));
    }
    return RSAUTL_OK;
}

static rsautl_status claim(sealer *self, ru_span carry, rsautl_error *err)
{
    if (self->batch != NULL) {
        return RSAUTL_OK;
    }
    while (ru_pipeline_ready(self->pipeline) || ru_pipeline_claim(self->pipeline) == NULL) {
        RU_TRY(emit_oldest(self, err));
    }
    ru_pipeline_rewind(self->pipeline);
    self->batch = ru_pipeline_claim(self->pipeline);
    self->full = self->local ? LOCAL_BATCH_SIZE : RU_PGP_BATCH_SIZE;
    return ru_pgp_batch_start(self->batch, self->position, carry, self->full, err);
}

/* `urgent` says that the caller will wait for the result at once. */
static void submit(sealer *self, size_t length, bool urgent)
{
    self->batch->length = length;
    self->batch = NULL;
    self->position += length;
    if (urgent && ru_pipeline_pending(self->pipeline) == 0) {
        ru_pipeline_run(self->pipeline);
    } else {
        ru_pipeline_submit(self->pipeline);
    }
}

/* Gives the place for the next plaintext, and lowers *length to what fits there. */
static rsautl_status lend_room(sealer *self, uint8_t **room, size_t *length, rsautl_error *err)
{
    RU_TRY(claim(self, (ru_span){0}, err));
    const ru_buffer *input = &self->batch->input;
    *length = ru_min(*length, self->full - input->length);
    RU_TRY(ru_pgp_batch_reserve(self->batch, *length, self->full, err));
    *room = input->data + input->length;
    return RSAUTL_OK;
}

static rsautl_status accept_room(sealer *self, ru_span filled, rsautl_error *err)
{
    if (self->mdc != NULL) {
        RU_TRY(ru_pgp_hash_add(self->mdc, filled, err));
    }
    self->batch->input.length += filled.length;
    if (self->batch->input.length == self->full) {
        submit(self, self->full, self->local);
    }
    return RSAUTL_OK;
}

static rsautl_status sealer_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    sealer *self = (sealer *)sink;
    for (size_t done = 0, length = 0; done < data.length; done += length) {
        uint8_t *room = NULL;
        length = data.length - done;
        RU_TRY(lend_room(self, &room, &length, err));
        memcpy(room, data.data + done, length);
        RU_TRY(accept_room(self, (ru_span){room, length}, err));
    }
    return RSAUTL_OK;
}

/* Leaves it to the workers to read the batches that lie within *length, and lowers that. */
static rsautl_status delegate(sealer *self, rsautl_source *source, size_t *length,
                              rsautl_error *err)
{
    ru_pgp_stretch stretch = {.part.extent = RU_PGP_UNBOUNDED};
    const bool is_file = ru_source_region(source, &stretch.region);
    self->local = self->may_stay_local && !is_file;
    if (self->local) {
        return emit_all(self, err);
    }
    if (self->mdc != NULL || !is_file) {
        return RSAUTL_OK;
    }
    for (;;) {
        RU_TRY(claim(self, (ru_span){0}, err));
        const size_t missing = self->full - self->batch->input.length;
        if (missing > *length) {
            return emit_all(self, err);
        }
        RU_TRY(ru_source_skip(source, missing, err));
        self->batch->stretch = stretch;
        submit(self, self->full, false);
        stretch.offset += missing;
        *length -= missing;
    }
}

static rsautl_status pull(sealer *self, rsautl_source *source, size_t left, rsautl_error *err)
{
    RU_TRY(delegate(self, source, &left, err));
    while (left > 0) {
        uint8_t *room = NULL;
        size_t length = left;
        RU_TRY(lend_room(self, &room, &length, err));
        RU_TRY(rsautl_source_read(source, room, length, &length, err));
        if (length == 0) {
            return RU_FAIL_SHRANK(err, NULL);
        }
        RU_TRY(accept_room(self, (ru_span){room, length}, err));
        left -= length;
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_sealer_pull(rsautl_sink *sink, rsautl_source *source, size_t length,
                                 rsautl_error *err)
{
    sealer *self = (sealer *)sink;
    const rsautl_status status = pull(self, source, length, err);
    if (status != RSAUTL_OK) {
        ru_pipeline_free(self->pipeline);
        self->pipeline = NULL;
    }
    return status;
}

/* Part of an OCB chunk cannot go yet: it moves to the start of the next batch. */
static rsautl_status sealer_flush(rsautl_sink *sink, rsautl_error *err)
{
    sealer *self = (sealer *)sink;
    RU_TRY(claim(self, (ru_span){0}, err));
    const ru_span input = ru_buffer_span(&self->batch->input);
    const size_t ready = input.length - input.length % self->unit;
    if (ready > 0) {
        submit(self, ready, true);
        RU_TRY(claim(self, ru_span_after(input, ready), err));
    }
    RU_TRY(emit_all(self, err));
    return ru_sink_flush(self->out, err);
}

static rsautl_status write_mdc(sealer *self, rsautl_error *err)
{
    uint8_t code[RU_PGP_MDC_SIZE];
    RU_TRY(ru_pgp_mdc_finish(self->mdc, code, err));
    EVP_MD_CTX_free(self->mdc);
    self->mdc = NULL;
    return sealer_write(&self->sink, (ru_span){code, sizeof code}, err);
}

static rsautl_status sealer_finish(rsautl_sink *sink, rsautl_error *err)
{
    sealer *self = (sealer *)sink;
    if (self->mdc != NULL) {
        RU_TRY(write_mdc(self, err));
    }
    RU_TRY(claim(self, (ru_span){0}, err));
    self->batch->last = true;
    submit(self, self->batch->input.length, true);
    return emit_all(self, err);
}

static void sealer_clear(rsautl_sink *sink)
{
    sealer *self = (sealer *)sink;
    ru_pipeline_free(self->pipeline);
    EVP_MD_CTX_free(self->mdc);
}

bool ru_pgp_sealer_ends_short(const rsautl_sink *sink, size_t more)
{
    const sealer *self = (const sealer *)sink;
    const uint64_t total =
        self->position + (self->batch != NULL ? self->batch->input.length : 0) + more;
    return self->layer.suite.mode == RSAUTL_MODE_OCB && total > self->unit &&
           (total - 1) % self->unit < RU_PGP_SHORT_TAIL;
}

static rsautl_status start_ocb(sealer *self, rsautl_error *err)
{
    self->layer.chunk_code = RU_PGP_OCB_CHUNK_CODE;
    self->unit = ru_pgp_ocb_chunk_size(&self->layer);
    uint8_t header[RU_PGP_OCB_HEADER_SIZE];
    RU_TRY(ru_random(self->layer.iv, sizeof self->layer.iv, err));
    ru_pgp_ocb_header_write(&self->layer, header);
    return rsautl_sink_write(self->out, header, sizeof header, err);
}

static rsautl_status start_cfb(sealer *self, rsautl_error *err)
{
    static const uint8_t version = RU_PGP_CFB_VERSION;
    const size_t block_size = self->layer.suite.cipher->block_size;
    self->unit = 1;
    uint8_t prefix[RU_PGP_CFB_PREFIX_MAX];
    RU_TRY(ru_random(prefix, block_size, err));
    memcpy(prefix + block_size, prefix + block_size - 2, 2);
    RU_TRY(ru_pgp_hash_start(RU_PGP_SHA1, &self->mdc, err));
    RU_TRY(rsautl_sink_write(self->out, &version, 1, err));
    return sealer_write(&self->sink, (ru_span){prefix, block_size + 2}, err);
}

rsautl_status ru_pgp_sealer(const ru_pgp_layer *layer, rsautl_pool *pool, size_t memory,
                            rsautl_sink *out, rsautl_sink **sink, rsautl_error *err)
{
    static const ru_sink_ops ops = {.write = sealer_write,
                                    .flush = sealer_flush,
                                    .finish = sealer_finish,
                                    .clear = sealer_clear};
    sealer *self = ru_sink_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->out = out;
    self->layer = *layer;
    const bool ocb = layer->suite.mode == RSAUTL_MODE_OCB;
    const rsautl_cipher cipher = layer->suite.cipher->id;
    self->may_stay_local = ocb && cipher >= RSAUTL_CIPHER_AES128 &&
                           cipher <= RSAUTL_CIPHER_AES256 &&
                           rsautl_pool_threads(pool) <= FEW_THREADS;
    rsautl_status status = ru_pgp_layer_pipeline(&self->layer, ocb ? ru_pgp_ocb_seal : NULL,
                                                 ocb ? NULL : ru_pgp_cfb_seal, RU_PGP_BATCH_SIZE,
                                                 memory, pool, &self->pipeline, err);
    if (status == RSAUTL_OK) {
        status = ocb ? start_ocb(self, err) : start_cfb(self, err);
    }
    return ru_sink_deliver(&self->sink, status, sink);
}
