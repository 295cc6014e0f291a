/* Compression is a sink and decompression is a source. Both borrow the stream that they wrap. */
#ifndef RU_COMPRESS_COMPRESS_H
#define RU_COMPRESS_COMPRESS_H

#include "rsautl/pool.h"
#include "stream/sink.h"
#include "stream/source.h"

#define RU_DEFLATE_LEVEL_MAX 9

typedef enum ru_compression {
    RU_COMPRESSION_RAW, /* bare deflate, which OpenPGP calls ZIP */
    RU_COMPRESSION_ZLIB,
    RU_COMPRESSION_GZIP,  /* read only */
    RU_COMPRESSION_BZIP2, /* read only */
    RU_COMPRESSION_ZSTD   /* read only */
} ru_compression;

/* Whether a gzip or bzip2 member, or a zstd frame, starts with `head`. It needs 10 bytes. */
bool ru_compression_starts(ru_compression format, ru_span head);

/* Deflates on the pool. Unless it is flushed, the output is the same for any number of threads. */
RSAUTL_MUST_CHECK rsautl_status ru_deflate_sink(ru_compression format, unsigned level,
                                                rsautl_pool *pool, rsautl_sink *out,
                                                rsautl_sink **sink, rsautl_error *err);

/*
 * Consumes exactly the compressed stream, so what follows it in `in` is the caller's to check.
 * gzip, bzip2 and zstd go on while another member or frame follows. Damage or a cut is
 * RSAUTL_ERR_DATA. zstd takes as much memory as the window that a frame states, up to 2 GiB, and
 * the others take under 4 MiB. Nothing limits how far the data expands.
 */
RSAUTL_MUST_CHECK rsautl_status ru_decompress_source(ru_compression format, rsautl_source *in,
                                                     rsautl_source **source, rsautl_error *err);

/* The same for a stream that must be all of *top. The new source takes its place and owns it. */
RSAUTL_MUST_CHECK rsautl_status ru_decompress_all(ru_compression format, rsautl_source **top,
                                                  rsautl_error *err);

#endif
