/*
 * The input is cut into blocks, and each is deflated by itself with the 32 KiB before it as a
 * dictionary. All but the last end with an empty stored block, which reaches a byte boundary, so
 * the pieces join into one stream. Memory is two blocks for each slot and zlib's state for each
 * thread.
 */
#include "compress/compress.h"
#include "compress/heap.h"
#include "par/pipeline.h"

#define BLOCK_SIZE (256 * RU_KIB)
#define WINDOW_SIZE ((size_t)1 << MAX_WBITS)
#define SYNC_MARKER_MAX 8
#define MEMORY_LEVEL 8
#define WINDOW_BITS_MIN 9
/* The part of its window that zlib keeps for looking ahead. */
#define LOOKAHEAD 262

typedef struct deflate_block {
    ru_buffer input; /* the dictionary, then the data */
    size_t dictionary_length;
    bool last;
    ru_buffer output;
    uLong adler;
} deflate_block;

typedef struct deflate_sink {
    rsautl_sink base;
    rsautl_sink *out;
    bool framed; /* ZLIB's header and checksum */
    int level;
    ru_pipeline *pipeline;
    deflate_block *filling; /* claimed, or NULL */
    ru_buffer window;       /* the end of what was submitted */
    bool began;
    uLong adler;
} deflate_sink;

static ru_span data_of(const deflate_block *block)
{
    return ru_span_after(ru_buffer_span(&block->input), block->dictionary_length);
}

/* A stream of one small block gets small tables: clearing the full ones would be most of it. */
static int prepare(z_stream *stream, int level, const deflate_block *block)
{
    if (stream->state != NULL) {
        return deflateReset(stream);
    }
    int bits = MAX_WBITS;
    while (block->last && bits > WINDOW_BITS_MIN &&
           block->input.length + LOOKAHEAD <= (size_t)1 << (bits - 1)) {
        bits--;
    }
    *stream = ru_wiping_z_stream();
    const int memory_level = bits - 6 < MEMORY_LEVEL ? bits - 6 : MEMORY_LEVEL;
    return deflateInit2(stream, level, Z_DEFLATED, -bits, memory_level, Z_DEFAULT_STRATEGY);
}

static rsautl_status work(const void *context, void *state, void *slot, rsautl_error *err)
{
    const deflate_sink *self = context;
    z_stream *stream = state;
    deflate_block *block = slot;
    const ru_span data = data_of(block);

    if (prepare(stream, self->level, block) != Z_OK) {
        return RU_FAIL_MEMORY(err);
    }
    const size_t room = deflateBound(stream, data.length) + SYNC_MARKER_MAX;
    block->output.length = 0;
    RU_TRY(ru_buffer_reserve(&block->output, room, err));
    int result = Z_OK;
    if (block->dictionary_length > 0) {
        result = deflateSetDictionary(stream, block->input.data, (uInt)block->dictionary_length);
    }
    stream->next_in = data.data;
    stream->avail_in = (uInt)data.length;
    stream->next_out = block->output.data;
    stream->avail_out = (uInt)room;
    if (result == Z_OK) {
        result = deflate(stream, block->last ? Z_FINISH : Z_SYNC_FLUSH);
    }
    if (result != (block->last ? Z_STREAM_END : Z_OK) || stream->avail_out == 0) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "zlib failed to compress (code %d)", result);
    }
    block->output.length = room - stream->avail_out;
    block->adler = self->framed ? adler32(1, data.data, (uInt)data.length) : 1;
    return RSAUTL_OK;
}

static void clear_slot(void *slot)
{
    deflate_block *block = slot;
    ru_buffer_free(&block->input);
    ru_buffer_free(&block->output);
}

static void clear_state(void *state)
{
    deflateEnd(state);
}

/* RFC 1950: deflate with a 32 KiB window, a hint of the level, and a check that 31 divides. */
static rsautl_status write_header(deflate_sink *self, rsautl_error *err)
{
    const int level = self->level;
    const uint8_t header[] = {0x78, level < 2 ? 0x01 : level < 6 ? 0x5e : level == 6 ? 0x9c : 0xda};
    return rsautl_sink_write(self->out, header, sizeof header, err);
}

static rsautl_status write_oldest(deflate_sink *self, rsautl_error *err)
{
    void *slot = NULL;
    RU_TRY(ru_pipeline_take(self->pipeline, &slot, err));
    const deflate_block *block = slot;
    if (self->framed && !self->began) {
        RU_TRY(write_header(self, err));
    }
    self->began = true;
    self->adler = adler32_combine(self->adler, block->adler, (z_off_t)data_of(block).length);
    RU_TRY(rsautl_sink_write(self->out, block->output.data, block->output.length, err));
    ru_pipeline_release(self->pipeline);
    return RSAUTL_OK;
}

