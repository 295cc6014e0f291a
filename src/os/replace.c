#include "os/replace.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

void ru_inherit_owner_and_mode(int fd, const struct stat *old)
{
    mode_t mode = old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    if (fchown(fd, old->st_uid, old->st_gid) != 0 && fchown(fd, (uid_t)-1, old->st_gid) != 0) {
        /* The group is another one now, and gets no more than everybody. */
        mode = (mode & ~(mode_t)S_IRWXG) | (mode & (mode & S_IRWXO) << 3);
    }
    (void)fchmod(fd, mode);
}

/* NFS cannot rename without replacing, and FAT cannot link. */
int ru_rename_new(int from_fd, const char *from, int to_fd, const char *to)
{
    const int result = renameat2(from_fd, from, to_fd, to, RENAME_NOREPLACE);
    return result != 0 && errno == EINVAL ? linkat(from_fd, from, to_fd, to, 0) : result;
}

bool ru_sync_fd(int fd)
{
    return fsync(fd) == 0 || errno == EINVAL;
}
