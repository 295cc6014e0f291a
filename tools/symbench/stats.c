#include "symbench/stats.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double square(double value)
{
    return value * value;
}

bench_stats bench_stats_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    bench_stats stats = {.runs = count,
                         .median = (values[(count - 1) / 2] + values[count / 2]) / 2};
    for (size_t i = 0; i < count; i++) {
        stats.mean += values[i];
    }
    stats.mean /= (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares += square(values[i] - stats.mean);
    }
    stats.sd = count > 1 ? sqrt(squares / (double)(count - 1)) : (double)NAN;
    stats.cv = 100 * stats.sd / stats.mean;
    return stats;
}

/* Student's t for 97.5%. Past the table, the series in 1/freedom is within 1%. */
static double critical_t(size_t freedom)
{
    static const double small[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306};
    return freedom <= sizeof small / sizeof *small ? small[freedom - 1]
                                                   : 1.96 + 2.6 / (double)freedom;
}

/* The smaller sample gives the degrees of freedom, which errs toward calling it noise. */
bool bench_stats_differ(const bench_stats *a, const bench_stats *b)
{
    const size_t runs = a->runs < b->runs ? a->runs : b->runs;
    const double error = sqrt(square(a->sd) / (double)a->runs + square(b->sd) / (double)b->runs);
    return runs > 1 && fabs(a->mean - b->mean) > critical_t(runs - 1) * error;
}

double bench_stats_explained(const bench_stats *all, const bench_stats *groups, size_t count)
{
    double between = 0;
    for (size_t i = 0; i < count; i++) {
        between += (double)groups[i].runs * square(groups[i].mean - all->mean);
    }
    return all->sd > 0 ? 100 * between / (square(all->sd) * (double)(all->runs - 1)) : 0;
}