static rsautl_status drain(deflate_sink *self, rsautl_error *err)
{
    while (ru_pipeline_pending(self->pipeline) > 0) {
        RU_TRY(write_oldest(self, err));
    }
    return RSAUTL_OK;
}

static rsautl_status open_block(deflate_sink *self, rsautl_error *err)
{
    if (self->filling != NULL) {
        return RSAUTL_OK;
    }
    while (ru_pipeline_ready(self->pipeline) || ru_pipeline_claim(self->pipeline) == NULL) {
        RU_TRY(write_oldest(self, err));
    }
    deflate_block *block = self->filling = ru_pipeline_claim(self->pipeline);
    block->input.length = 0;
    block->dictionary_length = self->window.length;
    ru_buffer_put_span(&block->input, ru_buffer_span(&self->window));
    return ru_buffer_check(&block->input, err);
}

static rsautl_status submit_block(deflate_sink *self, rsautl_error *err)
{
    const ru_buffer *input = &self->filling->input;
    const size_t kept = ru_min(input->length, WINDOW_SIZE);
    self->window.length = 0;
    ru_buffer_put(&self->window, input->data + input->length - kept, kept);
    RU_TRY(ru_buffer_check(&self->window, err));
    self->filling = NULL;
    ru_pipeline_submit(self->pipeline);
    return RSAUTL_OK;
}

static rsautl_status deflate_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    deflate_sink *self = (deflate_sink *)sink;
    while (data.length > 0) {
        RU_TRY(open_block(self, err));
        const size_t room = BLOCK_SIZE - data_of(self->filling).length;
        const ru_span piece = {data.data, ru_min(room, data.length)};
        data = ru_span_after(data, piece.length);
        ru_buffer_put_span(&self->filling->input, piece);
        RU_TRY(ru_buffer_check(&self->filling->input, err));
        if (piece.length == room) {
            RU_TRY(submit_block(self, err));
        }
    }
    return RSAUTL_OK;
}

static rsautl_status deflate_flush(rsautl_sink *sink, rsautl_error *err)
{
    deflate_sink *self = (deflate_sink *)sink;
    if (self->filling != NULL) {
        RU_TRY(submit_block(self, err));
    }
    RU_TRY(drain(self, err));
    return ru_sink_flush(self->out, err);
}

static rsautl_status deflate_finish(rsautl_sink *sink, rsautl_error *err)
{
    deflate_sink *self = (deflate_sink *)sink;
    RU_TRY(open_block(self, err));
    self->filling->last = true;
    if (ru_pipeline_pending(self->pipeline) == 0) {
        ru_pipeline_run(self->pipeline);
    } else {
        ru_pipeline_submit(self->pipeline);
    }
    RU_TRY(drain(self, err));
    uint8_t checksum[4];
    ru_store_be(checksum, self->adler, sizeof checksum);
    return self->framed ? rsautl_sink_write(self->out, checksum, sizeof checksum, err) : RSAUTL_OK;
}

static void deflate_clear(rsautl_sink *sink)
{
    deflate_sink *self = (deflate_sink *)sink;
    ru_pipeline_free(self->pipeline);
    ru_buffer_free(&self->window);
}

rsautl_status ru_deflate_sink(ru_compression format, unsigned level, rsautl_pool *pool,
                              rsautl_sink *out, rsautl_sink **sink, rsautl_error *err)
{
    static const ru_sink_ops ops = {.write = deflate_write,
                                    .flush = deflate_flush,
                                    .finish = deflate_finish,
                                    .clear = deflate_clear};
    *sink = NULL;
    if (level > RU_DEFLATE_LEVEL_MAX || format > RU_COMPRESSION_ZLIB) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "compression is deflate, at a level of 0 to %d",
                       RU_DEFLATE_LEVEL_MAX);
    }
    deflate_sink *self = ru_sink_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->out = out;
    self->framed = format == RU_COMPRESSION_ZLIB;
    self->level = (int)level;
    self->adler = 1;
    const ru_stage stage = {.context = self,
                            .slot_count = ru_pipeline_depth(pool),
                            .slot_size = sizeof(deflate_block),
                            .state_size = sizeof(z_stream),
                            .work = work,
                            .clear_slot = clear_slot,
                            .clear_state = clear_state};
    const rsautl_status status = ru_pipeline_new(pool, &stage, &self->pipeline, err);
    return ru_sink_deliver(&self->base, status, sink);
}
