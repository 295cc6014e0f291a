/* The data on which a backup is timed. It is only ever held in memory. */
#ifndef SYMBENCH_SAMPLE_H
#define SYMBENCH_SAMPLE_H

#include "base/buffer.h"

/* What a sample was taken from. */
typedef struct bench_origin {
    bool is_folder;
    uint64_t bytes;    /* of the file, or of a tar archive of the folder */
    uint64_t files;    /* the regular ones */
    uint64_t left_out; /* what cannot be read or lies too deep, and /proc and /sys */
} bench_origin;

/*
 * Fills an empty buffer with at most `size` bytes of the regular file at `path`, or of what
 * `tar -c` would make of the folder there. If that is larger, the sample is made of pieces from all
 * over it, so that each byte is as likely to be taken as any other. It follows no symbolic link but
 * `path` itself, and opens only folders and regular files. A path without any data is an error.
 */
RSAUTL_MUST_CHECK rsautl_status bench_sample_path(const char *path, size_t size, ru_buffer *sample,
                                                  bench_origin *origin, rsautl_error *err);

/* Fills an empty buffer with `size` bytes of a made-up database dump, the same on every machine. */
RSAUTL_MUST_CHECK rsautl_status bench_sample_dump(size_t size, ru_buffer *sample,
                                                  rsautl_error *err);

#endif
