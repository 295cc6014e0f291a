#include "staging/subfolder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

size_t ru_parent_length(const char *path, size_t length)
{
    const char *slash = memrchr(path, '/', length);
    return slash == NULL ? 0 : (size_t)(slash - path);
}

rsautl_status ru_beneath_blame(const ru_beneath *beneath, const char *path, size_t length,
                               rsautl_status status, rsautl_error *err)
{
    if (status != RSAUTL_OK) {
        const char *top = beneath->top_name;
        const bool needs_slash = length > 0 && top[strlen(top) - 1] != '/';
        snprintf(err->subject, sizeof err->subject, "%s%s%.*s", top, needs_slash ? "/" : "",
                 (int)length, path);
    }
    return status;
}

void ru_beneath_leave(ru_beneath *beneath)
{
    if (beneath->last_fd >= 0) {
        close(beneath->last_fd);
        beneath->last_fd = -1;
    }
}

static rsautl_status refuse_obstacle(int parent, const char *name, rsautl_error *err)
{
    struct stat facts;
    const bool is_link =
        fstatat(parent, name, &facts, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(facts.st_mode);
    return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "move it away, or write to another folder",
                        "is %s, where a member needs a folder",
                        is_link ? "a symbolic link, which is not followed" : "a file");
}

/* `made` is NULL to leave a missing folder missing. */
static rsautl_status descend(int parent, const char *name, bool *made, int *fd, rsautl_error *err)
{
    const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    *fd = openat(parent, name, flags);
    if (*fd < 0 && errno == ENOENT) {
        if (made == NULL) {
            return RSAUTL_OK;
        }
        *made = mkdirat(parent, name, 0777) == 0;
        if (!*made && errno != EEXIST) {
            return RU_FAIL_ERRNO(err, NULL, "cannot create");
        }
        *fd = openat(parent, name, flags);
    }
    if (*fd >= 0) {
        return RSAUTL_OK;
    }
    return errno == ENOTDIR ? refuse_obstacle(parent, name, err)
                            : RU_FAIL_ERRNO(err, NULL, "cannot open");
}

rsautl_status ru_beneath_reach(ru_beneath *beneath, const char *path, size_t length,
                               size_t *made_from, int *fd, rsautl_error *err)
{
    *fd = beneath->top_fd;
    if (beneath->last_fd >= 0 && beneath->last_length == length &&
        memcmp(beneath->last_path, path, length) == 0) {
        *fd = beneath->last_fd;
        return RSAUTL_OK;
    }
    for (size_t start = 0; start < length && *fd >= 0;) {
        const size_t end = start + strcspn(path + start, "/");
        memcpy(beneath->last_path + start, path + start, end - start);
        beneath->last_path[end] = '\0';
        bool made = false;
        const rsautl_status status =
            descend(*fd, beneath->last_path + start, made_from == NULL ? NULL : &made, fd, err);
        if (made && start < *made_from) {
            *made_from = start;
        }
        ru_beneath_leave(beneath);
        RU_TRY(ru_beneath_blame(beneath, path, end, status, err));
        beneath->last_fd = *fd;
        beneath->last_length = end;
        beneath->last_path[end] = '/';
        start = end + 1;
    }
    return RSAUTL_OK;
}
