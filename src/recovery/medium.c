#include "recovery/medium.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/unnamed.h"
#include "rsautl/file.h"

static rsautl_status copy_to_scratch(const ru_medium *medium, int *scratch, rsautl_source **source,
                                     rsautl_sink **sink, rsautl_error *err)
{
    const char *folder = NULL;
    RU_TRY(rsautl_fd_source(medium->fd, medium->name, source, err));
    RU_TRY(ru_scratch_open(scratch, &folder, err));
    RU_TRY(rsautl_fd_sink(*scratch, folder, sink, err));
    RU_TRY(rsautl_copy(*source, *sink, err));
    return rsautl_sink_finish(*sink, err);
}

/* Mending goes back to the start of a group, which is too large to keep in memory. */
static rsautl_status spool(ru_medium *medium, rsautl_error *err)
{
    int scratch = -1;
    rsautl_source *source = NULL;
    rsautl_sink *sink = NULL;
    const rsautl_status status = copy_to_scratch(medium, &scratch, &source, &sink, err);
    rsautl_sink_free(sink);
    rsautl_source_free(source);
    close(medium->fd);
    medium->fd = scratch;
    return status;
}

rsautl_status ru_medium_open(ru_medium *medium, const char *path, rsautl_error *err)
{
    medium->name = strdup(path != NULL ? path : "standard input");
    if (medium->name == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    medium->fd = path != NULL ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY)
                              : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    if (medium->fd < 0 || fstat(medium->fd, &status) != 0) {
        return RU_FAIL_ERRNO(err, medium->name, "cannot open");
    }
    if (!S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode)) {
        RU_TRY(spool(medium, err));
    }
    const off_t end = lseek(medium->fd, 0, SEEK_END);
    if (end < 0) {
        return RU_FAIL_ERRNO(err, medium->name, "cannot seek");
    }
    medium->length = (uint64_t)end;
    return RSAUTL_OK;
}

void ru_medium_close(ru_medium *medium)
{
    if (medium->fd >= 0) {
        close(medium->fd);
    }
    free(medium->name);
}

rsautl_status ru_medium_read(const ru_medium *medium, uint64_t offset, size_t length,
                             uint8_t *buffer, bool complete[RU_BLOCK_SECTORS], rsautl_error *err)
{
    const size_t sectors = ru_div_up(length, RU_SECTOR);
    for (size_t i = 0; i < sectors; i++) {
        complete[i] = true;
    }
    /* One bad sector can fail a whole read, so after a failure each is read by itself. */
    bool singly = false;
    for (size_t done = 0; done < length;) {
        const size_t sector = done / RU_SECTOR;
        const size_t sector_end = ru_min(length, (sector + 1) * RU_SECTOR);
        const ssize_t got = pread(medium->fd, buffer + done, (singly ? sector_end : length) - done,
                                  (off_t)(offset + done));
        if (got > 0) {
            done += (size_t)got;
        } else if (got == 0 || (singly && ru_means_bad_sector(errno))) {
            memset(buffer + done, 0, sector_end - done);
            complete[sector] = false;
            done = sector_end;
        } else if (ru_means_bad_sector(errno)) {
            singly = true;
        } else if (errno != EINTR) {
            return RU_FAIL_ERRNO(err, medium->name, "cannot read");
        }
    }
    memset(buffer + length, 0, sectors * RU_SECTOR - length);
    return RSAUTL_OK;
}

bool ru_medium_is(const ru_medium *medium, const struct stat *file)
{
    struct stat ours;
    return fstat(medium->fd, &ours) == 0 && ours.st_dev == file->st_dev &&
           ours.st_ino == file->st_ino;
}
