/* An output file that appears whole or not at all. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/access.h"
#include "os/replace.h"
#include "os/unnamed.h"
#include "output/output.h"
#include "output/target.h"

typedef struct file_output {
    rsautl_output base;
    unsigned flags;
    int fd;
    int folder_fd; /* -1 when the target is written through */
    ru_target target;
    char hidden_name[RU_HIDDEN_NAME_SIZE]; /* empty while no such file exists */
    char hidden_path[PATH_MAX + RU_HIDDEN_NAME_SIZE];
} file_output;

static rsautl_status refuse_existing(rsautl_error *err)
{
    return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "choose another name, or replace it with --force",
                        "already exists");
}

static bool rewrites(const file_output *output)
{
    return (output->flags & RSAUTL_OUTPUT_REWRITE) != 0;
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static rsautl_status check_owner_kept(const file_output *output, rsautl_error *err)
{
    struct stat made;
    if (fstat(output->fd, &made) != 0) {
        return RU_FAIL_ERRNO(err, NULL, "cannot create");
    }
    const struct stat *old = &output->target.status;
    return made.st_uid == old->st_uid && made.st_gid == old->st_gid
               ? RSAUTL_OK
               : RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM, "run this as its owner, or as root",
                              "cannot keep the file's owner and group");
}

static rsautl_status check_unchanged(const file_output *output, rsautl_error *err)
{
    const struct stat *before = &output->target.status;
    struct stat now;
    return fstatat(output->folder_fd, output->target.name, &now, AT_SYMLINK_NOFOLLOW) == 0 &&
                   now.st_ino == before->st_ino && now.st_size == before->st_size &&
                   same_time(now.st_mtim, before->st_mtim) &&
                   same_time(now.st_ctim, before->st_ctim)
               ? RSAUTL_OK
               : RU_FAIL(err, RSAUTL_ERR_SYSTEM,
                         "was changed or removed meanwhile, and is not replaced");
}

static rsautl_status open_through(file_output *output, rsautl_error *err)
{
    const ru_target *target = &output->target;
    if (target->kind == RU_TARGET_DESCRIPTOR) {
        output->fd = fcntl(target->descriptor, F_DUPFD_CLOEXEC, 0);
    } else {
        const int append = S_ISREG(target->status.st_mode) ? O_APPEND : 0;
        output->fd = open(output->base.name, O_WRONLY | O_CLOEXEC | O_NOCTTY | append);
    }
    return output->fd >= 0 ? RSAUTL_OK : RU_FAIL_ERRNO(err, NULL, "cannot open");
}

