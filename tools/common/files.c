#include "common/files.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/guard.h"
#include "common/message.h"
#include "common/program.h"
#include "rsautl/keys.h"

bool cli_is_standard(const char *path)
{
    return path == NULL || strcmp(path, "-") == 0;
}

bool cli_is_written_through(const char *path)
{
    struct stat name;
    struct stat target;
    return lstat(path, &name) == 0 && stat(path, &target) == 0 &&
           ((!S_ISREG(target.st_mode) && !S_ISDIR(target.st_mode)) ||
            (S_ISLNK(name.st_mode) &&
             (strncmp(path, "/dev/", 5) == 0 || strncmp(path, "/proc/", 6) == 0)));
}

static rsautl_status check_open(int fd, const char *name, rsautl_error *err)
{
    return cli_was_closed(fd)
               ? rsautl_about(name, RSAUTL_FAIL(err, RSAUTL_ERR_SYSTEM, "is closed"), err)
               : RSAUTL_OK;
}

bool cli_names_standard_input(const char *path)
{
    return cli_is_standard(path) || strcmp(path, "/dev/stdin") == 0 ||
           strcmp(path, "/dev/fd/0") == 0;
}

const char *cli_input_name(const char *path)
{
    return cli_is_standard(path) ? "standard input" : path;
}

rsautl_status cli_input_guard(const char *path, rsautl_error *err)
{
    const char *name = cli_input_name(path);
    if (cli_is_standard(path)) {
        RSAUTL_TRY(check_open(STDIN_FILENO, name, err));
    }
    return rsautl_about(name,
                        cli_names_standard_input(path)
                            ? cli_guard_fd(STDIN_FILENO, CLI_ROLE_INPUT, err)
                            : cli_guard_path(path, CLI_ROLE_INPUT, err),
                        err);
}

rsautl_status cli_input_open(const char *path, rsautl_source **source, rsautl_error *err)
{
    const char *name = cli_input_name(path);
    RSAUTL_TRY(cli_input_guard(path, err));
    if (!cli_is_standard(path)) {
        return rsautl_file_source(path, source, err);
    }
    if (isatty(STDIN_FILENO)) {
        cli_warn(name, "reading from the terminal, until Ctrl-D");
    }
    return rsautl_fd_source(STDIN_FILENO, name, source, err);
}

/* Opening a device to ask it could rewind a tape, so only this run's own terminal is known. */
static bool is_our_terminal(const struct stat *target)
{
    for (int fd = 0; fd <= STDERR_FILENO && S_ISCHR(target->st_mode); fd++) {
        struct stat stream;
        if (fstat(fd, &stream) == 0 && stream.st_rdev == target->st_rdev && isatty(fd)) {
            return true;
        }
    }
    return false;
}

static const char *output_name(const char *path)
{
    return cli_is_standard(path) ? "standard output" : path;
}

rsautl_status cli_refuse_private_key(int folder_fd, const char *name, rsautl_error *err)
{
    const int fd = openat(folder_fd, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0) {
        return rsautl_class_of_errno(errno, RSAUTL_OK) == RSAUTL_OK
                   ? RSAUTL_OK
                   : RSAUTL_FAIL_ERRNO(err, NULL, "cannot look for a private key in it");
    }
    rsautl_source *source = NULL;
    bool found = false;
    rsautl_status status = rsautl_fd_source(fd, "", &source, err);
    if (status == RSAUTL_OK) {
        status = rsautl_holds_private_key(source, &found, err);
    }
    rsautl_source_free(source);
    close(fd);
    if (found) {
        return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE,
                                "write to another file, or remove this one first",
                                "holds a private key, which is not replaced");
    }
    /* An old backup that has a bad sector must not keep a new one from replacing it. */
    return status != RSAUTL_OK && errno == EIO ? RSAUTL_OK : status;
}

/* Leaves *target all zeros if there is nothing yet. */
static rsautl_status check_target(const char *path, unsigned flags, struct stat *target,
                                  rsautl_error *err)
{
    if ((cli_is_standard(path) ? fstat(STDOUT_FILENO, target) : stat(path, target)) != 0) {
        *target = (struct stat){0};
    }
    const rsautl_status status =
        (flags & CLI_OUTPUT_BINARY) != 0 && is_our_terminal(target)
            ? RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE, "use -o FILE or a pipe, or -a for text",
                               "binary data is not written to a terminal")
            : cli_guard_check(target, err);
    return rsautl_about(output_name(path), status, err);
}

