/*
 * The input is cut into blocks, and each is deflated by itself with the 32 KiB before it as a
 * dictionary. All but the last end with an empty stored block, which reaches a byte boundary, so
 * the pieces join into one stream. Memory is two blocks for each slot and a compressor's state
 * for each thread. Levels 1 to 3 are ISA-L's, which is several times as fast as zlib there.
 */
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#include "base/cpu.h"
#include "base/memory.h"
#include "chunk/chunk.h"
#include "compress/compress.h"
#include "compress/heap.h"

#define BLOCK_SIZE (256 * RU_KIB)
#define WINDOW_SIZE ((size_t)1 << MAX_WBITS)
#define SYNC_MARKER_MAX 8
#define ADLER_SIZE 4
#define MEMORY_LEVEL 8
#define WINDOW_BITS_MIN 9
/* The part of its window that zlib keeps for looking ahead. */
#define LOOKAHEAD 262

typedef struct deflater {
    rsautl_sink *out;
    bool framed; /* with ZLIB's header and checksum */
    int level;
    uLong adler; /* of the blocks that have been collected */
} deflater;

typedef struct isal_state {
    struct isal_zstream stream;
    _Alignas(max_align_t) uint8_t tables[ISAL_DEF_LVL3_DEFAULT];
} isal_state;

/* A thread's state, of which the level uses one. */
typedef struct worker {
    z_stream zlib;
    isal_state *isal;
} worker;

/* A stream of one small block gets small tables: clearing the full ones would be most of it. */
static int prepare(z_stream *stream, int level, const ru_batch *block)
{
    if (stream->state != NULL) {
        return deflateReset(stream);
    }
    int bits = MAX_WBITS;
    while (block->last && bits > WINDOW_BITS_MIN &&
           block->history.length + block->input.length + LOOKAHEAD <= (size_t)1 << (bits - 1)) {
        bits--;
    }
    *stream = ru_wiping_z_stream();
    const int memory_level = bits - 6 < MEMORY_LEVEL ? bits - 6 : MEMORY_LEVEL;
    return deflateInit2(stream, level, Z_DEFLATED, -bits, memory_level, Z_DEFAULT_STRATEGY);
}

static rsautl_status deflate_with_zlib(z_stream *stream, int level, ru_batch *block,
                                       rsautl_error *err)
{
    const ru_span data = block->input;
    if (prepare(stream, level, block) != Z_OK) {
        return RU_FAIL_MEMORY(err);
    }
    const size_t room = deflateBound(stream, data.length) + SYNC_MARKER_MAX;
    RU_TRY(ru_buffer_reserve(&block->output, room, err));
    int result = Z_OK;
    if (block->history.length > 0) {
        result = deflateSetDictionary(stream, block->history.data, (uInt)block->history.length);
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
    return RSAUTL_OK;
}

static rsautl_status deflate_with_isal(isal_state *isal, int level, ru_batch *block,
                                       rsautl_error *err)
{
    struct isal_zstream *stream = &isal->stream;
    isal_deflate_init(stream);
    stream->level = (uint32_t)level;
    stream->level_buf = isal->tables;
    stream->level_buf_size = sizeof isal->tables;
    stream->flush = block->last ? NO_FLUSH : SYNC_FLUSH;
    stream->end_of_stream = block->last;
    stream->next_in = ru_without_const(block->input.data);
    stream->avail_in = (uint32_t)block->input.length;
    int result = block->history.length == 0
                     ? COMP_OK
                     : isal_deflate_set_dict(stream, ru_without_const(block->history.data),
                                             (uint32_t)block->history.length);
    /* ISA-L states no bound on its output. It is done once it leaves some room unused. */
    ru_buffer *output = &block->output;
    for (size_t room = block->input.length + RU_KIB; result == COMP_OK; room *= 2) {
        RU_TRY(ru_buffer_reserve(output, room, err));
        stream->next_out = output->data + output->length;
        stream->avail_out = (uint32_t)(room - output->length);
        result = isal_deflate(stream);
        output->length = room - stream->avail_out;
        if (stream->avail_out > 0) {
            break;
        }
    }
    if (result != COMP_OK || stream->avail_in > 0 ||
        stream->internal_state.state != (block->last ? ZSTATE_END : ZSTATE_NEW_HDR)) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "ISA-L failed to compress (code %d)", result);
    }
    return RSAUTL_OK;
}

static rsautl_status deflate_block(const void *context, void *state, ru_batch *block,
                                   rsautl_error *err)
{
    const deflater *self = context;
    worker *own = state;
    if (self->level < 1 || self->level > ISAL_DEF_MAX_LEVEL) {
        RU_TRY(deflate_with_zlib(&own->zlib, self->level, block, err));
    } else {
        own->isal = own->isal != NULL ? own->isal : calloc(1, sizeof *own->isal);
        RU_TRY(own->isal != NULL ? deflate_with_isal(own->isal, self->level, block, err)
                                 : RU_FAIL_MEMORY(err));
    }
    const ru_span data = block->input;
    ru_buffer_put_be(&block->scratch, self->framed ? isal_adler32(1, data.data, data.length) : 1,
                     ADLER_SIZE);
    ru_cpu_zero_upper();
    return ru_buffer_check(&block->scratch, err);
}

static void clear_state(void *state)
{
    worker *own = state;
    deflateEnd(&own->zlib);
    ru_free_wiped(own->isal, sizeof *own->isal);
}

/* RFC 1950: deflate with a 32 KiB window, a hint of the level, and a check that 31 divides. */
static rsautl_status write_header(const deflater *self, rsautl_error *err)
{
    const int level = self->level;
    const uint8_t header[] = {0x78, level < 2 ? 0x01 : level < 6 ? 0x5e : level == 6 ? 0x9c : 0xda};
    return rsautl_sink_write(self->out, header, sizeof header, err);
}

/* Puts ZLIB's header before the first block, and its checksum after the last. */
static rsautl_status frame_block(void *context, ru_batch *block, ru_span *output, rsautl_error *err)
{
    deflater *self = context;
    if (block->index == 0) {
        RU_TRY(write_header(self, err));
    }
    self->adler = adler32_combine(self->adler, (uLong)ru_load_be(block->scratch.data, ADLER_SIZE),
                                  (z_off_t)block->input.length);
    if (block->last) {
        ru_buffer_put_be(&block->output, self->adler, ADLER_SIZE);
        *output = ru_buffer_span(&block->output);
    }
    return ru_buffer_check(&block->output, err);
}

rsautl_status ru_deflate_sink(ru_compression format, unsigned level, rsautl_pool *pool,
                              rsautl_sink *out, rsautl_sink **sink, rsautl_error *err)
{
    *sink = NULL;
    if (level > RU_DEFLATE_LEVEL_MAX || format > RU_COMPRESSION_ZLIB) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "compression is deflate, at a level of 0 to %d",
                       RU_DEFLATE_LEVEL_MAX);
    }
    deflater context = {out, format == RU_COMPRESSION_ZLIB, (int)level, 1};
    const ru_chunk_format blocks = {.chunk_size = 1,
                                    .batch_chunks = BLOCK_SIZE,
                                    .history = WINDOW_SIZE,
                                    .process_batch = deflate_block,
                                    .collect = context.framed ? frame_block : NULL,
                                    .context_size = sizeof context,
                                    .state_size = sizeof(worker),
                                    .clear_state = clear_state};
    return ru_chunk_writer(&blocks, &context, pool, out, sink, err);
}
