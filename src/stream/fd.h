/* Streams over descriptors, beyond the public calls. */
#ifndef RU_STREAM_FD_H
#define RU_STREAM_FD_H

#include "rsautl/file.h"
#include "stream/sink.h"
#include "stream/source.h"

/*
 * As rsautl_fd_sink. Writes of fewer than `gather` bytes are gathered until there are that many;
 * with 0, each write is a system call.
 */
RSAUTL_MUST_CHECK rsautl_status ru_fd_sink(int fd, const char *name, size_t gather,
                                           rsautl_sink **sink, rsautl_error *err);

/* As rsautl_fd_source, but the descriptor is closed with the source, or at once on failure. */
RSAUTL_MUST_CHECK rsautl_status ru_owned_fd_source(int fd, const char *name, rsautl_source **source,
                                                   rsautl_error *err);

/* Finds the rest of a source from these calls, if it is a regular file or a block device. */
RSAUTL_MUST_CHECK rsautl_status ru_fd_source_region(const rsautl_source *source, ru_region *region,
                                                    bool *found, rsautl_error *err);

#endif
