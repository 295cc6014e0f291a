/* Waiting for pipes, sockets and terminals. */
#ifndef RU_OS_PIPE_H
#define RU_OS_PIPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RU_NO_DEADLINE UINT64_MAX

/* Waits for poll's `events`, an error or a hang-up. False if the deadline (see ru_now) passed. */
bool ru_fd_wait(int fd, short events, uint64_t deadline);

/* After a read or write that failed: waits if need be, and says whether to try again. */
bool ru_fd_retry(int fd, short events);

/* Larger pipes mean fewer switches between processes. Does nothing to other descriptors. */
void ru_pipe_enlarge(int fd);

/* The bytes that wait in a pipe. */
size_t ru_pipe_queued(int fd);

#endif
