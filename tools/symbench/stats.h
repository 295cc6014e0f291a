/* Statistics of samples. */
#ifndef SYMBENCH_STATS_H
#define SYMBENCH_STATS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct bench_stats {
    size_t runs;
    double median;
    double mean;
    double sd; /* the sample deviation, which is NaN for one run */
    double cv; /* sd in percent of the mean */
} bench_stats;

/* Sorts the values, of which there is at least one. */
bench_stats bench_stats_of(double *values, size_t count);

/* Whether Welch's test tells the means apart at the 5% level. Never for a single run. */
bool bench_stats_differ(const bench_stats *a, const bench_stats *b);

/* The share of the variance of `all`, in percent, that lies between the groups it is made of. */
double bench_stats_explained(const bench_stats *all, const bench_stats *groups, size_t count);

#endif
