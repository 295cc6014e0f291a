#include "staging/subfolder.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/replace.h"

size_t ru_parent_length(const char *path, size_t length)
{
    const char *slash = memrchr(path, '/', length);
    return slash == NULL ? 0 : (size_t)(slash - path);
}

rsautl_status ru_subfolder_about(const ru_folder_tree *tree, const char *path, size_t length,
                                 rsautl_status status, rsautl_error *err)
{
    if (status != RSAUTL_OK) {
        const char *top = tree->top_name;
        const bool needs_slash = length > 0 && top[strlen(top) - 1] != '/';
        snprintf(err->subject, sizeof err->subject, "%s%s%.*s", top, needs_slash ? "/" : "",
                 (int)length, path);
    }
    return status;
}

void ru_subfolder_close(ru_folder_tree *tree)
{
    if (tree->last_fd >= 0) {
        close(tree->last_fd);
        tree->last_fd = -1;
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
    *fd = ru_folder_open(parent, name, O_NOFOLLOW);
    if (*fd < 0 && errno == ENOENT) {
        if (made == NULL) {
            return RSAUTL_OK;
        }
        *made = mkdirat(parent, name, 0777) == 0;
        if (!*made && errno != EEXIST) {
            return RU_FAIL_ERRNO(err, NULL, "cannot create");
        }
        *fd = ru_folder_open(parent, name, O_NOFOLLOW);
    }
    if (*fd >= 0) {
        return RSAUTL_OK;
    }
    return errno == ENOTDIR ? refuse_obstacle(parent, name, err)
                            : RU_FAIL_ERRNO(err, NULL, "cannot open");
}

rsautl_status ru_subfolder_open(ru_folder_tree *tree, const char *path, size_t length,
                                size_t *made_from, int *fd, rsautl_error *err)
{
    *fd = tree->top_fd;
    if (tree->last_fd >= 0 && tree->last_length == length &&
        memcmp(tree->last_path, path, length) == 0) {
        *fd = tree->last_fd;
        return RSAUTL_OK;
    }
    for (size_t start = 0; start < length && *fd >= 0;) {
        const size_t end = start + strcspn(path + start, "/");
        memcpy(tree->last_path + start, path + start, end - start);
        tree->last_path[end] = '\0';
        bool made = false;
        const rsautl_status status =
            descend(*fd, tree->last_path + start, made_from == NULL ? NULL : &made, fd, err);
        if (made && start < *made_from) {
            *made_from = start;
        }
        ru_subfolder_close(tree);
        RU_TRY(ru_subfolder_about(tree, path, end, status, err));
        tree->last_fd = *fd;
        tree->last_length = end;
        tree->last_path[end] = '/';
        start = end + 1;
    }
    return RSAUTL_OK;
}
