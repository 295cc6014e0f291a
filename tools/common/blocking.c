#include "common/blocking.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

typedef struct text_stream {
    int fd;
    int failure; /* errno of the last write that failed */
    char buffer[BUFSIZ];
} text_stream;

static text_stream output;
static text_stream messages;

/* After a call that failed: if it would have blocked, waits until it can be made again. */
static bool became_ready(int fd, short events)
{
    return errno == EAGAIN && poll(&(struct pollfd){.fd = fd, .events = events}, 1, -1) > 0;
}

ssize_t cli_read(int fd, void *buffer, size_t capacity)
{
    ssize_t length = 0;
    do {
        length = read(fd, buffer, capacity);
    } while (length < 0 && became_ready(fd, POLLIN));
    return length;
}

size_t cli_write_all(int fd, const void *data, size_t length)
{
    size_t done = 0;
    while (done < length) {
        const ssize_t written = write(fd, (const char *)data + done, length - done);
        if (written > 0) {
            done += (size_t)written;
        } else if (written == 0 || (!became_ready(fd, POLLOUT) && errno != EINTR)) {
            break;
        }
    }
    return done;
}

static ssize_t write_text(void *cookie, const char *data, size_t length)
{
    text_stream *stream = cookie;
    const size_t written = cli_write_all(stream->fd, data, length);
    if (written < length) {
        stream->failure = errno;
    }
    return (ssize_t)written;
}

static rsautl_status replace(FILE **file, text_stream *stream, int fd, bool by_lines,
                             rsautl_error *err)
{
    stream->fd = fd;
    FILE *made = fopencookie(stream, "w", (cookie_io_functions_t){.write = write_text});
    if (made == NULL) {
        return RSAUTL_FAIL_MEMORY(err);
    }
    setvbuf(made, stream->buffer, by_lines ? _IOLBF : _IOFBF, sizeof stream->buffer);
    *file = made;
    return RSAUTL_OK;
}

rsautl_status cli_stdio_start(rsautl_error *err)
{
    RSAUTL_TRY(replace(&stderr, &messages, STDERR_FILENO, true, err));
    return replace(&stdout, &output, STDOUT_FILENO, isatty(STDOUT_FILENO), err);
}

rsautl_status cli_stdout_flush(rsautl_error *err)
{
    if (fflush(stdout) == 0 && !ferror(stdout)) {
        return RSAUTL_OK;
    }
    errno = output.failure;
    return RSAUTL_FAIL_ERRNO(err, "standard output", "cannot write");
}
