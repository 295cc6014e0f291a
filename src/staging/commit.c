/* Moving staged files into place, and back out if that fails halfway. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/replace.h"
#include "staging/staging.h"
#include "staging/state.h"

/*
 * Up to this many entries are synced one by one. For more, syncing the whole file system twice is
 * faster, although it also waits for what other programs have written.
 */
#define SYNC_EACH_MAX 32

static bool is_file(const ru_staged *entry)
{
    return entry->number != RU_STAGING_FOLDER;
}

/* The length of the folder that must exist for the entry. */
static size_t folder_length(const ru_staged *entry)
{
    const size_t length = strlen(entry->path);
    return is_file(entry) ? ru_parent_length(entry->path, length) : length;
}

static const char *last_part(const ru_staged *entry)
{
    const size_t length = folder_length(entry);
    return entry->path + length + (length > 0);
}

static rsautl_status about_entry(const ru_staging *staging, const ru_staged *entry,
                                 rsautl_status status, rsautl_error *err)
{
    return ru_subfolder_about(&staging->top, entry->path, strlen(entry->path), status, err);
}

/* The order of characters in a path: its end, then a slash, then all others. */
static int rank(char c)
{
    return c == '/' ? 1 : 2 * (unsigned char)c;
}

/* A file comes first among equal paths, and just before whatever would be inside it. */
static int compare_entries(const void *left, const void *right)
{
    const char *a = ((const ru_staged *)left)->path;
    const char *b = ((const ru_staged *)right)->path;
    for (; *a == *b && *a != '\0'; a++) {
        b++;
    }
    return *a != *b ? rank(*a) - rank(*b) : is_file(right) - is_file(left);
}

static rsautl_status check_clash(const ru_staged *file, const ru_staged *next, rsautl_error *err)
{
    const size_t length = strlen(file->path);
    if (strncmp(file->path, next->path, length) != 0 ||
        (next->path[length] != '\0' && next->path[length] != '/')) {
        return RSAUTL_OK;
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "--list shows the members' names", "%s",
                        next->path[length] == '\0' && is_file(next)
                            ? "two members would get this name"
                            : "a member and a folder would both get this name");
}

static rsautl_status plan(ru_staging *staging, ru_staged *entries, size_t count, rsautl_error *err)
{
    if (count > 0) {
        qsort(entries, count, sizeof *entries, compare_entries);
    }
    for (size_t i = 0; i < count; i++) {
        ru_staged *entry = &entries[i];
        if (!is_file(entry)) {
            int fd;
            RU_TRY(
                ru_subfolder_open(&staging->top, entry->path, strlen(entry->path), NULL, &fd, err));
            continue;
        }
        if (i + 1 < count) {
            RU_TRY(about_entry(staging, entry, check_clash(entry, entry + 1, err), err));
        }
        struct stat old;
        RU_TRY(ru_staging_check(staging, entry->path, &old, err));
        entry->replaces = old.st_mode != 0;
        entry->old_inode = entry->replaces ? old.st_ino : 0;
    }
    return RSAUTL_OK;
}

static rsautl_status check_synced(const ru_staging *staging, bool synced, rsautl_error *err)
{
    return synced ? RSAUTL_OK : RU_FAIL_ERRNO(err, staging->top.top_name, "cannot sync");
}

static rsautl_status sync_all(const ru_staging *staging, rsautl_error *err)
{
    return check_synced(staging, ru_sync_file_system(staging->hidden_fd), err);
}

static rsautl_status sync_one(const ru_staging *staging, int folder_fd, const char *name,
                              rsautl_error *err)
{
    return check_synced(staging, ru_sync_at(folder_fd, name, staging->hidden_fd), err);
}

static rsautl_status sync_files(const ru_staging *staging, const ru_staged *entries, size_t count,
                                rsautl_error *err)
{
    if (count > SYNC_EACH_MAX) {
        return sync_all(staging, err);
    }
    for (size_t i = 0; i < count; i++) {
        if (is_file(&entries[i])) {
            RU_TRY(sync_one(staging, staging->hidden_fd,
                            ru_staged_name_of(entries[i].number, false).text, err));
        }
    }
    return RSAUTL_OK;
}

/* Syncs the entry's folder, and each one above that has gained a new folder. */
static rsautl_status sync_path(ru_staging *staging, const ru_staged *entry, rsautl_error *err)
{
    size_t synced = 0;
    for (size_t length = folder_length(entry);; length = ru_parent_length(entry->path, length)) {
        /* Each folder is opened from the top, so the time grows with the square of the depth. */
        if (synced++ == SYNC_EACH_MAX) {
            return sync_all(staging, err);
        }
        int fd;
        RU_TRY(ru_subfolder_open(&staging->top, entry->path, length, NULL, &fd, err));
        RU_TRY(sync_one(staging, fd, ".", err));
        if (length <= entry->made_from) {
            return RSAUTL_OK;
        }
    }
}

static rsautl_status sync_folders(ru_staging *staging, const ru_staged *entries, size_t count,
                                  rsautl_error *err)
{
    if (count > SYNC_EACH_MAX) {
        return sync_all(staging, err);
    }
    for (size_t i = 0; i < count; i++) {
        RU_TRY(sync_path(staging, &entries[i], err));
    }
    return staging->made_top ? sync_one(staging, staging->top.top_fd, "..", err) : RSAUTL_OK;
}

