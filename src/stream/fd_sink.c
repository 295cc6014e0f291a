#include "stream/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/uio.h>

#include "os/pipe.h"

#define DEFAULT_GATHER (32 * RU_KIB)

typedef struct fd_sink {
    rsautl_sink sink;
    int fd;
    size_t gather;
    ru_buffer held;
    char name[];
} fd_sink;

/* Writes what is held and then `data`, in one call where the system takes it all. */
static rsautl_status write_out(fd_sink *self, ru_span data, rsautl_error *err)
{
    ru_span spans[2] = {ru_buffer_span(&self->held), data};
    self->held.length = 0;
    while (spans[0].length + spans[1].length > 0) {
        struct iovec pieces[2];
        for (size_t i = 0; i < 2; i++) {
            /* writev only reads, but its structure has no const. */
            memcpy(&pieces[i].iov_base, &spans[i].data, sizeof spans[i].data);
            pieces[i].iov_len = spans[i].length;
        }
        const ssize_t written = writev(self->fd, pieces, 2);
        if (written == 0) {
            errno = ENOSPC;
        }
        if (written <= 0 && !ru_fd_retry(self->fd, POLLOUT)) {
            return RU_FAIL_ERRNO(err, self->name, "cannot write");
        }
        for (size_t i = 0, left = written > 0 ? (size_t)written : 0; i < 2; i++) {
            const size_t step = ru_min(left, spans[i].length);
            spans[i] = ru_span_after(spans[i], step);
            left -= step;
        }
    }
    return RSAUTL_OK;
}

static rsautl_status fd_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    fd_sink *self = (fd_sink *)sink;
    if (data.length >= self->gather - self->held.length) {
        return write_out(self, data, err);
    }
    ru_buffer_put_span(&self->held, data);
    return ru_buffer_check(&self->held, err);
}

static rsautl_status fd_flush(rsautl_sink *sink, rsautl_error *err)
{
    return write_out((fd_sink *)sink, (ru_span){0}, err);
}

static void fd_clear(rsautl_sink *sink)
{
    ru_buffer_free(&((fd_sink *)sink)->held);
}

rsautl_status ru_fd_sink(int fd, const char *name, size_t gather, rsautl_sink **sink,
                         rsautl_error *err)
{
    static const ru_sink_ops ops = {
        .write = fd_write, .flush = fd_flush, .finish = fd_flush, .clear = fd_clear};
    /* Asked now, so that it fails before the work, and even if there is nothing to write. */
    const int flags = fcntl(fd, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) {
        return ru_about(name, RU_FAIL(err, RSAUTL_ERR_SYSTEM, "is not open for writing"), err);
    }
    const size_t name_size = strlen(name) + 1;
    fd_sink *made = ru_sink_new(&ops, sizeof *made + name_size);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->fd = fd;
    made->gather = gather;
    memcpy(made->name, name, name_size);
    ru_pipe_enlarge(fd);
    *sink = &made->sink;
    return RSAUTL_OK;
}

rsautl_status rsautl_fd_sink(int fd, const char *name, rsautl_sink **sink, rsautl_error *err)
{
    return ru_fd_sink(fd, name, DEFAULT_GATHER, sink, err);
}
