/* What the parts of rsacheck share. */
#ifndef RSACHECK_RSACHECK_H
#define RSACHECK_RSACHECK_H

#include <stdio.h>

#include "common/recovery.h"
#include "rsautl/format.h"

typedef struct request {
    bool create;
    bool repair;
    bool info;
    bool force;
    unsigned percent;
    const char *recovery_path;
    const char *output_path;
    const char *report_path;
    size_t threads;
} request;

/* What became of one file. The report has these by name. */
typedef enum outcome {
    OUTCOME_FAILED, /* the error says why */
    OUTCOME_WHOLE,
    OUTCOME_UNPROTECTED, /* it has no recovery file, and its framing shows no damage */
    OUTCOME_DESCRIBED,
    OUTCOME_CREATED,
    OUTCOME_MENDED,
    OUTCOME_MENDABLE,
    OUTCOME_DAMAGED,
    OUTCOME_STALE
} outcome;

/* The report lists this many runs of damage for each file. */
#define RUNS_KEPT 1000

typedef struct examination {
    const char *path; /* NULL for standard input */
    const char *name;
    const char *recovery_path; /* NULL if it has none */
    outcome outcome;
    rsautl_format format; /* RSAUTL_FORMAT_AUTO where the framing has not shown it */
    rsautl_scrub_result found;
    rsautl_damage runs[RUNS_KEPT];
    uint64_t run_count;
} examination;

/* Unlike cli_input_open it does not guard a named file, since there may be very many. */
static inline rsautl_status open_examined(const examination *file, rsautl_source **source,
                                          rsautl_error *err)
{
    return file->path != NULL ? rsautl_file_source(file->path, source, err)
                              : cli_input_open(NULL, source, err);
}

/* Checks the file against its recovery file, and repairs it if that is asked for. */
RSAUTL_MUST_CHECK rsautl_status scrub_file(const request *asked, examination *file,
                                           rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status create_recovery_file(const request *asked, rsautl_pool *pool,
                                                     examination *file, rsautl_error *err);

typedef struct recovery_job {
    unsigned percent;
    rsautl_pool *pool;
    unsigned flags; /* of rsautl_output_open */
    bool checks_framing;
} recovery_job;

/* Writes the file's recovery file, with `data` for the file's content. */
RSAUTL_MUST_CHECK rsautl_status write_recovery_file(examination *file, rsautl_source *data,
                                                    const recovery_job *job, rsautl_error *err);

/* Checks what can be checked of a file that has no recovery file. */
RSAUTL_MUST_CHECK rsautl_status check_framing(examination *file, rsautl_error *err);

/* Finds the format and logs the recipients for the report, as far as the file shows them. */
void note_format(examination *file);

/* Prints the format, the mode and the recipients, and the state of the recovery file. */
RSAUTL_MUST_CHECK rsautl_status print_info(examination *file, rsautl_error *err);

/* Appends the file's object to the report's list. `err` is NULL if nothing failed. */
void report_file(FILE *json, const examination *file, const rsautl_error *err);

#endif
