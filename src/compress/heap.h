/* Allocators for zlib and libbz2 that wipe on freeing, since their windows hold plaintext. */
#ifndef RU_COMPRESS_HEAP_H
#define RU_COMPRESS_HEAP_H

#define ZLIB_CONST
#include <bzlib.h>
#include <zlib.h>

/* Streams that are ready for the libraries' init calls. */
z_stream ru_wiping_z_stream(void);
bz_stream ru_wiping_bz_stream(void);

#endif
