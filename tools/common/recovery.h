/* Recovery files as the programs make and use them. */
#ifndef CLI_RECOVERY_H
#define CLI_RECOVERY_H

#include <limits.h>

#include "common/files.h"
#include "rsautl/recovery.h"

/* The warning about the recovery file of a file that is replaced without a new one. */
#define CLI_STALE_RECOVERY                                                                         \
    "becomes stale, since the file that it protects is replaced; remove it, or renew it with "     \
    "rsacheck --create --force"

typedef struct cli_recovery_name {
    char path[PATH_MAX + sizeof RSAUTL_RECOVERY_SUFFIX];
} cli_recovery_name;

/* Sets *name to FILE.rec and returns its path. */
const char *cli_recovery_beside(const char *file, cli_recovery_name *name);

/* The length of FILE in the name FILE.rec, or 0 for any other name. */
size_t cli_recovery_stem_length(const char *name);

/* Whether there is anything under this name, even if it cannot be opened. */
bool cli_recovery_exists(const char *path);

/* For --recovery[=PERCENT], and an `unsigned` that starts as 0. */
rsautl_status cli_set_recovery_percent(void *field, const char *text, rsautl_error *err);

/* The recovery file that is written beside an output. Start from {0}, and do not move it. */
typedef struct cli_recovery {
    unsigned percent;
    const char *path; /* after cli_recovery_plan, NULL only if none is wanted */
    cli_recovery_name beside;
    const char *output_path;
    cli_output output;
    rsautl_sink *tee;
} cli_recovery;

/* --recovery and --recovery-file, for a cli_recovery. */
extern const cli_option cli_recovery_options[];

static inline bool cli_recovery_wanted(const cli_recovery *recovery)
{
    return recovery->percent != 0 || recovery->path != NULL;
}

/* Settles the name. `output_path` is that of -o, if there is one. Call this in any case. */
RSAUTL_MUST_CHECK rsautl_status cli_recovery_plan(cli_recovery *recovery, const char *output_path,
                                                  bool to_command, rsautl_error *err);

/* Opens the recovery file, if one is wanted. That should come before a command of --to starts. */
RSAUTL_MUST_CHECK rsautl_status cli_recovery_open(cli_recovery *recovery, rsautl_error *err);

/* Sets *sink to the one that takes the output's data. */
RSAUTL_MUST_CHECK rsautl_status cli_recovery_sink(cli_recovery *recovery, const cli_output *output,
                                                  rsautl_sink **sink, rsautl_error *err);

/* Commits the output and the recovery file, and warns of a stale one beside the output. */
RSAUTL_MUST_CHECK rsautl_status cli_recovery_commit(cli_recovery *recovery, cli_output *output,
                                                    rsautl_error *err);

void cli_recovery_close(cli_recovery *recovery);

/*
 * As cli_input_open, but the input is mended from `recovery_path` as it is read. A recovery file
 * that is of no use gets a warning. Free *pair, which may stay NULL, after *source.
 */
RSAUTL_MUST_CHECK rsautl_status cli_input_open_mended(const char *path, const char *recovery_path,
                                                      rsautl_recovery **pair,
                                                      rsautl_source **source, rsautl_error *err);

/* After a failure to decrypt `path`: if damage may be the cause, the hint names FILE.rec. */
void cli_point_to_recovery(const char *path, rsautl_error *err);

#endif