rsautl_status cli_output_check(const char *path, unsigned flags, rsautl_error *err)
{
    struct stat target;
    return check_target(path, flags, &target, err);
}

static void abandon(void *file)
{
    rsautl_output_abandon(file);
}

static void register_output(cli_output *output)
{
    output->sink = rsautl_output_sink(output->file);
    cli_cleanup_add(&output->cleanup, abandon, output->file);
}

static rsautl_status open_file(const char *path, unsigned flags, cli_output *output,
                               rsautl_error *err)
{
    RSAUTL_TRY(rsautl_output_open(path, flags & ~CLI_OUTPUT_BINARY, &output->file, err));
    register_output(output);
    return RSAUTL_OK;
}

rsautl_status cli_output_open(const char *path, unsigned flags, cli_output *output,
                              rsautl_error *err)
{
    *output = (cli_output){0};
    struct stat target;
    RSAUTL_TRY(check_target(path, flags, &target, err));
    /* Naming a private key as the output by mistake would lose every backup made to that key. */
    if (!cli_is_standard(path) && S_ISREG(target.st_mode) &&
        (flags & (RSAUTL_OUTPUT_PRIVATE | RSAUTL_OUTPUT_REWRITE)) == 0) {
        RSAUTL_TRY(rsautl_about(path, cli_refuse_private_key(AT_FDCWD, path, err), err));
    }
    output->is_terminal = is_our_terminal(&target);
    output->is_standard = cli_is_standard(path);
    if (output->is_standard) {
        RSAUTL_TRY(check_open(STDOUT_FILENO, output_name(path), err));
        return rsautl_fd_sink(STDOUT_FILENO, output_name(path), &output->sink, err);
    }
    /* Opening a FIFO waits for its reader, and a signal must be able to end that. */
    if (target.st_mode != 0 && !S_ISREG(target.st_mode)) {
        return open_file(path, flags, output, err);
    }
    cli_signals_hold();
    const rsautl_status status = open_file(path, flags, output, err);
    cli_signals_release();
    return status;
}

rsautl_status cli_output_open_command(const char *command, size_t hold_back, cli_output *output,
                                      rsautl_error *err)
{
    *output = (cli_output){.is_command = true};
    cli_status_clear();
    cli_signals_hold();
    /* Messages name the option, since the command may hold a password. */
    const rsautl_status status =
        rsautl_command_output(command, "--to", hold_back, &output->file, err);
    if (status == RSAUTL_OK) {
        register_output(output);
    }
    cli_signals_release();
    return status;
}

rsautl_status cli_output_copy_access(const cli_output *output, const char *model, rsautl_error *err)
{
    return output->file != NULL && !cli_is_standard(model)
               ? rsautl_output_copy_access(output->file, model, err)
               : RSAUTL_OK;
}

void cli_output_watch(const cli_output *output, rsautl_source *input)
{
    if (output->is_command) {
        rsautl_output_watch(output->file, input);
    }
}

rsautl_status cli_output_commit(cli_output *output, rsautl_error *err)
{
    if (output->file != NULL) {
        return rsautl_output_commit(output->file, err);
    }
    RSAUTL_TRY(rsautl_sink_finish(output->sink, err));
    /* NFS reports a full disk only when a descriptor is closed, and exit would drop that. */
    const int copy = output->is_standard ? dup(STDOUT_FILENO) : -1;
    return copy < 0 || close(copy) == 0 ? RSAUTL_OK
                                        : RSAUTL_FAIL_ERRNO(err, output_name(NULL), "cannot write");
}

void cli_output_close(cli_output *output)
{
    if (output->file == NULL) {
        rsautl_sink_free(output->sink);
    } else {
        if (output->is_command && !rsautl_output_abandon(output->file)) {
            cli_warn("--to", "a process of the command could not be killed, as under sudo; its "
                             "input is held open until someone kills it");
        }
        cli_signals_hold();
        cli_cleanup_remove(&output->cleanup);
        rsautl_output_free(output->file);
        cli_signals_release();
    }
    *output = (cli_output){0};
}
