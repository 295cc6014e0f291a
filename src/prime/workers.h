/*
 * The threads of one search. Each phase runs one task on all of them at once, and the tasks share
 * out the work through an atomic counter, so no thread waits for another before a phase ends.
 */
#ifndef RU_PRIME_WORKERS_H
#define RU_PRIME_WORKERS_H

#include <stdatomic.h>

#include "modexp/modexp.h"
#include "rsautl/prime.h"

typedef struct ru_tally {
    _Atomic uint64_t count;
    _Atomic uint64_t nanoseconds;
} ru_tally;

typedef struct ru_workers {
    rsautl_pool *pool;
    const ru_backend *backend; /* for the base-2 tests */
    atomic_bool stopped;       /* set on a cancel or a failure; tasks poll it */
    ru_tally sieve;
    ru_tally test;
    ru_tally confirm;
    _Atomic uint64_t expected_tests;
} ru_workers;

/* Small numbers take less time than waking the threads does. */
static inline rsautl_pool *ru_pool_for_bits(rsautl_pool *pool, size_t bits)
{
    return bits >= 192 ? pool : NULL;
}

typedef rsautl_status (*ru_task)(ru_workers *workers, void *context, rsautl_error *err);

/* Runs `task` on every thread and waits for all. It fails if one did, or if `stopped` was set. */
RSAUTL_MUST_CHECK rsautl_status ru_workers_run(ru_workers *workers, ru_task task, void *context,
                                               rsautl_error *err);

/* Reports a cancelled search, as RSAUTL_ERR_TIMEOUT. */
RSAUTL_MUST_CHECK rsautl_status ru_workers_cancelled(rsautl_error *err);

/* Adds `count` and the time from *since until now, and moves *since to now. */
void ru_tally_add(ru_tally *tally, uint64_t count, uint64_t *since);

#endif
