#include "stream/fd.h"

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

/* Writes what is held and then the spans, in one call where the system takes it all. */
static rsautl_status fd_write_spans(rsautl_sink *sink, const ru_span *spans, size_t count,
                                    rsautl_error *err)
{
    fd_sink *self = (fd_sink *)sink;
    struct iovec all[1 + RU_SINK_SPANS_MAX] = {{self->held.data, self->held.length}};
    self->held.length = 0;
    for (size_t i = 0; i < count; i++) {
        all[1 + i] = (struct iovec){ru_without_const(spans[i].data), spans[i].length};
    }
    struct iovec *pieces = all;
    for (size_t left = ru_pieces_advance(&pieces, 1 + count, 0); left > 0;) {
        const ssize_t written = writev(self->fd, pieces, (int)left);
        if (written == 0) {
            errno = ENOSPC;
        }
        if (written <= 0 && !ru_fd_retry(self->fd, POLLOUT)) {
            return RU_FAIL_ERRNO(err, self->name, "cannot write");
        }
        left = ru_pieces_advance(&pieces, left, written > 0 ? (size_t)written : 0);
    }
    return RSAUTL_OK;
}

static rsautl_status fd_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    fd_sink *self = (fd_sink *)sink;
    if (data.length >= self->gather - self->held.length) {
        return fd_write_spans(sink, &data, 1, err);
    }
    ru_buffer_put_span(&self->held, data);
    return ru_buffer_check(&self->held, err);
}

static rsautl_status fd_flush(rsautl_sink *sink, rsautl_error *err)
{
    return fd_write_spans(sink, NULL, 0, err);
}

static void fd_clear(rsautl_sink *sink)
{
    ru_buffer_free(&((fd_sink *)sink)->held);
}

rsautl_status ru_fd_sink(int fd, const char *name, size_t gather, rsautl_sink **sink,
                         rsautl_error *err)
{
    static const ru_sink_ops ops = {.write = fd_write,
                                    .write_spans = fd_write_spans,
                                    .flush = fd_flush,
                                    .finish = fd_flush,
                                    .clear = fd_clear};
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
