#include "stream/fd.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/pipe.h"

typedef struct fd_source {
    rsautl_source source;
    int fd;
    bool owns_fd;
    bool regular;
    bool seekable;  /* a regular file or a block device */
    bool true_size; /* the file holds as much as it claims, which those in /proc and /sys do not */
    off_t size;     /* the largest that a regular file has been seen to have */
    off_t start;    /* where a file or a block device stood when the source was made */
    char name[];
} fd_source;

/* A file that is cut short ends like any other, so only its size shows that data was lost. */
static rsautl_status check_size(fd_source *self, bool at_end, rsautl_error *err)
{
    struct stat status;
    const off_t reached = at_end && self->true_size ? lseek(self->fd, 0, SEEK_CUR) : self->size;
    if (reached < 0 || fstat(self->fd, &status) != 0) {
        return RU_FAIL_ERRNO(err, self->name, "cannot read");
    }
    if (status.st_size < self->size || reached < self->size) {
        return RU_FAIL_SHRANK(err, self->name);
    }
    self->size = status.st_size;
    return RSAUTL_OK;
}

static rsautl_status fd_scatter(rsautl_source *source, const struct iovec *pieces, size_t count,
                                size_t *length, rsautl_error *err)
{
    fd_source *self = (fd_source *)source;
    for (;;) {
        const ssize_t got = count == 1 ? read(self->fd, pieces->iov_base, pieces->iov_len)
                                       : readv(self->fd, pieces, (int)count);
        if (got >= 0) {
            *length = (size_t)got;
            return self->regular ? check_size(self, got == 0, err) : RSAUTL_OK;
        }
        if (!ru_fd_retry(self->fd, POLLIN)) {
            return RU_FAIL_ERRNO(err, self->name, "cannot read");
        }
    }
}

static rsautl_status fd_read(rsautl_source *source, uint8_t *buffer, size_t capacity,
                             size_t *length, rsautl_error *err)
{
    return fd_scatter(source, &(struct iovec){buffer, capacity}, 1, length, err);
}

static bool fd_wait(rsautl_source *source, uint64_t deadline)
{
    const fd_source *self = (fd_source *)source;
    return self->regular || ru_fd_wait(self->fd, POLLIN, deadline);
}

static size_t fd_queued(const rsautl_source *source)
{
    const fd_source *self = (const fd_source *)source;
    return source->is_pipe ? ru_pipe_queued(self->fd) : 0;
}

static bool fd_region(const rsautl_source *source, ru_region *region)
{
    const fd_source *self = (const fd_source *)source;
    struct stat status;
    if (!self->true_size || fstat(self->fd, &status) != 0) {
        return false;
    }
    const off_t offset = lseek(self->fd, 0, SEEK_CUR);
    if (status.st_size < self->size || offset < 0 || offset > status.st_size) {
        return false;
    }
    *region =
        (ru_region){self->fd, (uint64_t)offset, (uint64_t)(status.st_size - offset), self->name};
    return true;
}

rsautl_status ru_fd_source_region(const rsautl_source *source, ru_region *region, bool *found,
                                  rsautl_error *err)
{
    const fd_source *self = (const fd_source *)source;
    *found = source->ops->read == fd_read && self->seekable;
    if (!*found) {
        return RSAUTL_OK;
    }
    const off_t here = lseek(self->fd, 0, SEEK_CUR);
    const off_t end = here >= 0 ? lseek(self->fd, 0, SEEK_END) : -1;
    /* Files in /proc have no end to seek to. */
    if ((end < 0 && errno != EINVAL) || lseek(self->fd, here, SEEK_SET) != here) {
        return RU_FAIL_ERRNO(err, self->name, "cannot seek");
    }
    const uint64_t start = (uint64_t)here - source->unread.length;
    *region = (ru_region){self->fd, start, (uint64_t)end - start, self->name};
    *found = end >= here;
    return RSAUTL_OK;
}

static rsautl_status fd_seek(rsautl_source *source, uint64_t length, rsautl_error *err)
{
    fd_source *self = (fd_source *)source;
    const off_t offset = lseek(self->fd, (off_t)length, SEEK_CUR);
    if (offset < 0) {
        return RU_FAIL_ERRNO(err, self->name, "cannot seek");
    }
    self->size = offset > self->size ? offset : self->size;
    return RSAUTL_OK;
}

static rsautl_status fd_rewind(rsautl_source *source, rsautl_error *err)
{
    const fd_source *self = (fd_source *)source;
    return lseek(self->fd, self->start, SEEK_SET) >= 0
               ? RSAUTL_OK
               : RU_FAIL_ERRNO(err, self->name, "cannot seek");
}

static void fd_clear(rsautl_source *source)
{
    const fd_source *self = (fd_source *)source;
    if (self->owns_fd) {
        close(self->fd);
    }
}

rsautl_status rsautl_fd_source(int fd, const char *name, rsautl_source **source, rsautl_error *err)
{
    static const ru_source_ops ops = {.read = fd_read,
                                      .scatter = fd_scatter,
                                      .wait = fd_wait,
                                      .queued = fd_queued,
                                      .region = fd_region,
                                      .seek = fd_seek,
                                      .rewind = fd_rewind,
                                      .clear = fd_clear};
    struct stat status;
    if (fstat(fd, &status) != 0) {
        return RU_FAIL_ERRNO(err, name, "cannot read");
    }
    if (S_ISDIR(status.st_mode)) {
        return ru_about(name, RU_FAIL(err, RSAUTL_ERR_SYSTEM, "is a directory"), err);
    }
    const size_t name_size = strlen(name) + 1;
    fd_source *made = ru_source_new(&ops, sizeof *made + name_size);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->fd = fd;
    made->regular = S_ISREG(status.st_mode);
    made->size = status.st_size;
    made->true_size =
        made->regular && made->size > 0 && pread(fd, &(char){0}, 1, made->size - 1) != 0;
    memcpy(made->name, name, name_size);
    made->seekable = made->regular || S_ISBLK(status.st_mode);
    made->start = made->seekable ? lseek(fd, 0, SEEK_CUR) : -1;
    made->source.rewindable = made->start >= 0;
    made->source.is_pipe = S_ISFIFO(status.st_mode);
    if (made->source.is_pipe) {
        ru_pipe_enlarge(fd);
    }
    *source = &made->source;
    return RSAUTL_OK;
}

rsautl_status ru_owned_fd_source(int fd, const char *name, rsautl_source **source,
                                 rsautl_error *err)
{
    const rsautl_status status = rsautl_fd_source(fd, name, source, err);
    if (status == RSAUTL_OK) {
        ((fd_source *)*source)->owns_fd = true;
    } else {
        close(fd);
    }
    return status;
}

rsautl_status rsautl_file_source(const char *path, rsautl_source **source, rsautl_error *err)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0) {
        return RU_FAIL_ERRNO(err, path, "cannot open");
    }
    return ru_owned_fd_source(fd, path, source, err);
}
