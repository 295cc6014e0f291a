#include "os/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCKED (STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND)

static rsautl_status refuse(const char *cause, const char *hint, rsautl_error *err)
{
    return RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM, hint, "cannot replace: %s", cause);
}

int ru_folder_open(int parent_fd, const char *name, int flags)
{
    return openat(parent_fd, name, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);
}

rsautl_status ru_check_folder_unlocked(int folder_fd, rsautl_error *err)
{
    struct statx folder = {0};
    (void)statx(folder_fd, "", AT_EMPTY_PATH, 0, &folder);
    return (folder.stx_attributes & LOCKED) == 0
               ? RSAUTL_OK
               : RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM, "write elsewhere, or lift that with chattr",
                              "the folder is immutable or append-only");
}

rsautl_status ru_check_replaceable(int folder_fd, const char *name, rsautl_error *err)
{
    RU_TRY(ru_check_folder_unlocked(folder_fd, err));
    struct statx file = {0};
    struct statx folder = {0};
    (void)statx(folder_fd, name, AT_SYMLINK_NOFOLLOW, STATX_UID, &file);
    (void)statx(folder_fd, "", AT_EMPTY_PATH, STATX_MODE, &folder);
    if ((file.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0) {
        return refuse("the file is a mount point", "mount the folder around it instead", err);
    }
    if ((file.stx_attributes & LOCKED) != 0) {
        return refuse("the file is immutable or append-only",
                      "write to another name, or lift that with chattr", err);
    }
    /*
     * rmdir cannot remove a file, but the kernel first makes the checks that it makes for a rename.
     * That covers sticky folders, swap files, capabilities and user namespaces without guessing.
     */
    if (unlinkat(folder_fd, name, AT_REMOVEDIR) != 0 && (errno == EPERM || errno == EROFS)) {
        return errno == EPERM && (folder.stx_mode & S_ISVTX) != 0 && file.stx_uid != geteuid()
                   ? refuse("it is another user's file in a sticky folder",
                            "write to another name or folder", err)
                   : refuse(strerror(errno), "", err);
    }
    return faccessat(folder_fd, ".", W_OK | X_OK, AT_EACCESS) == 0 || errno != EACCES
               ? RSAUTL_OK
               : refuse("its folder may not be written", "", err);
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

bool ru_sync_file_system(int fd)
{
    return syncfs(fd) == 0;
}

bool ru_sync_at(int folder_fd, const char *name, int neighbour_fd)
{
    const int fd = openat(folder_fd, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return ru_sync_file_system(neighbour_fd);
    }
    const bool synced = ru_sync_fd(fd);
    const int failure = errno;
    close(fd);
    errno = failure;
    return synced;
}
