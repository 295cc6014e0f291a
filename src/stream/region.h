/* Reading a regular file from several threads at once. */
#ifndef RU_STREAM_REGION_H
#define RU_STREAM_REGION_H

#include <sys/uio.h>

#include "stream/source.h"

/*
 * Fills the pieces, which it modifies, from `offset` within the region. *length falls short only
 * where the file ends, which for a file that shrank is before the region does.
 */
RSAUTL_MUST_CHECK rsautl_status ru_region_read(const ru_region *region, uint64_t offset,
                                               struct iovec *pieces, size_t count, size_t *length,
                                               rsautl_error *err);

#endif
