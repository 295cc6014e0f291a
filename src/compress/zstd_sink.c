#include "chunk/chunk.h"
#include "compress/heap.h"
#include "compress/zstd.h"

/* The most that zstd's own reader of seek tables takes. They hold 512 TiB. */
#define FRAMES_MAX ((uint64_t)1 << 27)

typedef struct compressor {
    int level;
    ru_buffer entries; /* of the seek table */
} compressor;

static rsautl_status check(size_t result, rsautl_error *err)
{
    return ZSTD_isError(result) ? RU_FAIL(err, RSAUTL_ERR_SYSTEM, "zstd failed to compress: %s",
                                          ZSTD_getErrorName(result))
                                : RSAUTL_OK;
}

static rsautl_status compress_frame(const void *context, void *state, ru_batch *frame,
                                    rsautl_error *err)
{
    const compressor *self = context;
    ZSTD_CCtx **zstd = state;
    if (*zstd == NULL) {
        *zstd = ZSTD_createCCtx_advanced(ru_wiping_zstd_memory());
        if (*zstd == NULL) {
            return RU_FAIL_MEMORY(err);
        }
        RU_TRY(check(ZSTD_CCtx_setParameter(*zstd, ZSTD_c_compressionLevel, self->level), err));
        RU_TRY(check(ZSTD_CCtx_setParameter(*zstd, ZSTD_c_checksumFlag, 1), err));
    }
    ru_buffer *output = &frame->output;
    RU_TRY(ru_buffer_reserve(output, ZSTD_compressBound(frame->input.length), err));
    const size_t result = ZSTD_compress2(*zstd, output->data, output->capacity, frame->input.data,
                                         frame->input.length);
    RU_TRY(check(result, err));
    output->length = result;
    return RSAUTL_OK;
}

static void put_le32(ru_buffer *out, uint64_t value)
{
    uint8_t bytes[4];
    ru_store_le(bytes, value, sizeof bytes);
    ru_buffer_put(out, bytes, sizeof bytes);
}

/* Notes the frame for the seek table, and puts the table after the last. */
static rsautl_status collect_frame(void *context, ru_batch *frame, ru_span *output,
                                   rsautl_error *err)
{
    compressor *self = context;
    if (frame->index >= FRAMES_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "the data is larger than zstd's limit of 512 TiB");
    }
    put_le32(&self->entries, frame->output.length);
    put_le32(&self->entries, frame->input.length);
    RU_TRY(ru_buffer_check(&self->entries, err));
    if (frame->last) {
        put_le32(&frame->output, RU_ZSTD_TABLE_MAGIC);
        put_le32(&frame->output, self->entries.length + RU_ZSTD_FOOTER_SIZE);
        ru_buffer_put_span(&frame->output, ru_buffer_span(&self->entries));
        put_le32(&frame->output, frame->index + 1);
        ru_buffer_put_be(&frame->output, 0, 1);
        put_le32(&frame->output, RU_ZSTD_FOOTER_MAGIC);
        *output = ru_buffer_span(&frame->output);
    }
    return ru_buffer_check(&frame->output, err);
}

static void clear_context(void *context)
{
    ru_buffer_free(&((compressor *)context)->entries);
}

static void clear_state(void *state)
{
    ZSTD_freeCCtx(*(ZSTD_CCtx **)state);
}

rsautl_status ru_zstd_sink(unsigned level, rsautl_pool *pool, rsautl_sink *out, rsautl_sink **sink,
                           rsautl_error *err)
{
    compressor context = {.level = (int)level};
    const ru_chunk_format frames = {.chunk_size = RU_ZSTD_FRAME_SIZE,
                                    .batch_chunks = 1,
                                    .lookahead = 1,
                                    .memory = ru_zstd_memory(pool),
                                    .process_batch = compress_frame,
                                    .collect = collect_frame,
                                    .context_size = sizeof context,
                                    .state_size = sizeof(ZSTD_CCtx *),
                                    .clear_context = clear_context,
                                    .clear_state = clear_state};
    return ru_chunk_writer(&frames, &context, pool, out, sink, err);
}
