#include "common/guard.h"

#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct guarded {
    dev_t device;
    ino_t inode;
    cli_role role;
    bool is_standard_input;
    struct guarded *next;
} guarded;

static guarded *guarded_files; /* kept until the program ends */

static bool is_same(const guarded *file, const struct stat *other)
{
    return file->device == other->st_dev && file->inode == other->st_ino;
}

static rsautl_status guard(const struct stat *facts, cli_role role, bool is_standard_input,
                           rsautl_error *err)
{
    for (const guarded *file = guarded_files; file != NULL; file = file->next) {
        const bool input_and_key =
            file->role != role && file->role != CLI_ROLE_PASSPHRASE && role != CLI_ROLE_PASSPHRASE;
        const bool is_one_stream =
            S_ISFIFO(facts->st_mode) ||
            (is_standard_input && file->is_standard_input && !S_ISCHR(facts->st_mode));
        if (input_and_key && is_same(file, facts) && is_one_stream) {
            return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE, "give one of them by the name of a file",
                                    "a key and the input cannot come from the same %s",
                                    S_ISFIFO(facts->st_mode) ? "pipe" : "descriptor");
        }
    }
    guarded *file = malloc(sizeof *file);
    if (file == NULL) {
        return RSAUTL_FAIL_MEMORY(err);
    }
    *file = (guarded){facts->st_dev, facts->st_ino, role, is_standard_input, guarded_files};
    guarded_files = file;
    return RSAUTL_OK;
}

rsautl_status cli_guard_path(const char *path, cli_role role, rsautl_error *err)
{
    struct stat facts;
    return stat(path, &facts) == 0 ? guard(&facts, role, false, err) : RSAUTL_OK;
}

rsautl_status cli_guard_fd(int fd, cli_role role, rsautl_error *err)
{
    struct stat facts;
    return fstat(fd, &facts) == 0 ? guard(&facts, role, fd == STDIN_FILENO, err) : RSAUTL_OK;
}

rsautl_status cli_guard_check(const struct stat *target, rsautl_error *err)
{
    static const char *const roles[] = {
        [CLI_ROLE_INPUT] = "input", [CLI_ROLE_KEY] = "key", [CLI_ROLE_PASSPHRASE] = "passphrase"};
    /* Terminals, sockets and the null device are rightly read and written at once. */
    if (!S_ISREG(target->st_mode) && !S_ISBLK(target->st_mode)) {
        return RSAUTL_OK;
    }
    for (const guarded *file = guarded_files; file != NULL; file = file->next) {
        if (is_same(file, target)) {
            return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE, "write to another file",
                                    "the output and the %s are the same file", roles[file->role]);
        }
    }
    return RSAUTL_OK;
}
