/* A backup at several levels of compression, which bare symbench and symbench backup both time. */
#ifndef SYMBENCH_LEVELS_H
#define SYMBENCH_LEVELS_H

#include "symbench/message.h"
#include "symbench/narrow.h"
#include "symbench/report.h"

/* What is to be backed up, and where to. */
typedef struct bench_backup {
    const char *path; /* of the user's folder or file; NULL for the made-up dump */
    bool is_file;
    uint64_t bytes; /* of all of it, where the bench's `plain` has only a sample */
    uint64_t link;  /* bytes a second */
    bench_keys keys;
    double least_seconds; /* of the trials so far, for each byte and with the link */
} bench_backup;

#define BENCH_BACKUP_INIT                                                                          \
    {                                                                                              \
        .bytes = UINT64_C(10) << 30, .link = 100 * RU_MIB                                          \
    }

/* Its rows are the backup and the restore. */
typedef struct bench_level_job {
    bench_job base;
    bench_backup *backup;
    bench_recipe recipe;
    double ratio; /* the size of the backup, divided by that of the data */
} bench_level_job;

/* For bench_backup's `link`. */
rsautl_status bench_set_link(void *field, const char *text, rsautl_error *err);
#define BENCH_LINK_HELP "the bytes a second that the network or the disk\ntakes (default: 100M)"

/* A size for the sample that gives each thread this many of zstd's frames, within limits. */
size_t bench_sample_size(const bench *b, size_t frames);

/*
 * Adds a job without compression and one for each level, on all of the bench's `plain`. Each is
 * a copy of `model`, in which the caller has set `backup`, the cipher and the mode.
 */
RSAUTL_MUST_CHECK rsautl_status bench_plan_levels(bench *b, const bench_level_job *model,
                                                  const bench_numbers *zstd,
                                                  const bench_numbers *zlib, rsautl_error *err);

/* NULL for a job of another kind, and for one that could not run. */
bench_level_job *bench_as_level(bench_job *job);

/* Such as "--zstd=9" or "-z 1", and empty for no compression. */
bench_text bench_level_option(const bench_recipe *recipe);

/* The seconds that the link alone takes for the job's backup. */
double bench_sending_seconds(const bench_level_job *job);

/*
 * The seconds for the whole backup or restore, by `row`. The work and the sending overlap, so each
 * run counts as the slower of the two. A faster cipher would save `saved` seconds of the work.
 */
bench_stats bench_finish(const bench_level_job *job, size_t row, double saved);

#endif
