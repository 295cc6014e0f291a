#include "os/pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "base/bytes.h"
#include "base/clock.h"

/* Linux's default ceiling for an ordinary user. */
enum {
    PIPE_SIZE = 1 << 20
};

bool ru_fd_wait(int fd, short events, uint64_t deadline)
{
    for (;;) {
        const uint64_t now = ru_now();
        const uint64_t left = deadline > now ? deadline - now : 0;
        const int slice_ms = (int)ru_clamp(60000, left / RU_MILLISECOND + (left > 0));
        struct pollfd entry = {.fd = fd, .events = events};
        const int ready = poll(&entry, 1, slice_ms);
        if (ready > 0 || (ready < 0 && errno != EINTR)) {
            return true;
        }
        if (left == 0) {
            return false;
        }
    }
}

bool ru_fd_retry(int fd, short events)
{
    /* Whoever shares the descriptor may have made it non-blocking. */
    return errno == EINTR || (errno == EAGAIN && ru_fd_wait(fd, events, RU_NO_DEADLINE));
}

void ru_pipe_enlarge(int fd)
{
    const int size = fcntl(fd, F_GETPIPE_SZ);
    if (size > 0 && size < PIPE_SIZE) {
        (void)fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
    }
}

size_t ru_pipe_queued(int fd)
{
    int count = 0;
    return ioctl(fd, FIONREAD, &count) == 0 && count > 0 ? (size_t)count : 0;
}
