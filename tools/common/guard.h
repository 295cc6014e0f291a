/* The files that this run reads, remembered so that its output cannot destroy one. */
#ifndef CLI_GUARD_H
#define CLI_GUARD_H

#include <sys/stat.h>

#include "common/base.h"

typedef enum cli_role {
    CLI_ROLE_INPUT,
    CLI_ROLE_KEY,
    CLI_ROLE_PASSPHRASE,
    CLI_ROLE_RECOVERY,
    CLI_ROLE_REPORT
} cli_role;

/*
 * Each ignores a file that does not exist. The input and a key cannot come from one pipe, or
 * both from standard input, since the first to be read would leave nothing for the other: that is
 * wrong usage.
 */
RSAUTL_MUST_CHECK rsautl_status cli_guard_path(const char *path, cli_role role, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status cli_guard_fd(int fd, cli_role role, rsautl_error *err);

/* Wrong usage if writing to `target` would overwrite a guarded file. */
RSAUTL_MUST_CHECK rsautl_status cli_guard_check(const struct stat *target, rsautl_error *err);

/* Whether two paths lead to one regular file or block device, which need not exist yet. */
bool cli_same_file(const char *a, const char *b);

#endif
