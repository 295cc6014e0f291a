/* Choosing among ways to make a backup, without being fooled by noise. */
#ifndef SYMBENCH_VERDICT_H
#define SYMBENCH_VERDICT_H

#include "symbench/stats.h"

/* Two times that differ by no more than this factor count as equal. */
#define BENCH_LEAD_MIN 1.05

typedef struct bench_candidate {
    double bytes;       /* of the backup */
    bench_stats finish; /* the seconds until its last byte has crossed the link */
} bench_candidate;

/*
 * Whether `fast` really finishes before `slow`. A lead of up to 5% never counts, since a sample is
 * no more exact than that. One of up to 20% counts only if Welch's test confirms it.
 */
bool bench_is_ahead(const bench_stats *fast, const bench_stats *slow);

/* The index of the candidate with the least median. There is at least one. */
size_t bench_fastest(const bench_candidate candidates[], size_t count);

/*
 * The index of the one to recommend, among candidates in order from the simplest. Of those that
 * the fastest is not ahead of, it is the first that comes within 2% of the smallest backup.
 */
size_t bench_verdict(const bench_candidate candidates[], size_t count);

#endif
