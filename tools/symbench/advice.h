/* The recommendation: which level to use, why, and the commands to paste. */
#ifndef SYMBENCH_ADVICE_H
#define SYMBENCH_ADVICE_H

#include "symbench/levels.h"

/* Chooses among the bench's level jobs, and notes the reasons. It fails if none of them ran. */
RSAUTL_MUST_CHECK rsautl_status bench_advise_level(bench *b, bench_level_job **choice,
                                                   rsautl_error *err);

/* Notes the commands for the backup and the restore. They name `cipher`, unless it is NULL. */
void bench_advise_commands(bench *b, const bench_level_job *choice, const char *cipher);

#endif
