#include "common/recovery.h"

#include <stdio.h>

#include "common/guard.h"
#include "common/message.h"
#include "common/values.h"

const char *cli_recovery_beside(const char *file, cli_recovery_name *name)
{
    /* A path that has to be cut is too long to open, and so is what is left of it. */
    snprintf(name->path, sizeof name->path, "%.*s" RSAUTL_RECOVERY_SUFFIX, PATH_MAX, file);
    return name->path;
}

size_t cli_recovery_stem_length(const char *name)
{
    const size_t length = strlen(name);
    const size_t suffix = strlen(RSAUTL_RECOVERY_SUFFIX);
    return length > suffix && strcmp(name + length - suffix, RSAUTL_RECOVERY_SUFFIX) == 0
               ? length - suffix
               : 0;
}

bool cli_recovery_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ||
           (errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG);
}

rsautl_status cli_set_recovery_percent(void *field, const char *text, rsautl_error *err)
{
    uint64_t percent = RSAUTL_RECOVERY_PERCENT_DEFAULT;
    if (text != NULL) {
        char digits[32];
        const size_t length = strlen(text);
        const bool has_sign = length > 1 && length < sizeof digits && text[length - 1] == '%';
        snprintf(digits, sizeof digits, "%.*s", (int)length - 1, text);
        RSAUTL_TRY(cli_parse_number(has_sign ? digits : text, 1, RSAUTL_RECOVERY_PERCENT_MAX,
                                    &percent, err));
    }
    *(unsigned *)field = (unsigned)percent;
    return RSAUTL_OK;
}

const cli_option cli_recovery_options[] = {
    {0, "recovery", "[=PERCENT]", cli_set_recovery_percent, offsetof(cli_recovery, percent),
     "also write OUTPUT.rec, from which rsacheck mends\ndamage; 1 to 30% of the size (default: 5)"},
    {0, "recovery-file", "PATH", cli_set_text, offsetof(cli_recovery, path),
     "write that file here; needed without -o FILE"},
    {0}};

/* Whether the path names a regular file, or will. /dev/stdout does not, wherever it leads. */
static bool names_file(const char *path)
{
    struct stat status;
    return !cli_is_standard(path) && !cli_is_written_through(path) &&
           (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

static const char *as_path(const char *output_path)
{
    return cli_is_standard(output_path) ? "/dev/stdout" : output_path;
}

rsautl_status cli_recovery_plan(cli_recovery *recovery, const char *output_path, bool to_command,
                                rsautl_error *err)
{
    recovery->output_path = output_path;
    if (!cli_recovery_wanted(recovery)) {
        return RSAUTL_OK;
    }
    if (recovery->path == NULL && !names_file(output_path)) {
        return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE, "name it with --recovery-file PATH",
                                "the recovery file has no file of -o to stand beside");
    }
    if (recovery->path == NULL) {
        recovery->path = cli_recovery_beside(output_path, &recovery->beside);
    }
    const char *own = as_path(recovery->path);
    const char *other = as_path(output_path);
    if (!to_command && (strcmp(own, other) == 0 || cli_same_file(own, other))) {
        return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE, "give each a name of its own",
                                "the output and the recovery file are the same file");
    }
    return RSAUTL_OK;
}

rsautl_status cli_recovery_open(cli_recovery *recovery, rsautl_error *err)
{
    if (recovery->path == NULL) {
        return RSAUTL_OK;
    }
    RSAUTL_TRY(cli_output_open(recovery->path, CLI_OUTPUT_BINARY, &recovery->output, err));
    return cli_output_copy_access(&recovery->output, recovery->output_path, err);
}

rsautl_status cli_recovery_sink(cli_recovery *recovery, const cli_output *output,
                                rsautl_sink **sink, rsautl_error *err)
{
    if (recovery->path != NULL) {
        RSAUTL_TRY(rsautl_recovery_tee(recovery->percent, output->sink, recovery->output.sink,
                                       &recovery->tee, err));
    }
    *sink = recovery->tee != NULL ? recovery->tee : output->sink;
    return RSAUTL_OK;
}

