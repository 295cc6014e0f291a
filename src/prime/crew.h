/*
 * The threads of one search. Each phase runs one task on all of them at once, and the tasks share
 * out the work through an atomic counter, so no thread waits for another before a phase ends.
 */
#ifndef RU_PRIME_CREW_H
#define RU_PRIME_CREW_H

#include <stdatomic.h>

#include "modexp/modexp.h"
#include "rsautl/prime.h"

typedef struct ru_tally {
    _Atomic uint64_t count;
    _Atomic uint64_t nanoseconds;
} ru_tally;

typedef struct ru_crew {
    rsautl_pool *pool;
    const ru_engine *engine; /* for the base-2 tests */
    atomic_bool stopped;     /* cancelled, or a task failed: tasks look at it between steps */
    ru_tally sieve;
    ru_tally test;
    ru_tally confirm;
    _Atomic uint64_t expected_tests;
} ru_crew;

/* Small numbers take less time than waking the threads does. */
static inline rsautl_pool *ru_pool_for_bits(rsautl_pool *pool, size_t bits)
{
    return bits >= 192 ? pool : NULL;
}

typedef rsautl_status (*ru_task)(ru_crew *crew, void *context, rsautl_error *err);

/* Returns when all threads have, with a task's failure or as ru_crew_cancelled. */
RSAUTL_MUST_CHECK rsautl_status ru_crew_run(ru_crew *crew, ru_task task, void *context,
                                            rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_crew_cancelled(rsautl_error *err);

/* Adds `count` and the time from *since until now, and moves *since to now. */
void ru_tally_add(ru_tally *tally, uint64_t count, uint64_t *since);

#endif
