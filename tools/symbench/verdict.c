#include "symbench/verdict.h"

#include <math.h>

#define LEAD_BEYOND_DOUBT 1.20
#define SAME_SIZE 1.02

bool bench_is_ahead(const bench_stats *fast, const bench_stats *slow)
{
    const double lead = slow->median / fast->median;
    return lead > LEAD_BEYOND_DOUBT || (lead > BENCH_LEAD_MIN && bench_stats_differ(fast, slow));
}

size_t bench_fastest(const bench_candidate candidates[], size_t count)
{
    size_t fastest = 0;
    for (size_t i = 1; i < count; i++) {
        fastest = candidates[i].finish.median < candidates[fastest].finish.median ? i : fastest;
    }
    return fastest;
}

size_t bench_verdict(const bench_candidate candidates[], size_t count)
{
    const bench_stats *fastest = &candidates[bench_fastest(candidates, count)].finish;
    double smallest = HUGE_VAL;
    for (size_t i = 0; i < count; i++) {
        if (!bench_is_ahead(fastest, &candidates[i].finish)) {
            smallest = fmin(smallest, candidates[i].bytes);
        }
    }
    size_t choice = 0;
    while (bench_is_ahead(fastest, &candidates[choice].finish) ||
           candidates[choice].bytes > SAME_SIZE * smallest) {
        choice++;
    }
    return choice;
}
