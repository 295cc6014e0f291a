/*
 * What a suite and the measuring core share. A suite plans jobs. The core runs each job once per
 * round, and each such trial adds one sample to each of the job's rows.
 */
#ifndef SYMBENCH_BENCH_H
#define SYMBENCH_BENCH_H

#include <stdio.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "common/options.h"
#include "rsautl/pool.h"

#define BENCH_LABELS_MAX 6
#define BENCH_LABEL_SIZE 20
#define BENCH_EXTRAS_MAX 4
#define BENCH_ROWS_MAX 4
#define BENCH_NOTES_MAX 32

typedef enum bench_unit {
    BENCH_MB_PER_SECOND,
    BENCH_SECONDS,
    BENCH_UNIT_COUNT
} bench_unit;

/* A case's value in each of the suite's naming columns. One that does not apply is empty. */
typedef struct bench_labels {
    char text[BENCH_LABELS_MAX][BENCH_LABEL_SIZE];
} bench_labels;

/* Figures beside the timing. Each is its sum divided by the weight, or absent while that is 0. */
typedef struct bench_extras {
    double sums[BENCH_EXTRAS_MAX];
    double weight;
} bench_extras;

typedef struct bench_row {
    bench_labels labels;
    ru_buffer samples; /* doubles, in the job's unit */
    bench_extras extras;
} bench_row;

typedef struct bench_trial {
    uint64_t size; /* the job's, or less in the warm-up; a job that rounds it says so here */
    uint64_t started;
    uint64_t nanoseconds[BENCH_ROWS_MAX];
    bench_extras extras; /* for the first row */
    /* The job sets this if further runs would tell nothing new. Only --runs then makes more. */
    bool is_conclusive;
} bench_trial;

typedef struct bench bench;
typedef struct bench_job bench_job;
typedef struct bench_summary bench_summary;

/* The first member of a suite's own structure. */
struct bench_job {
    /* Times its work with bench_start and bench_stop, and then checks the result. */
    rsautl_status (*run)(bench *b, bench_job *job, bench_trial *trial, rsautl_error *err);
    bench_unit unit;
    bool is_aside;      /* not in --raw; beside other jobs, in --by only with the last label */
    bool is_unlisted;   /* it only serves the notes, and is in no table, plot or file */
    uint64_t size;      /* of a trial; 0 for --size, or else what fills the suite's trial time */
    uint64_t warm_size; /* of the warm-up's first trial */
    size_t threads;     /* of `pool`; 0 for -j */
    /* For each row the labels that follow the job's, then NULL. Without any there is one row. */
    const char *const *variants;
    const bench_job *twin; /* an earlier job that takes as long, whose warm-up serves both */

    /* The core's. */
    rsautl_pool *pool;
    bench_row rows[BENCH_ROWS_MAX];
    size_t row_count;
    double expected;      /* seconds for a trial, with its check */
    bool is_settled;      /* its warm-up was conclusive, and counts as its only run */
    rsautl_error failure; /* why the job cannot run */
};

typedef struct bench_suite {
    const char *title; /* of its table and plot */
    const char *usage;
    const char *examples;
    const cli_option *options;
    void *options_target;
    const char **operand; /* where to store the one word that may follow the suite, or NULL */

    const char *labels[BENCH_LABELS_MAX + 1];
    const char *extras[BENCH_EXTRAS_MAX + 1];
    size_t raw_labels; /* if not 0, --raw has just the duration and this many labels */

    size_t runs;         /* without --runs; fewer, down to 3, where they would outlast the budget */
    double budget;       /* seconds, or 0 for none */
    uint64_t trial_time; /* nanoseconds */
    uint64_t size_max;   /* of --size; 0 for a suite that has no such option */
    double growth;       /* time grows as this power of a job's size */

    rsautl_status (*plan)(bench *b, rsautl_error *err);
    /* Adds notes and extras once all is measured, and may reorder the jobs. May be NULL. */
    rsautl_status (*conclude)(bench *b, rsautl_error *err);
    /* Draws the plot. NULL gives a bar chart. */
    void (*draw)(const bench *b, const bench_summary *summary, FILE *out);
    /* Frees what `plan` made, also after a failure. May be NULL. */
    void (*clear)(void);
} bench_suite;

struct bench {
    const bench_suite *suite;
    uint64_t size;  /* --size, or 0 */
    size_t runs;    /* --runs, or 0 */
    size_t threads; /* -j, or one for each CPU */
    FILE *raw;      /* --raw, or NULL */
    const char *raw_name;

    bench_job **jobs;
    size_t job_count;
    rsautl_pool *pools[RSAUTL_THREADS_MAX + 1]; /* by their number of threads */
    ru_buffer plain;                            /* see workload.h */
    ru_buffer sealed;
    ru_buffer opened;
    char *notes[BENCH_NOTES_MAX];
    size_t note_count;
    size_t lead_count; /* this many of the notes stand above the table */
};

extern const char *const bench_directions[]; /* as variants: encrypt, then decrypt */

const char *bench_unit_name(bench_unit unit);

/* Adds a copy of the `size` bytes at `job`. The format gives its labels, with commas between. */
RSAUTL_MUST_CHECK RU_PRINTF(5) rsautl_status bench_add(bench *b, const bench_job *job, size_t size,
                                                       rsautl_error *err, const char *format, ...);

/* Adds a line to print under the table. It may hold users' bytes. */
RU_PRINTF(2) void bench_note(bench *b, const char *format, ...);

/* Formats onto the end of a string in a buffer of `size` bytes, as far as it fits. */
RU_PRINTF(3) void bench_append(char *text, size_t size, const char *format, ...);

/* Puts the jobs in the order of their ranks, with the least first. */
void bench_rank_jobs(bench *b, double (*rank)(const bench_job *job));

/* The number of names before the NULL. */
size_t bench_count_names(const char *const names[]);

void bench_clear(bench *b);

/* Warms up, and then runs the rounds. A job that fails its warm-up is left out with its reason. */
RSAUTL_MUST_CHECK rsautl_status bench_measure(bench *b, rsautl_error *err);

static inline void bench_start(bench_trial *trial)
{
    trial->started = ru_now();
}

/* Adds the time since bench_start to a row's. */
static inline void bench_stop(bench_trial *trial, size_t row)
{
    trial->nanoseconds[row] += ru_now() - trial->started;
}

static inline bool bench_job_ran(const bench_job *job)
{
    return job->failure.status == RSAUTL_OK;
}

#endif