static rsautl_status prepare(const cli_output *output, rsautl_error *err)
{
    return output->file != NULL ? rsautl_output_prepare(output->file, err) : RSAUTL_OK;
}

/*
 * Two files cannot get their names in one step. So both are on the disk first, when a full one can
 * still leave the old pair as it was, and signals wait until both have their names. The backup goes
 * first: a crash then leaves the new one with a stale recovery file, which is recognised as that,
 * and never the old one without its own.
 */
static rsautl_status commit_both(cli_recovery *recovery, cli_output *output, rsautl_error *err)
{
    RSAUTL_TRY(rsautl_sink_finish(recovery->tee, err));
    RSAUTL_TRY(prepare(&recovery->output, err));
    RSAUTL_TRY(prepare(output, err));
    /* A command or a pipe can take any time, and a signal must be able to end that. */
    const bool holds = names_file(recovery->output_path) && names_file(recovery->path);
    if (holds) {
        cli_signals_hold();
    }
    rsautl_status status = cli_output_commit(output, err);
    if (status == RSAUTL_OK) {
        status = cli_output_commit(&recovery->output, err);
        if (status != RSAUTL_OK) {
            rsautl_error_set(err, status, "make one with rsacheck --create --force",
                             "the output is in place, but its recovery file has failed: %s: %s",
                             err->subject, err->message);
        }
    }
    if (holds) {
        cli_signals_release();
    }
    return status;
}

static bool has_recovery_file(const char *file, cli_recovery_name *name)
{
    struct stat status;
    return names_file(file) && stat(cli_recovery_beside(file, name), &status) == 0;
}

rsautl_status cli_recovery_commit(cli_recovery *recovery, cli_output *output, rsautl_error *err)
{
    cli_recovery_name name;
    if (has_recovery_file(recovery->output_path, &name) &&
        (recovery->path == NULL || !cli_same_file(recovery->path, name.path))) {
        cli_warn(name.path, CLI_STALE_RECOVERY);
    }
    return recovery->tee != NULL ? commit_both(recovery, output, err)
                                 : cli_output_commit(output, err);
}

void cli_recovery_close(cli_recovery *recovery)
{
    rsautl_sink_free(recovery->tee);
    recovery->tee = NULL;
    cli_output_close(&recovery->output);
}

rsautl_status cli_input_open_mended(const char *path, const char *recovery_path,
                                    rsautl_recovery **pair, rsautl_source **source,
                                    rsautl_error *err)
{
    RSAUTL_TRY(cli_guard_path(recovery_path, CLI_ROLE_RECOVERY, err));
    RSAUTL_TRY(cli_input_guard(path, err));
    const rsautl_status status =
        rsautl_recovery_open(cli_is_standard(path) ? NULL : path, recovery_path, pair, err);
    /* What stands beside a backup is never needed to open it. */
    if (status == RSAUTL_ERR_DATA) {
        cli_warn(recovery_path, "%s, so nothing is mended", err->message);
        return cli_input_open(path, source, err);
    }
    RSAUTL_TRY(status);
    return rsautl_recovery_source(*pair, RSAUTL_MEND_WHAT_CAN_BE, &cli_warnings, source, err);
}

void cli_point_to_recovery(const char *path, rsautl_error *err)
{
    /* Damage to the start of a file looks like a wrong key. */
    const bool may_be_damage = err->status == RSAUTL_ERR_DATA || err->status == RSAUTL_ERR_KEY ||
                               strstr(err->message, strerror(EIO)) != NULL;
    cli_recovery_name name;
    if (!may_be_damage || !has_recovery_file(path, &name) || strcmp(err->subject, path) != 0) {
        return;
    }
    /* Mending takes the place of salvage, which loses data. Any other advice still stands. */
    char other[sizeof "; otherwise, " + sizeof err->hint] = "";
    if (err->hint[0] != '\0' && strstr(err->hint, "--salvage") == NULL) {
        snprintf(other, sizeof other, "; otherwise, %s", err->hint);
    }
    rsautl_error_hint(
        err, "if it is damaged, mend it from %s with rsacheck --repair or --recovery-file%s",
        name.path, other);
}