static rsautl_status open_hidden(file_output *output, mode_t mode, rsautl_error *err)
{
    char name[RU_HIDDEN_NAME_SIZE];
    RU_TRY(ru_check_folder_unlocked(output->folder_fd, err));
    RU_TRY(ru_hidden_name(name, err));
    output->fd = openat(output->folder_fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (output->fd < 0) {
        return RU_FAIL_ERRNO(err, NULL, "cannot create");
    }
    memcpy(output->hidden_name, name, sizeof name);
    snprintf(output->hidden_path, sizeof output->hidden_path, "%s%s", output->target.folder, name);
    output->base.hidden_path = output->hidden_path;
    return RSAUTL_OK;
}

static rsautl_status inherit_access(const file_output *output, const struct stat *old,
                                    rsautl_error *err)
{
    if ((output->flags & RSAUTL_OUTPUT_PRIVATE) != 0) {
        return RSAUTL_OK;
    }
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s%s", output->target.folder, output->target.name);
    return ru_inherit_access(output->fd, path, old, err);
}

static rsautl_status open_beside(file_output *output, rsautl_error *err)
{
    const bool replaces = output->target.kind == RU_TARGET_FILE;
    if (replaces && (output->flags & RSAUTL_OUTPUT_NEW) != 0) {
        return refuse_existing(err);
    }
    output->folder_fd = ru_folder_open(AT_FDCWD, output->target.folder, 0);
    if (output->folder_fd < 0) {
        return RU_FAIL_ERRNO(err, NULL, "cannot create");
    }
    if (replaces) {
        RU_TRY(ru_check_replaceable(output->folder_fd, output->target.name, err));
        /* A rename would pass over the old file's write protection. */
        if (!rewrites(output) && faccessat(AT_FDCWD, output->base.name, W_OK, AT_EACCESS) != 0) {
            return RU_FAIL_ERRNO(err, NULL, "cannot replace");
        }
    }
    const mode_t mode = (output->flags & RSAUTL_OUTPUT_PRIVATE) != 0 || replaces ? 0600 : 0666;
    output->fd = ru_unnamed_open(output->folder_fd, mode);
    if (output->fd < 0) {
        RU_TRY(open_hidden(output, mode, err));
    }
    RU_TRY(replaces ? inherit_access(output, &output->target.status, err) : RSAUTL_OK);
    return rewrites(output) ? check_owner_kept(output, err) : RSAUTL_OK;
}

static rsautl_status open_output(file_output *output, rsautl_error *err)
{
    RU_TRY(ru_target_find(output->base.name, &output->target, err));
    const ru_target_kind kind = output->target.kind;
    if (rewrites(output) && kind != RU_TARGET_FILE) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "is missing, or is not a regular file");
    }
    RU_TRY(kind == RU_TARGET_MISSING || kind == RU_TARGET_FILE ? open_beside(output, err)
                                                               : open_through(output, err));
    return rsautl_fd_sink(output->fd, output->base.name, &output->base.sink, err);
}

static void remove_hidden(file_output *output)
{
    if (output->hidden_name[0] != '\0') {
        unlinkat(output->folder_fd, output->hidden_name, 0);
        output->hidden_name[0] = '\0';
        output->base.hidden_path = NULL;
    }
}

/* Returns 0, or -1 with errno set. */
static int rename_hidden(file_output *output)
{
    const int folder = output->folder_fd;
    const char *name = output->target.name;
    return (output->flags & RSAUTL_OUTPUT_NEW) == 0
               ? renameat(folder, output->hidden_name, folder, name)
               : ru_rename_new(folder, output->hidden_name, folder, name);
}

static rsautl_status naming_failed(rsautl_error *err)
{
    return errno == EEXIST ? refuse_existing(err)
                           : RU_FAIL_ERRNO(err, NULL, "cannot put the file in place");
}

static rsautl_status give_name(file_output *output, rsautl_error *err)
{
    if (output->hidden_name[0] == '\0') {
        if (ru_unnamed_link(output->fd, output->folder_fd, output->target.name) == 0) {
            return RSAUTL_OK;
        }
        if (errno != EEXIST) {
            return naming_failed(err);
        }
        /* Only a rename replaces a file in one step, and it needs a name to start from. */
        char name[RU_HIDDEN_NAME_SIZE];
        RU_TRY(ru_hidden_name(name, err));
        if (ru_unnamed_link(output->fd, output->folder_fd, name) != 0) {
            return naming_failed(err);
        }
        memcpy(output->hidden_name, name, sizeof name);
    }
    return rename_hidden(output) == 0 ? RSAUTL_OK : naming_failed(err);
}

/* Signals are blocked, so that none can end the program while the file has its hidden name. */
static rsautl_status give_name_with_signals_blocked(file_output *output, rsautl_error *err)
{
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous);
    const rsautl_status status = give_name(output, err);
    remove_hidden(output);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return status;
}

/* A backup can take hours, and access that was withdrawn meanwhile must not come back with it. */
static rsautl_status update_access(const file_output *output, rsautl_error *err)
{
    struct stat old;
    if (output->folder_fd < 0 || output->target.kind != RU_TARGET_FILE ||
        fstatat(output->folder_fd, output->target.name, &old, AT_SYMLINK_NOFOLLOW) != 0) {
        return RSAUTL_OK;
    }
    const struct stat *before = &output->target.status;
    const bool changed = !same_time(old.st_ctim, before->st_ctim);
    /* Nothing is taken from a file that someone else has put there meanwhile. */
    return changed && old.st_ino == before->st_ino ? inherit_access(output, &old, err) : RSAUTL_OK;
}

