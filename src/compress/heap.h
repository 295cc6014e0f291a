/* Allocators for zlib, libbz2 and libzstd that wipe on freeing, since windows hold plaintext. */
#ifndef RU_COMPRESS_HEAP_H
#define RU_COMPRESS_HEAP_H

#define ZLIB_CONST
/* For ZSTD_customMem, which the shared library has taken in this form since before 1.4. */
#define ZSTD_STATIC_LINKING_ONLY
#include <bzlib.h>
#include <zlib.h>
#include <zstd.h>

/* Streams that are ready for the libraries' init calls. */
z_stream ru_wiping_z_stream(void);
bz_stream ru_wiping_bz_stream(void);

/* For the ..._advanced calls that make a context. */
ZSTD_customMem ru_wiping_zstd_memory(void);

#endif
