#include "common/guard.h"

#include <limits.h>
#include <stdio.h>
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
        const bool input_and_key = (file->role == CLI_ROLE_INPUT && role == CLI_ROLE_KEY) ||
                                   (file->role == CLI_ROLE_KEY && role == CLI_ROLE_INPUT);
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
    static const char *const roles[] = {[CLI_ROLE_INPUT] = "input",
                                        [CLI_ROLE_KEY] = "key",
                                        [CLI_ROLE_PASSPHRASE] = "passphrase",
                                        [CLI_ROLE_RECOVERY] = "recovery file",
                                        [CLI_ROLE_REPORT] = "report"};
    /* Terminals, sockets and the null device are rightly read and written at once. */
    const bool is_stored = S_ISREG(target->st_mode) || S_ISBLK(target->st_mode);
    for (const guarded *file = guarded_files; file != NULL; file = file->next) {
        if (is_same(file, target) &&
            (is_stored || (file->role == CLI_ROLE_REPORT && !S_ISCHR(target->st_mode)))) {
            return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE, "write to another file",
                                    "the output and the %s are the same file", roles[file->role]);
        }
    }
    return RSAUTL_OK;
}

/* Finds the folder of `path`, and returns the name within it. NULL if there is no such folder. */
static const char *locate(const char *path, struct stat *folder)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    char dot[PATH_MAX];
    snprintf(dot, sizeof dot, "%.*s.", (int)(name - path), path);
    return stat(dot, folder) == 0 ? name : NULL;
}

bool cli_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0) {
        return first.st_dev == second.st_dev && first.st_ino == second.st_ino &&
               (S_ISREG(first.st_mode) || S_ISBLK(first.st_mode));
    }
    const char *first_name = locate(a, &first);
    const char *second_name = locate(b, &second);
    return first_name != NULL && second_name != NULL && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino && strcmp(first_name, second_name) == 0;
}
