#include "format/wholesale/sealer.h"

#include "base/memory.h"
#include "par/pipeline.h"

typedef struct batch {
    ru_buffer plain;
    ru_buffer messages; /* ru_rsa_message */
    ru_buffer blocks;
    uint64_t first_index;
    size_t count;
    bool ends_file;
} batch;

/* The newest byte always stays in the unsubmitted batch: its block may prove to be the last. */
typedef struct sealer {
    rsautl_sink sink;
    ru_block_context context;
    ru_pipeline *pipeline;
    rsautl_sink *out;
    uint64_t next_index;
} sealer;

static rsautl_status encrypt_batch(const void *shared, void *own, void *slot, rsautl_error *err)
{
    const ru_block_context *context = shared;
    ru_block_state *state = own;
    batch *work = slot;
    const size_t payload_size = ru_rsa_payload_size(context->rsa);
    RU_TRY(ru_block_state_prepare(state, context->rsa, err));
    RU_TRY(ru_buffer_reserve(&work->messages, work->count * sizeof(ru_rsa_message), err));
    RU_TRY(ru_buffer_reserve(&work->blocks, work->count * ru_rsa_block_size(context->rsa), err));

    ru_rsa_message *messages = (void *)work->messages.data;
    ru_span rest = ru_buffer_span(&work->plain);
    for (size_t i = 0; i < work->count; i++) {
        messages[i].data = (ru_span){rest.data, ru_min(rest.length, payload_size)};
        rest = ru_span_after(rest, messages[i].data.length);
        ru_block_label(context, work->first_index + i, work->ends_file && i + 1 == work->count,
                       &messages[i].label);
    }
    return ru_rsa_encrypt(state->worker, messages, work->count, work->blocks.data, err);
}

static void clear_batch(void *slot)
{
    batch *work = slot;
    ru_buffer_free(&work->plain);
    ru_buffer_free(&work->messages);
    ru_buffer_free(&work->blocks);
}

static rsautl_status write_oldest(sealer *self, rsautl_error *err)
{
    void *slot = NULL;
    RU_TRY(ru_pipeline_take(self->pipeline, &slot, err));
    batch *done = slot;
    RU_TRY(rsautl_sink_write(self->out, done->blocks.data,
                             done->count * ru_rsa_block_size(self->context.rsa), err));
    done->plain.length = 0;
    ru_pipeline_release(self->pipeline);
    return RSAUTL_OK;
}

static rsautl_status write_all(sealer *self, rsautl_error *err)
{
    while (ru_pipeline_pending(self->pipeline) > 0) {
        RU_TRY(write_oldest(self, err));
    }
    return RSAUTL_OK;
}

/* Submits the first `count` payloads of the claimed batch, and leaves a batch free to claim. */
static rsautl_status submit(sealer *self, size_t count, bool ends_file, rsautl_error *err)
{
    batch *work = ru_pipeline_claim(self->pipeline);
    work->first_index = self->next_index;
    work->count = count;
    work->ends_file = ends_file;
    self->next_index += count;
    if (ends_file && ru_pipeline_pending(self->pipeline) == 0) {
        ru_pipeline_run(self->pipeline);
    } else {
        ru_pipeline_submit(self->pipeline);
    }
    while (ru_pipeline_ready(self->pipeline) || ru_pipeline_claim(self->pipeline) == NULL) {
        RU_TRY(write_oldest(self, err));
    }
    return RSAUTL_OK;
}

static rsautl_status sealer_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    sealer *self = (sealer *)sink;
    const size_t batch_size = ru_rsa_batch_size(self->context.rsa);
    const size_t capacity = batch_size * ru_rsa_payload_size(self->context.rsa);
    while (data.length > 0) {
        batch *work = ru_pipeline_claim(self->pipeline);
        const size_t length = ru_min(data.length, capacity - work->plain.length);
        ru_buffer_put(&work->plain, data.data, length);
        RU_TRY(ru_buffer_check(&work->plain, err));
        data = ru_span_after(data, length);
        if (data.length > 0) {
            RU_TRY(submit(self, batch_size, false, err));
        }
    }
    return RSAUTL_OK;
}

/* Submits the payloads before the newest, which moves on to the next batch. */
static rsautl_status submit_early(sealer *self, rsautl_error *err)
{
    const size_t payload_size = ru_rsa_payload_size(self->context.rsa);
    const batch *work = ru_pipeline_claim(self->pipeline);
    if (work->plain.length <= payload_size) {
        return RSAUTL_OK;
    }
    const size_t count = (work->plain.length - 1) / payload_size;
    const size_t length = work->plain.length - count * payload_size;
    uint8_t newest[RU_RSA_BLOCK_MAX];
    memcpy(newest, work->plain.data + count * payload_size, length);
    rsautl_status status = submit(self, count, false, err);
    if (status == RSAUTL_OK) {
        status = sealer_write(&self->sink, (ru_span){newest, length}, err);
    }
    ru_wipe(newest, length);
    return status;
}

static rsautl_status sealer_flush(rsautl_sink *sink, rsautl_error *err)
{
    sealer *self = (sealer *)sink;
    RU_TRY(submit_early(self, err));
    RU_TRY(write_all(self, err));
    return ru_sink_flush(self->out, err);
}

static rsautl_status sealer_finish(rsautl_sink *sink, rsautl_error *err)
{
    sealer *self = (sealer *)sink;
    const batch *work = ru_pipeline_claim(self->pipeline);
    const size_t count = ru_div_up(work->plain.length, ru_rsa_payload_size(self->context.rsa));
    if (count > 0 || self->context.labelled) {
        RU_TRY(submit(self, ru_max(count, 1), true, err));
    }
    return write_all(self, err);
}

static void sealer_clear(rsautl_sink *sink)
{
    ru_pipeline_free(((sealer *)sink)->pipeline);
}

rsautl_status ru_sealer_sink(const ru_rsa *rsa, const uint8_t *secret, rsautl_pool *pool,
                             rsautl_sink *out, rsautl_sink **sink, rsautl_error *err)
{
    static const ru_sink_ops ops = {.write = sealer_write,
                                    .flush = sealer_flush,
                                    .finish = sealer_finish,
                                    .clear = sealer_clear};
    sealer *made = ru_sink_new(&ops, sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    ru_block_context_init(&made->context, rsa, secret);
    made->out = out;
    made->next_index = 1;
    const ru_stage stage = {.context = &made->context,
                            .slot_count = ru_pipeline_depth(pool),
                            .slot_size = sizeof(batch),
                            .state_size = sizeof(ru_block_state),
                            .work = encrypt_batch,
                            .clear_slot = clear_batch,
                            .clear_state = ru_block_state_clear};
    return ru_sink_deliver(&made->sink, ru_pipeline_new(pool, &stage, &made->pipeline, err), sink);
}