/* The name is not what it was when the commit was planned. */
static rsautl_status refuse_taken(rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_SYSTEM,
                   "the name was taken meanwhile, by another program or by a member whose name "
                   "this file system takes for the same");
}

/* The old file gets a second name in the hidden folder, so that its own is never missing. */
static rsautl_status replace_file(const ru_staging *staging, ru_staged *entry, int folder_fd,
                                  rsautl_error *err)
{
    const char *name = last_part(entry);
    const int hidden_fd = staging->hidden_fd;
    const ru_staged_name kept = ru_staged_name_of(entry->number, true);
    struct stat old;
    if (fstatat(folder_fd, name, &old, AT_SYMLINK_NOFOLLOW) == 0 &&
        old.st_ino != entry->old_inode) {
        return refuse_taken(err);
    }
    /* FAT cannot link, and nobody may link a stranger's file. */
    entry->old_is_kept = linkat(folder_fd, name, hidden_fd, kept.text, 0) == 0 ||
                         renameat(folder_fd, name, hidden_fd, kept.text) == 0;
    entry->is_placed =
        entry->old_is_kept &&
        renameat(hidden_fd, ru_staged_name_of(entry->number, false).text, folder_fd, name) == 0;
    return entry->is_placed ? RSAUTL_OK : RU_FAIL_ERRNO(err, NULL, "cannot replace");
}

static rsautl_status add_file(const ru_staging *staging, ru_staged *entry, int folder_fd,
                              rsautl_error *err)
{
    const ru_staged_name staged = ru_staged_name_of(entry->number, false);
    entry->is_placed =
        ru_rename_new(staging->hidden_fd, staged.text, folder_fd, last_part(entry)) == 0;
    if (entry->is_placed) {
        return RSAUTL_OK;
    }
    return errno == EEXIST ? refuse_taken(err)
                           : RU_FAIL_ERRNO(err, NULL, "cannot put the file in place");
}

static rsautl_status place_all(ru_staging *staging, ru_staged *entries, size_t count,
                               rsautl_error *err)
{
    for (size_t i = 0; i < count; i++) {
        ru_staged *entry = &entries[i];
        int fd;
        RU_TRY(ru_subfolder_open(&staging->top, entry->path, folder_length(entry),
                                 &entry->made_from, &fd, err));
        if (is_file(entry)) {
            const rsautl_status status = entry->replaces ? replace_file(staging, entry, fd, err)
                                                         : add_file(staging, entry, fd, err);
            RU_TRY(about_entry(staging, entry, status, err));
        }
    }
    return sync_folders(staging, entries, count, err);
}

static int open_quietly(ru_staging *staging, const char *path, size_t length)
{
    rsautl_error ignored;
    int fd;
    return ru_subfolder_open(&staging->top, path, length, NULL, &fd, &ignored) == RSAUTL_OK ? fd
                                                                                            : -1;
}

static void drop_old(const ru_staging *staging, const ru_staged *entry)
{
    unlinkat(staging->hidden_fd, ru_staged_name_of(entry->number, true).text, 0);
}

static bool undo_file(ru_staging *staging, const ru_staged *entry)
{
    if (!entry->is_placed && !entry->old_is_kept) {
        return true;
    }
    const int fd = open_quietly(staging, entry->path, folder_length(entry));
    if (!entry->old_is_kept) {
        return unlinkat(fd, last_part(entry), 0) == 0;
    }
    if (renameat(staging->hidden_fd, ru_staged_name_of(entry->number, true).text, fd,
                 last_part(entry)) != 0) {
        return false;
    }
    drop_old(staging, entry); /* a rename onto another link of the same file does nothing */
    return true;
}

/* Removes the folders that were made for the entry, deepest first. This truncates its path. */
static void undo_folders(ru_staging *staging, ru_staged *entry)
{
    int fd = -1; /* the folder last removed from */
    for (size_t length = folder_length(entry); length > entry->made_from;) {
        entry->path[length] = '\0';
        length = ru_parent_length(entry->path, length);
        const int below = fd;
        fd = below >= 0 ? ru_folder_open(below, "..", 0)
                        : ru_folder_open(open_quietly(staging, entry->path, length), ".", 0);
        if (below >= 0) {
            close(below);
        }
        unlinkat(fd, entry->path + length + (length > 0), AT_REMOVEDIR);
    }
    if (fd >= 0) {
        close(fd);
    }
    ru_subfolder_close(&staging->top); /* it may remember a folder that is gone */
}

static void roll_back(ru_staging *staging, ru_staged *entries, size_t count, rsautl_error *err)
{
    while (count-- > 0) {
        if (!undo_file(staging, &entries[count])) {
            rsautl_error_hint(err, "not all could be undone: any replaced files are kept in %s/%s",
                              staging->top.top_name, staging->hidden_name);
        }
        undo_folders(staging, &entries[count]);
    }
}

rsautl_status ru_staging_commit(ru_staging *staging, rsautl_error *err)
{
    size_t count;
    ru_staged *entries = ru_staged_entries(staging, &count);
    RU_TRY(plan(staging, entries, count, err));
    RU_TRY(sync_files(staging, entries, count, err));
    const rsautl_status status = place_all(staging, entries, count, err);
    if (status != RSAUTL_OK) {
        roll_back(staging, entries, count, err);
        return status;
    }
    staging->made_top = false;
    for (size_t i = 0; i < count; i++) {
        if (entries[i].old_is_kept) {
            drop_old(staging, &entries[i]);
        }
    }
    return RSAUTL_OK;
}
