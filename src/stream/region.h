/* Reading a regular file from several threads at once. */
#ifndef RU_STREAM_REGION_H
#define RU_STREAM_REGION_H

#include <sys/uio.h>

#include "base/bytes.h"
#include "base/error.h"

/* Bytes of a regular file that any thread may read at any offset. */
typedef struct ru_region {
    int fd;
    uint64_t offset;
    uint64_t length;
    const char *name;
} ru_region;

#define RU_FAIL_SHRANK(err, name)                                                                  \
    ru_about(name, RU_FAIL(err, RSAUTL_ERR_SYSTEM, "the file shrank while it was being read"), err)

/* Takes `done` bytes off the start of `count` pieces. Returns how many are left, at *pieces. */
size_t ru_pieces_advance(struct iovec **pieces, size_t count, size_t done);

/*
 * Fills the pieces, which it modifies, from `offset` within the region. *length falls short only
 * where the file ends, which for a file that shrank is before the region does.
 */
RSAUTL_MUST_CHECK rsautl_status ru_region_read(const ru_region *region, uint64_t offset,
                                               struct iovec *pieces, size_t count, size_t *length,
                                               rsautl_error *err);

/*
 * The parts of a run of bytes that are still in a file; a buffer has the others, end to end.
 * Whoever needs them reads them, which spreads the reading over the threads. The extents are in
 * order, and between two of them the file has at most RU_EXTENT_GAP_MAX other bytes.
 */
#define RU_EXTENTS_MAX 72 /* enough for gpg's chunks of 4 MiB, which come in parts of 64 KiB */
#define RU_EXTENT_GAP_MAX 8

typedef struct ru_extent {
    size_t at;       /* in the run */
    uint64_t offset; /* in the file */
    size_t length;
} ru_extent;

typedef struct ru_extents {
    ru_region file; /* only its descriptor and name count */
    size_t length;  /* of all extents together */
    size_t count;
    ru_extent items[RU_EXTENTS_MAX];
} ru_extents;

/* Takes `length` bytes off the start of *region, to follow the buffer's first `held` bytes. */
void ru_extents_add(ru_extents *extents, ru_region *region, size_t held, size_t length);

/* Copies `length` bytes of the run from offset `from`, out of `buffer` or the file. */
RSAUTL_MUST_CHECK rsautl_status ru_extents_read(const ru_extents *extents, const uint8_t *buffer,
                                                size_t from, size_t length, uint8_t *out,
                                                rsautl_error *err);

#endif
