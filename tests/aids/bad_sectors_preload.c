/*
 * Gives a file bad sectors. BAD_SECTORS="PATH OFFSET LENGTH" makes a pread or a readv of the file
 * fail with EIO if it touches those bytes, until a pwrite has reached their last one. If
 * BAD_CHECKSUMS is set, the error is EBADMSG, as from a file system that keeps checksums.
 *
 * With DYING_WRITE=N the program is killed in the middle of its Nth pwrite, as by a power cut.
 */
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static struct stat bad_file;
static off_t bad_start;
static off_t bad_end;
static unsigned long writes_left;

__attribute__((constructor)) static void start(void)
{
    const char *dying = getenv("DYING_WRITE");
    writes_left = dying != NULL ? strtoul(dying, NULL, 10) : 0;
    const char *setting = getenv("BAD_SECTORS");
    char *path = setting != NULL ? strdup(setting) : NULL;
    char *numbers = path != NULL ? strchr(path, ' ') : NULL;
    if (numbers != NULL) {
        *numbers++ = '\0';
        bad_start = strtoll(numbers, &numbers, 10);
        bad_end = bad_start + strtoll(numbers, NULL, 10);
        if (stat(path, &bad_file) != 0) {
            abort();
        }
    }
    free(path);
}

static bool touches_bad_bytes(int fd, size_t length, off_t offset)
{
    struct stat file;
    return offset < bad_end && offset + (off_t)length > bad_start && fstat(fd, &file) == 0 &&
           file.st_dev == bad_file.st_dev && file.st_ino == bad_file.st_ino;
}

/* The labels give these the names that the calls have with 64-bit offsets. */
ssize_t bad_pread(int fd, void *buffer, size_t length, off_t offset) __asm__("pread64");
ssize_t bad_preadv(int fd, const struct iovec *pieces, int count, off_t offset) __asm__("preadv64");
ssize_t bad_readv(int fd, const struct iovec *pieces, int count) __asm__("readv");
ssize_t bad_pwrite(int fd, void *data, size_t length, off_t offset) __asm__("pwrite64");

/* An offset of -1 stands for the file's own. */
ssize_t bad_preadv(int fd, const struct iovec *pieces, int count, off_t offset)
{
    size_t length = 0;
    for (int i = 0; i < count; i++) {
        length += pieces[i].iov_len;
    }
    if (touches_bad_bytes(fd, length, offset < 0 ? lseek(fd, 0, SEEK_CUR) : offset)) {
        errno = getenv("BAD_CHECKSUMS") != NULL ? EBADMSG : EIO;
        return -1;
    }
    return preadv2(fd, pieces, count, offset, 0);
}

ssize_t bad_readv(int fd, const struct iovec *pieces, int count)
{
    return bad_preadv(fd, pieces, count, -1);
}

ssize_t bad_pread(int fd, void *buffer, size_t length, off_t offset)
{
    return bad_preadv(fd, &(struct iovec){buffer, length}, 1, offset);
}

ssize_t bad_pwrite(int fd, void *data, size_t length, off_t offset)
{
    const bool dies = writes_left > 0 && --writes_left == 0;
    const ssize_t written =
        pwritev(fd, &(struct iovec){data, dies ? length / 2 : length}, 1, offset);
    if (dies) {
        raise(SIGKILL);
    }
    if (touches_bad_bytes(fd, length, offset) && offset + written >= bad_end) {
        bad_end = 0;
    }
    return written;
}
