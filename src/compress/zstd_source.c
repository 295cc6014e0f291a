/*
 * A frame does not state its compressed size, so the reader walks its blocks (RFC 8878, 3.1.1):
 *
 *     header | block header (3) | block | ... | last block | checksum (0 or 4)
 */
#include "chunk/chunk.h"
#include "compress/compress.h"
#include "compress/heap.h"
#include "compress/zstd.h"

#define BLOCK_HEADER_SIZE 3
#define BLOCK_TYPE_RLE 1
#define CHECKSUM_SIZE 4
/* Empty blocks could make a small frame endless. */
#define COMPRESSED_FRAME_MAX (4 * RU_ZSTD_FRAME_SIZE)

typedef struct walk {
    size_t needed; /* the frame's bytes up to and including the next block header, or its end */
    size_t checksum_size;
    bool is_at_end;
} walk;

/*
 * Sets *size to that of the header, if the next frame is one for the pool. The descriptor has
 *
 *     content size flag (2 bits) | single segment | unused (2) | checksum | dictionary flag (2)
 */
static rsautl_status peek_header(walk *self, rsautl_source *in, size_t *size, rsautl_error *err)
{
    const ru_span magic = RU_ZSTD_FRAME_MAGIC;
    ru_span start;
    *size = 0;
    RU_TRY(ru_source_peek(in, magic.length + 1, &start, err));
    if (start.length <= magic.length || !ru_span_starts_with(start, magic)) {
        return RSAUTL_OK;
    }
    const unsigned descriptor = start.data[magic.length];
    const unsigned size_flag = descriptor >> 6;
    const bool is_single = (descriptor & 0x20) != 0;
    const size_t length =
        magic.length + 1 + !is_single + (size_flag > 0 ? 1U << size_flag : is_single);
    RU_TRY(ru_source_peek(in, length, &start, err));
    /* The values for an unknown size and for an error are both huge. */
    if ((descriptor & 3) == 0 &&
        ZSTD_getFrameContentSize(start.data, start.length) <= RU_ZSTD_FRAME_SIZE) {
        *size = length;
        self->checksum_size = (descriptor & 4) != 0 ? CHECKSUM_SIZE : 0;
    }
    return RSAUTL_OK;
}

static rsautl_status measure_frame(void *context, ru_span have, rsautl_source *in, size_t *missing,
                                   rsautl_error *err)
{
    walk *self = context;
    if (have.length == 0) {
        size_t header_size = 0;
        RU_TRY(peek_header(self, in, &header_size, err));
        self->needed = header_size > 0 ? header_size + BLOCK_HEADER_SIZE : 0;
        self->is_at_end = false;
    } else if (have.length == self->needed && !self->is_at_end) {
        const uint8_t *bytes = have.data + have.length - BLOCK_HEADER_SIZE;
        const size_t block = (size_t)ru_load_le(bytes, BLOCK_HEADER_SIZE);
        self->is_at_end = (block & 1) != 0;
        self->needed += (block >> 1 & 3) == BLOCK_TYPE_RLE ? 1 : block >> 3;
        self->needed += self->is_at_end ? self->checksum_size : BLOCK_HEADER_SIZE;
    }
    *missing = self->needed - have.length;
    if (self->needed > COMPRESSED_FRAME_MAX) {
        return RU_FAIL(
            err, RSAUTL_ERR_DATA,
            "the compressed (zstd) data is damaged: a frame is far longer than its content");
    }
    return RSAUTL_OK;
}

static rsautl_status decompress_frame(const void *context, void *state, ru_batch *frame,
                                      rsautl_error *err)
{
    (void)context;
    if (frame->last) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the compressed (zstd) data is cut off");
    }
    ZSTD_DCtx **zstd = state;
    *zstd = *zstd != NULL ? *zstd : ZSTD_createDCtx_advanced(ru_wiping_zstd_memory());
    if (*zstd == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    const ru_span input = frame->input;
    const size_t size = (size_t)ZSTD_getFrameContentSize(input.data, input.length);
    RU_TRY(ru_buffer_reserve(&frame->output, ru_max(size, 1), err));
    const size_t result =
        ZSTD_decompressDCtx(*zstd, frame->output.data, size, input.data, input.length);
    if (ZSTD_isError(result)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the compressed (zstd) data is damaged: %s",
                       ZSTD_getErrorName(result));
    }
    frame->output.length = result;
    return RSAUTL_OK;
}

static void clear_state(void *state)
{
    ZSTD_freeDCtx(*(ZSTD_DCtx **)state);
}

typedef enum stage {
    STARTING,
    ON_THE_POOL,
    STREAMING
} stage;

typedef struct zstd_source {
    rsautl_source source;
    rsautl_pool *pool;
    rsautl_source *in;
    stage stage;
    rsautl_source *frames; /* the source of this stage */
} zstd_source;

/* Moves on to the next stage, if `in` goes on with a frame. Otherwise `frames` stays NULL. */
static rsautl_status next_stage(zstd_source *self, rsautl_error *err)
{
    rsautl_source_free(self->frames);
    self->frames = NULL;
    ru_span start;
    RU_TRY(ru_source_peek(self->in, 4, &start, err));
    if (!ru_compression_starts(RU_COMPRESSION_ZSTD, start)) {
        if (self->stage == STARTING) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "leave out --zstd to get it as it is",
                                "the plaintext is not compressed with zstd");
        }
        return start.length == 0
                   ? RSAUTL_OK
                   : RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "leave out --zstd to get all of it",
                                  "the plaintext goes on after its zstd frames");
    }
    if (self->stage != STARTING) {
        self->stage = STREAMING;
        return ru_decompress_source(RU_COMPRESSION_ZSTD, self->in, &self->frames, err);
    }
    self->stage = ON_THE_POOL;
    walk context = {0};
    const ru_chunk_format frames = {.chunk_size = RU_ZSTD_FRAME_SIZE,
                                    .batch_chunks = 1,
                                    .memory = ru_zstd_memory(self->pool),
                                    .process_batch = decompress_frame,
                                    .measure = measure_frame,
                                    .context_size = sizeof context,
                                    .state_size = sizeof(ZSTD_DCtx *),
                                    .clear_state = clear_state};
    return ru_chunk_reader(&frames, &context, self->pool, self->in, &self->frames, err);
}

static rsautl_status zstd_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    zstd_source *self = (zstd_source *)source;
    *out = (ru_span){0};
    do {
        if (self->frames != NULL) {
            RU_TRY(ru_source_next(self->frames, SIZE_MAX, out, err));
        }
        if (out->length == 0) {
            RU_TRY(next_stage(self, err));
        }
    } while (out->length == 0 && self->frames != NULL);
    return RSAUTL_OK;
}

static bool zstd_wait(rsautl_source *source, uint64_t deadline)
{
    const zstd_source *self = (zstd_source *)source;
    return ru_source_wait(self->frames != NULL ? self->frames : self->in, deadline);
}

static void zstd_clear(rsautl_source *source)
{
    rsautl_source_free(((zstd_source *)source)->frames);
}

rsautl_status ru_zstd_source(rsautl_pool *pool, rsautl_source *in, rsautl_source **source,
                             rsautl_error *err)
{
    static const ru_source_ops ops = {.next = zstd_next, .wait = zstd_wait, .clear = zstd_clear};
    zstd_source *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->pool = pool;
    self->in = in;
    *source = &self->source;
    return RSAUTL_OK;
}
