/* Steps in putting a new file in an old one's place. */
#ifndef RU_OS_REPLACE_H
#define RU_OS_REPLACE_H

#include <stdbool.h>

#include "base/error.h"

/* As openat, for a folder in which names are only looked up. It needs no right to read. */
int ru_folder_open(int parent_fd, const char *name, int flags);

/* Fails for an immutable or append-only folder, where not even root could remove a draft. */
RSAUTL_MUST_CHECK rsautl_status ru_check_folder_unlocked(int folder_fd, rsautl_error *err);

/*
 * Fails if no rename could ever put a file in the place of the existing `name`, which must not be a
 * folder. The message names the cause.
 */
RSAUTL_MUST_CHECK rsautl_status ru_check_replaceable(int folder_fd, const char *name,
                                                     rsautl_error *err);

/* As renameat, but EEXIST if the new name is taken. The old name may stay, as a second link. */
int ru_rename_new(int from_fd, const char *from, int to_fd, const char *to);

/* As fsync, but it also succeeds on what cannot be synced, such as a pipe. Sets errno if not. */
bool ru_sync_fd(int fd);

/* Syncs the whole file system that `fd` is on. Sets errno if it fails. */
bool ru_sync_file_system(int fd);

/*
 * Syncs the file or folder `name`. If that cannot be opened, as a folder that we may write but not
 * read cannot, it syncs the file system of `neighbour_fd` instead. Sets errno if it fails.
 */
bool ru_sync_at(int folder_fd, const char *name, int neighbour_fd);

#endif
