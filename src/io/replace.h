/* Steps in putting a new file in an old one's place. */
#ifndef RU_IO_REPLACE_H
#define RU_IO_REPLACE_H

#include <stdbool.h>
#include <sys/stat.h>

/* As far as we may: only root gives files away, and some file systems have no owners or modes. */
void ru_inherit_owner_and_mode(int fd, const struct stat *old);

/* True also for what has nothing to sync, such as a pipe. Otherwise errno says why not. */
bool ru_sync_fd(int fd);

#endif
