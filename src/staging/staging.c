#include "staging/staging.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/access.h"
#include "os/replace.h"
#include "rsautl/file.h"
#include "staging/state.h"

static rsautl_status open_folders(ru_staging *staging, rsautl_error *err)
{
    ru_folder_tree *top = &staging->top;
    char name[RU_HIDDEN_NAME_SIZE];
    RU_TRY(ru_hidden_name(name, err));
    staging->made_top = mkdir(top->top_name, 0777) == 0;
    if (!staging->made_top && errno != EEXIST) {
        return RU_FAIL_ERRNO(err, NULL, "cannot create the folder");
    }
    top->top_fd = ru_folder_open(AT_FDCWD, top->top_name, 0);
    if (top->top_fd >= 0) {
        RU_TRY(ru_check_folder_unlocked(top->top_fd, err));
    }
    if (top->top_fd < 0 || mkdirat(top->top_fd, name, 0700) != 0) {
        return RU_FAIL_ERRNO(err, NULL, "cannot write to the folder");
    }
    memcpy(staging->hidden_name, name, sizeof name);
    staging->hidden_fd = openat(top->top_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return staging->hidden_fd < 0 ? RU_FAIL_ERRNO(err, NULL, "cannot write to the folder")
                                  : RSAUTL_OK;
}

rsautl_status ru_staging_open(const char *folder, ru_replace_fn may_replace, ru_staging **staging,
                              rsautl_error *err)
{
    ru_staging *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->top.top_name = folder;
    made->top.top_fd = made->top.last_fd = made->hidden_fd = made->file_fd = -1;
    made->may_replace = may_replace;
    const rsautl_status status = open_folders(made, err);
    if (status != RSAUTL_OK) {
        ru_staging_free(made);
        return ru_about(folder, status, err);
    }
    *staging = made;
    return RSAUTL_OK;
}

rsautl_status ru_staging_open_file(ru_staging *staging, size_t number, const char *likely_path,
                                   rsautl_sink **sink, rsautl_error *err)
{
    const char *folder = staging->top.top_name;
    struct stat old;
    RU_TRY(ru_staging_check(staging, likely_path, &old, err));
    staging->number_limit = number + 1;
    staging->file_fd = openat(staging->hidden_fd, ru_staged_name_of(number, false).text,
                              O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (staging->file_fd < 0) {
        return RU_FAIL_ERRNO(err, folder, "cannot create a file");
    }
    if (S_ISREG(old.st_mode)) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, likely_path);
        RU_TRY(ru_about(path, ru_inherit_access(staging->file_fd, path, &old, err), err));
    }
    RU_TRY(rsautl_fd_sink(staging->file_fd, folder, &staging->file_sink, err));
    *sink = staging->file_sink;
    return RSAUTL_OK;
}

rsautl_status ru_staging_close_file(ru_staging *staging, struct timespec modified,
                                    rsautl_error *err)
{
    const char *folder = staging->top.top_name;
    RU_TRY(rsautl_sink_finish(staging->file_sink, err));
    rsautl_sink_free(staging->file_sink);
    staging->file_sink = NULL;
    const struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}, modified};
    /* EPERM: a mount whose files all belong to someone else. The data matters more. */
    if (futimens(staging->file_fd, times) != 0 && errno != EPERM) {
        return RU_FAIL_ERRNO(err, folder, "cannot set a file's time");
    }
    const int fd = staging->file_fd;
    staging->file_fd = -1;
    return close(fd) == 0 ? RSAUTL_OK : RU_FAIL_ERRNO(err, folder, "cannot write");
}

rsautl_status ru_staging_name(ru_staging *staging, size_t number, const char *path,
                              rsautl_error *err)
{
    RU_TRY(ru_staging_check_name(staging, path, err));
    const ru_staged entry = {.path = strdup(path), .number = number, .made_from = SIZE_MAX};
    if (entry.path == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    ru_buffer_put(&staging->entries, &entry, sizeof entry);
    if (staging->entries.failed) {
        free(entry.path);
    }
    return ru_buffer_check(&staging->entries, err);
}

/* An old file that could not be put back is not removed, and keeps the hidden folder alive. */
void ru_staging_sweep(const ru_staging *staging)
{
    for (size_t number = 0; number < staging->number_limit; number++) {
        unlinkat(staging->hidden_fd, ru_staged_name_of(number, false).text, 0);
    }
    if (staging->hidden_name[0] != '\0') {
        unlinkat(staging->top.top_fd, staging->hidden_name, AT_REMOVEDIR);
    }
    if (staging->made_top) {
        rmdir(staging->top.top_name);
    }
}

static void close_if_open(int fd)
{
    if (fd >= 0) {
        close(fd);
    }
}

void ru_staging_free(ru_staging *staging)
{
    if (staging == NULL) {
        return;
    }
    rsautl_sink_free(staging->file_sink);
    close_if_open(staging->file_fd); /* first: NFS keeps a name for a file that is open */
    ru_staging_sweep(staging);
    ru_subfolder_close(&staging->top);
    close_if_open(staging->hidden_fd);
    close_if_open(staging->top.top_fd);
    size_t count;
    ru_staged *entries = ru_staged_entries(staging, &count);
    for (size_t i = 0; i < count; i++) {
        free(entries[i].path);
    }
    ru_buffer_free(&staging->entries);
    free(staging);
}
