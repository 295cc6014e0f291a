/* Files that have no name while they are written, so that no crash can leave them behind. */
#ifndef RU_OS_UNNAMED_H
#define RU_OS_UNNAMED_H

#include <sys/types.h>

#include "base/error.h"

/* ".rsautl-" and 16 random hexadecimal digits. */
#define RU_HIDDEN_NAME_SIZE 25

RSAUTL_MUST_CHECK rsautl_status ru_hidden_name(char name[RU_HIDDEN_NAME_SIZE], rsautl_error *err);

/* Opens an unnamed file that ru_unnamed_link can name, or gives -1 where that is impossible. */
int ru_unnamed_open(int folder_fd, mode_t mode);

/* As linkat: 0, or -1 with errno set. It never replaces a file. */
int ru_unnamed_link(int fd, int folder_fd, const char *name);

/* Whether the folder is a part of /proc, where a symbolic link stands for an open file. */
bool ru_is_in_proc(const char *folder);

/* An empty file for this process alone, in $TMPDIR or else /var/tmp, which is not in memory. */
RSAUTL_MUST_CHECK rsautl_status ru_scratch_open(int *fd, const char **folder, rsautl_error *err);

#endif
