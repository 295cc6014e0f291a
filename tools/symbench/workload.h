/* What the suites' trials are made of: data, its check, and work spread over a pool. */
#ifndef SYMBENCH_WORKLOAD_H
#define SYMBENCH_WORKLOAD_H

#include <stdatomic.h>

#include "symbench/bench.h"

/* The largest size that the core picks by itself. It exceeds most processors' caches. */
#define BENCH_PASS_SIZE (64 * RU_MIB)

/*
 * Gives the first `length` bytes of the bench's `plain`, where random ones follow any that the
 * suite has put there. The bench's `sealed` and `opened` are then empty, with room for
 * `sealed_room` and `length` bytes that is zeroed, so that no page fault is timed and no earlier
 * result can pass the check.
 */
RSAUTL_MUST_CHECK rsautl_status bench_prepare(bench *b, size_t length, size_t sealed_room,
                                              ru_span *plain, rsautl_error *err);

/* RSAUTL_ERR_DATA unless the two are equal. */
RSAUTL_MUST_CHECK rsautl_status bench_check_same(ru_span plain, ru_span opened, rsautl_error *err);

/* Items that the threads share out among themselves. */
typedef struct bench_items {
    size_t count;
    atomic_size_t next;
} bench_items;

static inline bool bench_claim(bench_items *items, size_t *index)
{
    *index = atomic_fetch_add(&items->next, 1);
    return *index < items->count;
}

typedef rsautl_status (*bench_worker)(const void *context, bench_items *items, rsautl_error *err);

/* Runs `worker` once for each thread of the pool, and waits. */
RSAUTL_MUST_CHECK rsautl_status bench_share_out(rsautl_pool *pool, size_t count,
                                                bench_worker worker, const void *context,
                                                rsautl_error *err);

#endif
