#include "os/unnamed.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/random.h"

enum {
    PROC_PATH_SIZE = 32
};

rsautl_status ru_hidden_name(char name[RU_HIDDEN_NAME_SIZE], rsautl_error *err)
{
    uint64_t unique = 0;
    RU_TRY(ru_random(&unique, sizeof unique, err));
    snprintf(name, RU_HIDDEN_NAME_SIZE, ".rsautl-%016" PRIx64, unique);
    return RSAUTL_OK;
}

static const char *proc_path(int fd, char path[PROC_PATH_SIZE])
{
    snprintf(path, PROC_PATH_SIZE, "/proc/self/fd/%d", fd);
    return path;
}

int ru_unnamed_open(int folder_fd, mode_t mode)
{
    const int fd = openat(folder_fd, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    char path[PROC_PATH_SIZE];
    /* A chroot may lack /proc, and then the file could never get its name. */
    if (fd >= 0 && access(proc_path(fd, path), F_OK) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}

int ru_unnamed_link(int fd, int folder_fd, const char *name)
{
    char path[PROC_PATH_SIZE];
    return linkat(AT_FDCWD, proc_path(fd, path), folder_fd, name, AT_SYMLINK_FOLLOW);
}

bool ru_is_in_proc(const char *folder)
{
    struct statfs system;
    return statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

rsautl_status ru_scratch_open(int *fd, const char **folder, rsautl_error *err)
{
    const char *chosen = secure_getenv("TMPDIR");
    *folder = chosen != NULL && chosen[0] != '\0' ? chosen : "/var/tmp";
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.rsautl-XXXXXX", *folder);
    *fd = mkostemp(path, O_CLOEXEC);
    if (*fd < 0) {
        const rsautl_status status = RU_FAIL_ERRNO(err, *folder, "cannot create a temporary file");
        rsautl_error_hint(err, "set TMPDIR to a folder with room for the encrypted data");
        return status;
    }
    unlink(path);
    return RSAUTL_OK;
}
