/*
 * zstd around a format's plaintext. What we write is an ordinary .zst file in zstd's seekable
 * format, so that its frames can be made, opened and found apart from each other:
 *
 *     frame 0 | frame 1 | ... | seek table
 *
 * Each frame holds RU_ZSTD_FRAME_SIZE bytes, but for the last, and states its size and a checksum.
 * The seek table is a skippable frame of little-endian numbers:
 *
 *     184D2A5E | length of the rest (4) | for each frame: its size (4), its content's size (4)
 *              | number of frames (4) | 00 | 8F92EAB1
 */
#ifndef RU_COMPRESS_ZSTD_H
#define RU_COMPRESS_ZSTD_H

#include "rsautl/pool.h"
#include "stream/sink.h"
#include "stream/view.h"

#define RU_ZSTD_FRAME_SIZE (4 * RU_MIB)

#define RU_ZSTD_FRAME_MAGIC RU_SPAN_LITERAL("\x28\xB5\x2F\xFD")
#define RU_ZSTD_TABLE_MAGIC UINT32_C(0x184D2A5E)
#define RU_ZSTD_FOOTER_MAGIC UINT32_C(0x8F92EAB1)
#define RU_ZSTD_ENTRY_SIZE 8
#define RU_ZSTD_FOOTER_SIZE 9

/* Compresses on the pool. The output is the same for any number of threads. */
RSAUTL_MUST_CHECK rsautl_status ru_zstd_sink(unsigned level, rsautl_pool *pool, rsautl_sink *out,
                                             rsautl_sink **sink, rsautl_error *err);

/*
 * Decompresses all of `in`, which may be any zstd stream. Frames like ours go to the pool. From the
 * first other one on, the caller's thread does the work, as ru_decompress_source describes.
 */
RSAUTL_MUST_CHECK rsautl_status ru_zstd_source(rsautl_pool *pool, rsautl_source *in,
                                               rsautl_source **source, rsautl_error *err);

/*
 * Puts the decompressed data on a view of zstd data. If it has no seek table, it is cut off at the
 * first damage, unless it `guesses`: then it goes on at the next of our frames that it can find.
 */
RSAUTL_MUST_CHECK rsautl_status ru_zstd_view(bool guesses, ru_view **top, rsautl_error *err);

/* The `memory` of a ru_chunk_format: a frame for each thread, one to fill and one to pass on. */
static inline size_t ru_zstd_memory(const rsautl_pool *pool)
{
    return ru_clamp(SIZE_MAX, (uint64_t)(rsautl_pool_threads(pool) + 2) * 2 * RU_ZSTD_FRAME_SIZE);
}

#endif