static rsautl_status file_copy_access(rsautl_output *base, const char *model, rsautl_error *err)
{
    const file_output *output = (const file_output *)base;
    if (output->target.kind != RU_TARGET_MISSING) {
        return RSAUTL_OK;
    }
    char path[PATH_MAX];
    struct stat status;
    if (realpath(model, path) == NULL || stat(path, &status) != 0) {
        return errno == ENOENT ? RSAUTL_OK : RU_FAIL_ERRNO(err, model, "cannot read its mode");
    }
    return S_ISREG(status.st_mode) ? ru_inherit_access(output->fd, path, &status, err) : RSAUTL_OK;
}

static rsautl_status file_prepare(rsautl_output *base, rsautl_error *err)
{
    const file_output *output = (const file_output *)base;
    RU_TRY(update_access(output, err));
    const struct stat *old = &output->target.status;
    if (rewrites(output) &&
        futimens(output->fd, (const struct timespec[]){old->st_atim, old->st_mtim}) != 0) {
        return RU_FAIL_ERRNO(err, NULL, "cannot keep the old file's time");
    }
    return ru_sync_fd(output->fd) ? RSAUTL_OK : RU_FAIL_ERRNO(err, NULL, "cannot sync");
}

/* The pages are clean after the sync, so the system can drop them. */
static rsautl_status file_read_back(rsautl_output *base, rsautl_source **source, rsautl_error *err)
{
    const file_output *output = (const file_output *)base;
    posix_fadvise(output->fd, 0, 0, POSIX_FADV_DONTNEED);
    return lseek(output->fd, 0, SEEK_SET) == 0
               ? rsautl_fd_source(output->fd, base->name, source, err)
               : RU_FAIL_ERRNO(err, base->name, "cannot read back");
}

static rsautl_status file_commit(rsautl_output *base, rsautl_error *err)
{
    file_output *output = (file_output *)base;
    if (output->folder_fd < 0) {
        /* A tape drive cannot be synced, and writes its last blocks only when it is closed. */
        const int fd = output->fd;
        output->fd = -1;
        return close(fd) == 0 ? RSAUTL_OK : RU_FAIL_ERRNO(err, NULL, "cannot write");
    }
    RU_TRY(rewrites(output) ? check_unchanged(output, err) : RSAUTL_OK);
    RU_TRY(give_name_with_signals_blocked(output, err));
    return ru_sync_at(output->folder_fd, ".", output->fd)
               ? RSAUTL_OK
               : RU_FAIL_ERRNO(err, NULL, RU_OUTPUT_IS_IN_PLACE "its folder cannot be synced");
}

static bool file_abandon(rsautl_output *base)
{
    const file_output *output = (const file_output *)base;
    return output->hidden_name[0] == '\0' ||
           unlinkat(output->folder_fd, output->hidden_name, 0) == 0;
}

static void file_clear(rsautl_output *base)
{
    file_output *output = (file_output *)base;
    if (output->fd >= 0) {
        close(output->fd);
    }
    remove_hidden(output);
    if (output->folder_fd >= 0) {
        close(output->folder_fd);
    }
}

rsautl_status rsautl_output_open(const char *path, unsigned flags, rsautl_output **output,
                                 rsautl_error *err)
{
    static const ru_output_ops ops = {.copy_access = file_copy_access,
                                      .prepare = file_prepare,
                                      .read_back = file_read_back,
                                      .commit = file_commit,
                                      .abandon = file_abandon,
                                      .clear = file_clear};
    file_output *made = ru_output_new(&ops, sizeof *made, path);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->flags = flags;
    made->fd = -1;
    made->folder_fd = -1;
    return ru_output_deliver(&made->base, open_output(made, err), output, err);
}
