#include "format/wholesale/opener.h"

#include "stream/trailing.h"

#define FOR_EVER UINT64_MAX

typedef struct batch {
    ru_buffer blocks;
    ru_buffer openings; /* ru_rsa_opening */
    ru_buffer payloads;
    uint64_t first_index;
    size_t count;
    bool ends_input;
} batch;

/* Whether the first label to try says "last". The other is tried too; this only saves time. */
static bool expects_last(const batch *work, size_t i)
{
    return work->ends_input && i + 1 == work->count;
}

static rsautl_status decrypt_batch(const void *shared, void *own, void *slot, rsautl_error *err)
{
    const ru_block_context *context = shared;
    ru_block_state *state = own;
    batch *work = slot;
    RU_TRY(ru_block_state_prepare(state, context->rsa, err));
    RU_TRY(ru_buffer_reserve(&work->openings, work->count * sizeof(ru_rsa_opening), err));
    RU_TRY(
        ru_buffer_reserve(&work->payloads, work->count * ru_rsa_payload_size(context->rsa), err));

    ru_rsa_opening *openings = (void *)work->openings.data;
    for (size_t i = 0; i < work->count; i++) {
        const bool last = expects_last(work, i);
        ru_block_label(context, work->first_index + i, last, &openings[i].labels[0]);
        ru_block_label(context, work->first_index + i, !last, &openings[i].labels[1]);
        openings[i].label_count = context->labelled ? 2 : 1;
    }
    return ru_rsa_decrypt(state->worker, work->blocks.data, work->count, openings,
                          work->payloads.data, err);
}

static void clear_batch(void *slot)
{
    batch *work = slot;
    ru_buffer_free(&work->blocks);
    ru_buffer_free(&work->openings);
    ru_buffer_free(&work->payloads);
}

static void submit(ru_opener *self, batch *work)
{
    const size_t block_size = ru_rsa_block_size(self->rsa);
    work->count = work->blocks.length / block_size;
    self->partial_length = work->blocks.length % block_size;
    memcpy(self->partial, work->blocks.data + work->count * block_size, self->partial_length);
    work->first_index = self->next_index;
    work->ends_input = self->input_ended;
    self->next_index += work->count;
    if (self->input_ended && ru_pipeline_pending(self->pipeline) == 0) {
        ru_pipeline_run(self->pipeline);
    } else {
        ru_pipeline_submit(self->pipeline);
    }
}

static rsautl_status read_some(ru_opener *self, batch *work, rsautl_error *err)
{
    const size_t block_size = ru_rsa_block_size(self->rsa);
    const size_t capacity = ru_rsa_batch_size(self->rsa) * block_size;
    ru_buffer *blocks = &work->blocks;
    size_t length = 0;
    RU_TRY(ru_buffer_reserve(blocks, capacity, err));
    ru_buffer_put(blocks, self->partial, self->partial_length);
    self->partial_length = 0;
    RU_TRY(rsautl_source_read(self->in, blocks->data + blocks->length, capacity - blocks->length,
                              &length, err));
    if (blocks->length < block_size) {
        self->due = ru_now() + RU_PATIENCE;
    }
    for (size_t i = length; i > 0; i--) {
        if (blocks->data[blocks->length + i - 1] != 0) {
            self->nonzero_end = rsautl_source_position(self->in) - length + i;
            break;
        }
    }
    blocks->length += length;
    self->input_ended = length == 0;
    self->stray_bytes = blocks->length % block_size != 0;
    if (blocks->length == capacity || (self->input_ended && blocks->length >= block_size)) {
        submit(self, work);
    }
    return RSAUTL_OK;
}

/*
 * Submits as much input as there is. With nothing pending it waits, up to `give_up`, for a full
 * batch or until the blocks of a partial one are due.
 */
static rsautl_status top_up(ru_opener *self, uint64_t give_up, rsautl_error *err)
{
    const size_t block_size = ru_rsa_block_size(self->rsa);
    batch *work = NULL;
    while (!self->input_ended && (work = ru_pipeline_claim(self->pipeline)) != NULL) {
        const bool idle = ru_pipeline_pending(self->pipeline) == 0;
        const bool due_first = idle && work->blocks.length >= block_size && self->due <= give_up;
        const uint64_t deadline = due_first ? self->due : idle ? give_up : 0;
        if (deadline == FOR_EVER || ru_source_wait(self->in, deadline)) {
            RU_TRY(read_some(self, work, err));
            continue;
        }
        if (due_first) {
            submit(self, work);
        }
        break;
    }
    return RSAUTL_OK;
}

