#include "staging/state.h"

#include <fcntl.h>

#include "os/replace.h"

/* A signal handler calls this, so it must do without snprintf. */
ru_staged_name ru_staged_name_of(size_t number, bool old)
{
    ru_staged_name name = {0};
    size_t length = 2 * sizeof number;
    if (old) {
        memcpy(name.text + length, ".old", sizeof ".old");
    }
    for (; length > 0; number >>= 4) {
        name.text[--length] = "0123456789abcdef"[number & 0xf];
    }
    return name;
}

rsautl_status ru_staging_check_name(const ru_staging *staging, const char *path, rsautl_error *err)
{
    bool fits = strlen(path) < PATH_MAX;
    for (const char *part = path; *part != '\0'; part += *part == '/') {
        const size_t length = strcspn(part, "/");
        fits = fits && length <= NAME_MAX;
        part += length;
    }
    if (fits) {
        return RSAUTL_OK;
    }
    rsautl_error_set(
        err, RSAUTL_ERR_DATA, "",
        "the name is too long: the limit is %d bytes between slashes, the suffix included",
        NAME_MAX);
    return ru_subfolder_about(&staging->top, path, strlen(path), RSAUTL_ERR_DATA, err);
}

static rsautl_status check_existing(const ru_staging *staging, int folder_fd, const char *name,
                                    struct stat *old, rsautl_error *err)
{
    if (fstatat(folder_fd, name, old, AT_SYMLINK_NOFOLLOW) != 0) {
        old->st_mode = 0;
        return errno == ENOENT ? RSAUTL_OK : RU_FAIL_ERRNO(err, NULL, "cannot create");
    }
    if (!S_ISREG(old->st_mode) && !S_ISLNK(old->st_mode)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "move it away, or write to another folder",
                            "already exists, and is not a file that could be replaced");
    }
    if (staging->may_replace == NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE,
                            "write to another folder, or replace it with --force",
                            "already exists");
    }
    RU_TRY(staging->may_replace(folder_fd, name, old, err));
    return ru_check_replaceable(folder_fd, name, err);
}

rsautl_status ru_staging_check(ru_staging *staging, const char *path, struct stat *old,
                               rsautl_error *err)
{
    old->st_mode = 0;
    const size_t length = strlen(path);
    RU_TRY(ru_staging_check_name(staging, path, err));
    int fd = -1;
    const size_t parent = ru_parent_length(path, length);
    if (!staging->made_top) {
        RU_TRY(ru_subfolder_open(&staging->top, path, parent, NULL, &fd, err));
    }
    const rsautl_status status =
        fd < 0 ? RSAUTL_OK : check_existing(staging, fd, path + parent + (parent > 0), old, err);
    return ru_subfolder_about(&staging->top, path, length, status, err);
}
