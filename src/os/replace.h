/* Steps in putting a new file in an old one's place. */
#ifndef RU_OS_REPLACE_H
#define RU_OS_REPLACE_H

#include <stdbool.h>

#include "base/error.h"

/* Fails for a folder from which not even root can remove a name, such as a temporary one. */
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

#endif