static void give_back(ru_opener *self)
{
    if (self->lent != NULL) {
        ((batch *)self->lent)->blocks.length = 0;
        ru_pipeline_release(self->pipeline);
        self->lent = NULL;
    }
}

static rsautl_status fail_trailing(const ru_opener *self, rsautl_error *err)
{
    return ru_fail_trailing(self->in, self->end, self->nonzero_end <= self->end, err);
}

/* Gathers the data of the good blocks in *out, up to the first that is not. */
static rsautl_status judge(ru_opener *self, const batch *work, ru_span *out, rsautl_error *err)
{
    const size_t block_size = ru_rsa_block_size(self->rsa);
    const size_t payload_size = ru_rsa_payload_size(self->rsa);
    const ru_rsa_opening *openings = (const void *)work->openings.data;
    for (size_t i = 0; i < work->count; i++) {
        if (self->complete) {
            return fail_trailing(self, err);
        }
        ru_valid_block block = {
            .index = work->first_index + i,
            .ciphertext = {work->blocks.data + i * block_size, block_size},
            .payload = {work->payloads.data + i * payload_size, openings[i].length},
            .labelled_last = expects_last(work, i) == (openings[i].label == 0)};
        if (!openings[i].valid) {
            return RU_FAIL_BLOCK(err, block.index);
        }
        RU_TRY(self->rules->accept(self, &block, err));
        self->end += block_size;
        if (out->length == 0) {
            out->data = block.payload.data;
        }
        out->length += block.payload.length;
    }
    return RSAUTL_OK;
}

static rsautl_status opener_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    ru_opener *self = (ru_opener *)source;
    *out = (ru_span){0};
    while (out->length == 0) {
        if (self->failure.status != RSAUTL_OK) {
            *err = self->failure;
            return self->failure.status;
        }
        give_back(self);
        RU_TRY(top_up(self, FOR_EVER, err));
        if (ru_pipeline_pending(self->pipeline) == 0) {
            if (!self->complete) {
                return RU_FAIL_CUT_OFF(err);
            }
            return self->stray_bytes ? fail_trailing(self, err) : RSAUTL_OK;
        }
        RU_TRY(ru_pipeline_take(self->pipeline, &self->lent, err));
        self->failure.status = judge(self, self->lent, out, &self->failure);
    }
    return RSAUTL_OK;
}

static bool opener_wait(rsautl_source *source, uint64_t deadline)
{
    ru_opener *self = (ru_opener *)source;
    give_back(self);
    if (self->failure.status == RSAUTL_OK && ru_pipeline_pending(self->pipeline) == 0) {
        self->failure.status = top_up(self, deadline, &self->failure);
    }
    return self->failure.status != RSAUTL_OK || ru_pipeline_pending(self->pipeline) > 0 ||
           self->input_ended;
}

static void opener_clear(rsautl_source *source)
{
    ru_opener *self = (ru_opener *)source;
    if (self->rules->clear != NULL) {
        self->rules->clear(self);
    }
    ru_pipeline_free(self->pipeline);
    ru_rsa_free(self->rsa);
}

rsautl_status ru_opener_new(const ru_opener_rules *rules, const ru_wholesale_reading *reading,
                            ru_opener **opener, rsautl_error *err)
{
    static const ru_source_ops ops = {
        .next = opener_next, .wait = opener_wait, .clear = opener_clear};
    ru_rsa *rsa = NULL;
    RU_TRY(ru_rsa_new(reading->key, rules->hash, RU_RSA_DECRYPT, reading->backend, &rsa, err));
    ru_opener *made = ru_source_new(&ops, rules->size);
    if (made == NULL) {
        ru_rsa_free(rsa);
        return RU_FAIL_MEMORY(err);
    }
    made->rules = rules;
    made->rsa = rsa;
    *opener = made;
    return RSAUTL_OK;
}

rsautl_status ru_opener_start(ru_opener *opener, const uint8_t *secret, rsautl_pool *pool,
                              rsautl_source *in, rsautl_error *err)
{
    ru_block_context_init(&opener->context, opener->rsa, secret);
    opener->in = in;
    opener->end = rsautl_source_position(in);
    opener->next_index = secret != NULL;
    const ru_stage stage = {.context = &opener->context,
                            .slot_count = ru_pipeline_depth(pool),
                            .slot_size = sizeof(batch),
                            .state_size = sizeof(ru_block_state),
                            .work = decrypt_batch,
                            .clear_slot = clear_batch,
                            .clear_state = ru_block_state_clear};
    return ru_pipeline_new(pool, &stage, &opener->pipeline, err);
}
