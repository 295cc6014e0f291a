/*
 * A batch is a whole number of units and then an overlap, with which the next batch starts again.
 * The overlap proves that the units are not the message's end, so only the last batch, which is
 * the one that comes short of it, has to deal with the final tag or the detection code.
 */
#include "format/pgp/message/unseal.h"

#include "format/pgp/message/cfb.h"
#include "format/pgp/message/ocb.h"
#include "os/pipe.h"

typedef struct unsealer {
    rsautl_source source;
    ru_pgp_sealed sealed;
    bool ocb;
    ru_pipeline *pipeline;
    size_t unit;
    size_t overlap;
    size_t span; /* the units of a full batch, in bytes */
    /* Input. */
    ru_pgp_batch *filling;
    uint64_t position;
    ru_span carry;        /* what the next batch starts with */
    bool delegating;      /* the workers read for themselves, for as long as they can */
    bool exhausted;       /* no more batches will be submitted */
    rsautl_error failure; /* why not, reported after the batches before it */
    /* Output. */
    ru_pgp_batch *lending; /* whose output has been lent */
} unsealer;

static size_t full_size(const unsealer *self)
{
    return self->span + self->overlap;
}

/* Leaves `filling` NULL while all batches are in use. */
static rsautl_status claim(unsealer *self, rsautl_error *err)
{
    if (self->filling != NULL || (self->filling = ru_pipeline_claim(self->pipeline)) == NULL) {
        return RSAUTL_OK;
    }
    return ru_pgp_batch_start(self->filling, self->position, self->carry, full_size(self), err);
}

/* `urgent` says that no more input is in sight, so that we would only wait for the result. */
static void submit(unsealer *self, size_t length, bool urgent)
{
    const ru_span input = ru_buffer_span(&self->filling->input);
    const size_t step = length - self->overlap;
    self->filling->length = length;
    self->filling = NULL;
    self->carry = ru_span_after(input, ru_min(step, input.length));
    self->position += step;
    if (urgent && ru_pipeline_pending(self->pipeline) == 0) {
        ru_pipeline_run(self->pipeline);
    } else {
        ru_pipeline_submit(self->pipeline);
    }
}

static bool has_unit(const unsealer *self)
{
    return self->filling != NULL && self->filling->input.length >= self->unit + self->overlap;
}

static void submit_units(unsealer *self, bool urgent)
{
    const size_t length = self->filling->input.length;
    submit(self, length - (length - self->overlap) % self->unit, urgent);
}

static rsautl_status delegate(unsealer *self, rsautl_error *err)
{
    ru_pgp_batch *batch = self->filling;
    RU_TRY(ru_pgp_stretch_of_body(&self->sealed.body, self->span - batch->input.length,
                                  self->overlap, &batch->stretch, &self->delegating, err));
    if (self->delegating) {
        submit(self, full_size(self), false);
    }
    return RSAUTL_OK;
}

static rsautl_status read_once(unsealer *self, rsautl_error *err)
{
    ru_buffer *input = &self->filling->input;
    RU_TRY(ru_pgp_batch_reserve(self->filling, 1, full_size(self), err));
    const size_t room = ru_min(input->capacity, full_size(self)) - input->length;
    size_t got = 0;
    RU_TRY(ru_pgp_body_read(&self->sealed.body, input->data + input->length, room, &got, err));
    input->length += got;
    if (got == 0) {
        self->filling->last = true;
        self->exhausted = true;
        submit(self, input->length, true);
    } else if (input->length == full_size(self)) {
        submit_units(self, false);
    }
    return RSAUTL_OK;
}

/* Keeps the pipeline full. It waits for input only while there is nothing else to give. */
static rsautl_status take_input(unsealer *self, uint64_t deadline, rsautl_error *err)
{
    while (!self->exhausted) {
        RU_TRY(claim(self, err));
        if (self->filling == NULL) {
            break;
        }
        const bool idle = ru_pipeline_pending(self->pipeline) == 0;
        const uint64_t until = idle && !has_unit(self) ? deadline : 0;
        if (self->delegating) {
            RU_TRY(delegate(self, err));
        } else if (until == RU_NO_DEADLINE || ru_pgp_body_wait(&self->sealed.body, until)) {
            RU_TRY(read_once(self, err));
        } else {
            if (idle && has_unit(self)) {
                submit_units(self, true);
            }
            break;
        }
    }
    return RSAUTL_OK;
}

