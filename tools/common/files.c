#include "common/files.h"

#include <string.h>
#include <unistd.h>

#include "common/guard.h"
#include "common/program.h"

static bool is_standard(const char *path)
{
    return path == NULL || strcmp(path, "-") == 0;
}

static rsautl_status check_open(int fd, const char *name, rsautl_error *err)
{
    return cli_was_closed(fd) ? ru_about(name, RU_FAIL(err, RSAUTL_ERR_SYSTEM, "is closed"), err)
                              : RSAUTL_OK;
}

rsautl_status cli_keys_load(const char *const paths[], size_t count, rsautl_key_part part,
                            const rsautl_ui *ui, rsautl_keys **keys, rsautl_error *err)
{
    *keys = NULL;
    if (count > 0) {
        RU_TRY(rsautl_keys_new(part, keys, err));
    }
    for (size_t i = 0; i < count; i++) {
        const char *path = is_standard(paths[i]) ? "/dev/stdin" : paths[i];
        RU_TRY(ru_about(path, cli_guard_path(path, CLI_ROLE_KEY, err), err));
        RU_TRY(ru_about(path, rsautl_keys_add_file(*keys, path, ui, err), err));
    }
    return RSAUTL_OK;
}

const char *cli_input_name(const char *path)
{
    return is_standard(path) ? "standard input" : path;
}

rsautl_status cli_input_open(const char *path, rsautl_source **source, rsautl_error *err)
{
    const char *name = cli_input_name(path);
    if (!is_standard(path)) {
        RU_TRY(ru_about(name, cli_guard_path(path, CLI_ROLE_INPUT, err), err));
        return rsautl_file_source(path, source, err);
    }
    RU_TRY(check_open(STDIN_FILENO, name, err));
    RU_TRY(ru_about(name, cli_guard_fd(STDIN_FILENO, CLI_ROLE_INPUT, err), err));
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
    return is_standard(path) ? "standard output" : path;
}

/* Leaves *target all zeros if there is nothing yet. */
static rsautl_status check_target(const char *path, unsigned flags, struct stat *target,
                                  rsautl_error *err)
{
    if ((is_standard(path) ? fstat(STDOUT_FILENO, target) : stat(path, target)) != 0) {
        *target = (struct stat){0};
    }
    const rsautl_status status =
        (flags & CLI_OUTPUT_BINARY) != 0 && is_our_terminal(target)
            ? RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "use -o FILE or a pipe, or -a for text",
                           "binary data is not written to a terminal")
            : cli_guard_check(target, err);
    return ru_about(output_name(path), status, err);
}

rsautl_status cli_output_check(const char *path, unsigned flags, rsautl_error *err)
{
    struct stat target;
    return check_target(path, flags, &target, err);
}

static void remove_hidden_file(void *file)
{
    const char *path = rsautl_output_hidden_path(file);
    if (path != NULL) {
        unlink(path);
    }
}

static rsautl_status open_file(const char *path, unsigned flags, cli_output *output,
                               rsautl_error *err)
{
    RU_TRY(rsautl_output_open(path, flags & ~CLI_OUTPUT_BINARY, &output->file, err));
    output->sink = rsautl_output_sink(output->file);
    cli_litter_add(&output->litter, remove_hidden_file, output->file);
    return RSAUTL_OK;
}

rsautl_status cli_output_open(const char *path, unsigned flags, cli_output *output,
                              rsautl_error *err)
{
    *output = (cli_output){0};
    struct stat target;
    RU_TRY(check_target(path, flags, &target, err));
    output->is_terminal = is_our_terminal(&target);
    if (is_standard(path)) {
        RU_TRY(check_open(STDOUT_FILENO, output_name(path), err));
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

rsautl_status cli_output_commit(cli_output *output, rsautl_error *err)
{
    return output->file != NULL ? rsautl_output_commit(output->file, err)
                                : rsautl_sink_finish(output->sink, err);
}

void cli_output_close(cli_output *output)
{
    if (output->file == NULL) {
        rsautl_sink_free(output->sink);
    } else {
        cli_signals_hold();
        cli_litter_forget(&output->litter);
        rsautl_output_free(output->file);
        cli_signals_release();
    }
    *output = (cli_output){0};
}
