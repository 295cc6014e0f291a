/* Giving a new file the owner, permissions and attributes of the file that it will replace. */
#ifndef RU_OS_ACCESS_H
#define RU_OS_ACCESS_H

#include <sys/stat.h>

#include "base/error.h"

/*
 * Copies the owner, group, mode, ACL and extended attributes of the regular file at `old_path`,
 * whose status is `old`, to the new file `fd`. An ACL that `fd` has from its folder is removed.
 *
 * What we may not copy is left out: only root gives files away, and some file systems have no
 * owners or attributes. The permissions are then narrowed, so that nobody gains access. Any other
 * failure, such as a full disk, is an error.
 */
RSAUTL_MUST_CHECK rsautl_status ru_inherit_access(int fd, const char *old_path,
                                                  const struct stat *old, rsautl_error *err);

#endif
