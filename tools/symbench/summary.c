#include "symbench/summary.h"

#include <stdlib.h>

static bench_stats stats_of(const ru_buffer *samples)
{
    return bench_stats_of((void *)samples->data, samples->length / sizeof(double));
}

bench_stats bench_row_stats(const bench_job *job, size_t row)
{
    return stats_of(&job->rows[row].samples);
}

void bench_extras_add(bench_extras *total, const bench_extras *more)
{
    for (size_t i = 0; i < BENCH_EXTRAS_MAX; i++) {
        total->sums[i] += more->sums[i];
    }
    total->weight += more->weight;
}

/* The index of the row's line, which is added if it is new. */
static size_t line_for(bench_summary *summary, bench_unit unit, const bench_row *row)
{
    bench_line wanted = {.unit = unit};
    for (size_t column = 0; column < BENCH_LABELS_MAX; column++) {
        if ((summary->columns >> column & 1) != 0) {
            snprintf(wanted.labels.text[column], BENCH_LABEL_SIZE, "%s", row->labels.text[column]);
        }
    }
    for (size_t i = 0; i < summary->count; i++) {
        const bench_line *line = &summary->lines[i];
        if (line->unit == unit &&
            memcmp(&line->labels, &wanted.labels, sizeof wanted.labels) == 0) {
            return i;
        }
    }
    summary->lines[summary->count] = wanted;
    return summary->count++;
}

static rsautl_status pool_samples(bench_job *const jobs[], size_t job_count, bench_summary *summary,
                                  ru_buffer *pooled, rsautl_error *err)
{
    const bool told_apart = (summary->columns >> (BENCH_LABELS_MAX - 1) & 1) != 0;
    for (size_t i = 0; i < job_count; i++) {
        if (jobs[i]->is_unlisted || (jobs[i]->is_aside && !jobs[0]->is_aside && !told_apart)) {
            continue;
        }
        for (size_t r = 0; r < jobs[i]->row_count && bench_job_ran(jobs[i]); r++) {
            const bench_row *row = &jobs[i]->rows[r];
            const size_t line = line_for(summary, jobs[i]->unit, row);
            ru_buffer_put_span(&pooled[line], ru_buffer_span(&row->samples));
            bench_extras_add(&summary->lines[line].extras, &row->extras);
        }
    }
    for (size_t line = 0; line < summary->count; line++) {
        RU_TRY(ru_buffer_check(&pooled[line], err));
        summary->lines[line].stats = stats_of(&pooled[line]);
    }
    return RSAUTL_OK;
}

rsautl_status bench_summarize(bench_job *const jobs[], size_t job_count, bench_columns columns,
                              bench_summary *summary, rsautl_error *err)
{
    const size_t capacity = job_count * BENCH_ROWS_MAX + 1;
    *summary = (bench_summary){columns, calloc(capacity, sizeof(bench_line)), 0};
    ru_buffer *pooled = calloc(capacity, sizeof *pooled);
    const rsautl_status status = summary->lines != NULL && pooled != NULL
                                     ? pool_samples(jobs, job_count, summary, pooled, err)
                                     : RU_FAIL_MEMORY(err);
    for (size_t line = 0; line < summary->count; line++) {
        ru_buffer_free(&pooled[line]);
    }
    free(pooled);
    return status;
}

void bench_summary_filter(bench_summary *summary, double median_max, double cv_max)
{
    size_t kept = 0;
    for (size_t i = 0; i < summary->count; i++) {
        const bench_stats *stats = &summary->lines[i].stats;
        if (!(stats->median > median_max || stats->cv > cv_max)) {
            summary->lines[kept++] = summary->lines[i];
        }
    }
    summary->count = kept;
}

/* Rates come out below zero, and so before times. */
static double slowness(const bench_line *line)
{
    return line->unit == BENCH_SECONDS ? line->stats.median : -line->stats.median;
}

static int fastest_first(const void *left, const void *right)
{
    return (slowness(left) > slowness(right)) - (slowness(left) < slowness(right));
}

void bench_summary_sort(bench_summary *summary)
{
    qsort(summary->lines, summary->count, sizeof *summary->lines, fastest_first);
}
