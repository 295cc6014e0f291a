/* Jobs on the pool. It knows nothing of their order or their work. */
#ifndef RU_PAR_POOL_H
#define RU_PAR_POOL_H

#include <stdbool.h>

#include "base/error.h"
#include "rsautl/pool.h"

/* Embed it in the job's own data, which must stay in place until the job is done. */
typedef struct ru_job {
    /* `worker` is below rsautl_pool_threads. A job never waits for a later job. */
    void (*run)(struct ru_job *job, size_t worker);
    /* The pool's own. */
    struct ru_job *next;
    struct ru_job *successor;
    size_t blockers;
    bool awaited;
    _Atomic bool done;
} ru_job;

/* Jobs start in the order of submission. Without a pool the job runs at once, as worker 0. */
void ru_pool_submit(rsautl_pool *pool, ru_job *job);

/*
 * The same, but the job waits for the `earlier` ones. It then goes to the front of the queue, since
 * a delay in a chain of jobs delays all of the rest. A job can be an earlier one only once.
 */
void ru_pool_submit_after(rsautl_pool *pool, ru_job *job, ru_job *const *earlier, size_t count);

bool ru_job_done(const ru_job *job);

void ru_pool_wait(rsautl_pool *pool, ru_job *job);

#endif
