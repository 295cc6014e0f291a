/* Steps in putting a new file in an old one's place. */
#ifndef RU_OS_REPLACE_H
#define RU_OS_REPLACE_H

#include <stdbool.h>
#include <sys/stat.h>

/* As far as we may: only root gives files away, and some file systems have no owners or modes. */
void ru_inherit_owner_and_mode(int fd, const struct stat *old);

/* As renameat, but EEXIST if the new name is taken. The old name may stay, as a second link. */
int ru_rename_new(int from_fd, const char *from, int to_fd, const char *to);

/* True also for what has nothing to sync, such as a pipe. Otherwise errno says why not. */
bool ru_sync_fd(int fd);

#endif
