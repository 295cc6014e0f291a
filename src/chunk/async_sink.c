#include "chunk/async_sink.h"

#include "par/pipeline.h"

#define PIECE_SIZE RU_MIB
#define PIECE_COUNT 3

typedef struct piece {
    rsautl_sink *out;
    ru_buffer bytes;
} piece;

typedef struct behind_sink {
    rsautl_sink sink;
    rsautl_sink *out;
    ru_pipeline *pipeline;
    piece *filling; /* or NULL */
} behind_sink;

static rsautl_status write_piece(const void *context, void *state, void *slot, rsautl_error *err)
{
    (void)context;
    (void)state;
    const piece *full = slot;
    return rsautl_sink_write(full->out, full->bytes.data, full->bytes.length, err);
}

static void clear_piece(void *slot)
{
    ru_buffer_free(&((piece *)slot)->bytes);
}

static rsautl_status wait_until_pending(behind_sink *self, size_t count, rsautl_error *err)
{
    while (ru_pipeline_pending(self->pipeline) > count) {
        void *slot;
        RU_TRY(ru_pipeline_take(self->pipeline, &slot, err));
        ru_pipeline_release(self->pipeline);
    }
    return RSAUTL_OK;
}

static rsautl_status behind_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    behind_sink *self = (behind_sink *)sink;
    while (data.length > 0) {
        if (self->filling == NULL) {
            RU_TRY(wait_until_pending(self, PIECE_COUNT - 1, err));
            self->filling = ru_pipeline_claim(self->pipeline);
            self->filling->out = self->out;
            self->filling->bytes.length = 0;
        }
        ru_buffer *bytes = &self->filling->bytes;
        const size_t length = ru_min(data.length, PIECE_SIZE - bytes->length);
        ru_buffer_put(bytes, data.data, length);
        RU_TRY(ru_buffer_check(bytes, err));
        data = ru_span_after(data, length);
        if (bytes->length == PIECE_SIZE) {
            self->filling = NULL;
            ru_pipeline_submit(self->pipeline);
        }
    }
    return RSAUTL_OK;
}

/* The last piece is written from here, so a small file never leaves this thread. */
static rsautl_status behind_flush(rsautl_sink *sink, rsautl_error *err)
{
    behind_sink *self = (behind_sink *)sink;
    RU_TRY(wait_until_pending(self, 0, err));
    if (self->filling != NULL) {
        RU_TRY(write_piece(NULL, NULL, self->filling, err));
        self->filling = NULL;
    }
    return ru_sink_flush(self->out, err);
}

static void behind_clear(rsautl_sink *sink)
{
    ru_pipeline_free(((behind_sink *)sink)->pipeline);
}

rsautl_status ru_behind_sink(rsautl_pool *pool, rsautl_sink *out, rsautl_sink **sink,
                             rsautl_error *err)
{
    static const ru_sink_ops ops = {.write = behind_write,
                                    .flush = behind_flush,
                                    .finish = behind_flush,
                                    .clear = behind_clear};
    static const ru_stage stage = {.slot_count = PIECE_COUNT,
                                   .slot_size = sizeof(piece),
                                   .in_order = write_piece,
                                   .clear_slot = clear_piece};
    behind_sink *self = ru_sink_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->out = out;
    return ru_sink_deliver(&self->sink, ru_pipeline_new(pool, &stage, &self->pipeline, err), sink);
}