/* Says whether a batch or the end is at hand. */
static bool feed(unsealer *self, uint64_t deadline)
{
    if (take_input(self, deadline, &self->failure) != RSAUTL_OK) {
        self->exhausted = true;
        /* The chunks before a cut can still be verified. */
        if (self->ocb && has_unit(self)) {
            submit_units(self, true);
        }
    }
    return self->exhausted || ru_pipeline_pending(self->pipeline) > 0;
}

/*
 * A forged session key packet leads here as damaged data does, and the two must look the same.
 * Only what is public decides between these messages.
 */
static rsautl_status fail_check(const unsealer *self, rsautl_error *err)
{
    const ru_pgp_batch *batch = self->lending;
    const bool key_proved = self->ocb && (batch->position > 0 || batch->output.length > 0);
    if (self->sealed.doubt != NULL && !key_proved) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "%s", self->sealed.doubt);
    }
    return RU_FAIL(err, RSAUTL_ERR_DATA,
                   "the encrypted data fails its integrity check: it is damaged or was changed");
}

static rsautl_status lend_batch(unsealer *self, ru_span *out, rsautl_error *err)
{
    void *slot = NULL;
    RU_TRY(ru_pipeline_take(self->pipeline, &slot, err));
    const ru_pgp_batch *batch = self->lending = slot;
    if (self->ocb) {
        *out = ru_buffer_span(&batch->output);
    } else if (!batch->damaged) {
        const size_t prefix = ru_pgp_cfb_prefix_size(self->sealed.layer.suite.cipher);
        *out = ru_span_after(ru_buffer_span(&batch->output), batch->position == 0 ? prefix : 0);
    }
    return RSAUTL_OK;
}

/* Gives back the batch that was lent, unless it is damaged: then that is all there is to say. */
static bool release(unsealer *self)
{
    if (self->lending != NULL && !self->lending->damaged) {
        self->lending = NULL;
        ru_pipeline_release(self->pipeline);
    }
    return self->lending == NULL;
}

static rsautl_status unsealer_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    unsealer *self = (unsealer *)source;
    *out = (ru_span){0};
    while (out->length == 0) {
        if (!release(self)) {
            return fail_check(self, err);
        }
        feed(self, RU_NO_DEADLINE);
        if (ru_pipeline_pending(self->pipeline) == 0) {
            if (self->failure.status != RSAUTL_OK) {
                *err = self->failure;
            }
            return self->failure.status;
        }
        RU_TRY(lend_batch(self, out, err));
    }
    return RSAUTL_OK;
}

static bool unsealer_wait(rsautl_source *source, uint64_t deadline)
{
    unsealer *self = (unsealer *)source;
    return !release(self) || feed(self, deadline);
}

static void unsealer_clear(rsautl_source *source)
{
    ru_pipeline_free(((unsealer *)source)->pipeline);
}

static rsautl_status start(unsealer *self, rsautl_pool *pool, size_t memory, rsautl_error *err)
{
    ru_pgp_layer *layer = &self->sealed.layer;
    const bool ocb = layer->suite.mode == RSAUTL_MODE_OCB;
    const size_t plain_unit = ocb ? ru_pgp_ocb_chunk_size(layer) : layer->suite.cipher->block_size;
    const size_t units = ru_div_up(RU_PGP_BATCH_SIZE, plain_unit);
    self->unit = plain_unit + (ocb ? RU_CIPHER_TAG_SIZE : 0);
    self->overlap = ocb ? RU_CIPHER_TAG_SIZE : self->unit + RU_PGP_MDC_SIZE;
    self->span = units * self->unit;
    self->delegating = true;
    self->ocb = ocb;
    self->carry = self->sealed.start;
    RU_TRY(ru_pgp_layer_pipeline(layer, ocb ? ru_pgp_ocb_unseal : ru_pgp_cfb_unseal,
                                 ocb ? NULL : ru_pgp_cfb_check, units * plain_unit, memory, pool,
                                 &self->pipeline, err));
    return claim(self, err);
}

rsautl_status ru_pgp_unsealer(const ru_pgp_sealed *sealed, rsautl_pool *pool, size_t memory,
                              rsautl_source **source, rsautl_error *err)
{
    static const ru_source_ops ops = {
        .next = unsealer_next, .wait = unsealer_wait, .clear = unsealer_clear};
    unsealer *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->sealed = *sealed;
    const rsautl_status status = start(self, pool, memory, err);
    return ru_source_deliver(&self->source, status, source);
}
