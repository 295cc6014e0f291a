/* What every job of rsarecrypt works with: the options, the keys, the threads and the input. */
#ifndef RSARECRYPT_SESSION_H
#define RSARECRYPT_SESSION_H

#include "common/decrypting.h"
#include "common/encrypting.h"
#include "common/progress.h"
#include "common/recovery.h"
#include "common/report.h"
#include "crypt/recrypt.h"

/* Start from {0}. */
typedef struct session {
    /* The command line sets these. */
    const char *input_path;
    const char *output_path;
    const char *consumer; /* of --to */
    const char *folder;
    cli_recovery recovery;
    const char *report_path;
    const char *names; /* the character set of a ZIP's names */
    bool list;
    bool force;
    bool rotate;
    bool dry_run;
    cli_operands operands; /* the files of --rotate */
    size_t threads;
    rsautl_backend backend;
    cli_decrypting decrypting;
    cli_encrypting encrypting;
    ru_recrypt job;

    char suffix[16];
    rsautl_pool *pool;
    rsautl_source *input;
    rsautl_source *plain;
    cli_progress progress;
} session;

/* Fills in the session's options, and refuses those that make no sense together. */
RSAUTL_MUST_CHECK rsautl_status parse_options(session *self, int argc, char **argv,
                                              rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status session_start_threads(session *self, rsautl_error *err);

/* Starts the threads, loads the keys and opens the input. */
RSAUTL_MUST_CHECK rsautl_status session_start(session *self, rsautl_error *err);

/* Opens `plain` on the input, and starts the progress bar. */
RSAUTL_MUST_CHECK rsautl_status session_decrypt(session *self, rsautl_error *err);

/* The facts for the report: of what was written, or with --list of what was read. */
cli_facts session_facts(const session *self);

/* Says under -v what was read and written. */
void session_summarize(const session *self);

/* Frees and wipes the session, at any stage. */
void session_clear(session *self);

#endif
