/* The samples boiled down to one line for each case, or for each group of cases. */
#ifndef SYMBENCH_SUMMARY_H
#define SYMBENCH_SUMMARY_H

#include "symbench/bench.h"
#include "symbench/stats.h"

typedef struct bench_line {
    bench_labels labels;
    bench_unit unit;
    bench_extras extras;
    bench_stats stats;
} bench_line;

/* A set of naming columns, as bits. */
typedef unsigned bench_columns;
#define BENCH_ALL_COLUMNS ((1U << BENCH_LABELS_MAX) - 1)

struct bench_summary {
    bench_columns columns; /* the labels of the others are empty */
    bench_line *lines;
    size_t count;
};

/* Pools the samples of rows that agree in their unit and in `columns`. Free `lines` afterwards. */
RSAUTL_MUST_CHECK rsautl_status bench_summarize(bench_job *const jobs[], size_t job_count,
                                                bench_columns columns, bench_summary *summary,
                                                rsautl_error *err);

/* Drops the lines above either limit. */
void bench_summary_filter(bench_summary *summary, double median_max, double cv_max);

/* Puts the fastest first. */
void bench_summary_sort(bench_summary *summary);

/* For a job that ran. */
bench_stats bench_row_stats(const bench_job *job, size_t row);

void bench_extras_add(bench_extras *total, const bench_extras *more);

#endif
