/*
 * Whoever shares a descriptor with us may have made it non-blocking. That flag is shared too, so
 * we leave it alone and wait instead.
 */
#ifndef CLI_BLOCKING_H
#define CLI_BLOCKING_H

#include <sys/types.h>

#include "common/base.h"

/* As read(2) on a blocking descriptor. */
ssize_t cli_read(int fd, void *buffer, size_t capacity);

/* Returns less than `length` only on an error, with errno set. A signal handler may call it. */
size_t cli_write_all(int fd, const void *data, size_t length);

/*
 * Replaces `stdout` and `stderr` with streams that wait, where stdio would drop the text. They have
 * no fileno(). Each line of `stderr` is one write, so that programs in a pipeline do not
 * interleave.
 */
RSAUTL_MUST_CHECK rsautl_status cli_stdio_start(rsautl_error *err);

/* Fails if any text for `stdout` could not be written, now or earlier. */
RSAUTL_MUST_CHECK rsautl_status cli_stdout_flush(rsautl_error *err);

#endif
