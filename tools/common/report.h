/* What a run has done: as JSON in the file of --report, and as the summary of -v. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <stdio.h>

#include "common/options.h"
#include "rsautl/format.h"
#include "rsautl/pool.h"

/* --report, for a `const char *`. The report itself goes by what cli_report_start finds. */
extern const cli_option cli_report_options[];

/*
 * Call this just before cli_parse, so that a faulty option is reported too. It finds --report and
 * refuses a file that cannot be written, that is encrypted, or that the command line names for
 * something else. From then on a fatal signal writes a report as well.
 */
RSAUTL_MUST_CHECK rsautl_status cli_report_start(const cli_syntax *syntax, int argc, char **argv,
                                                 rsautl_error *err);

/* {0} describes a run that got nowhere. */
typedef struct cli_facts {
    rsautl_summary summary;
    uint64_t plain_bytes;
    uint64_t encrypted_bytes;
    bool has_signer_fields; /* the run decrypts */
    /* Writes further members of the object, each after a comma. It may be NULL. */
    void (*write_more)(FILE *json, const void *context);
    const void *context;
} cli_facts;

/*
 * Writes the report, if one was asked for, on a run that ended with `status` and *err. It returns
 * that status, unless the run succeeded and the report could not be written.
 */
RSAUTL_MUST_CHECK rsautl_status cli_report_finish(const cli_facts *facts, rsautl_status status,
                                                  rsautl_error *err);

/* Under -v, prints the facts and the rate of work that took `seconds`. */
void cli_note_facts(const cli_facts *facts, const rsautl_pool *pool, double seconds);

/* Under -v, prints the recipients that the library has named. */
void cli_note_recipients(void);

#endif
