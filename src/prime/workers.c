#include "prime/workers.h"

#include <stdlib.h>

#include "base/clock.h"
#include "par/pool.h"

typedef struct task_job {
    ru_job job;
    ru_workers *workers;
    ru_task task;
    void *context;
    rsautl_status status;
    rsautl_error error;
} task_job;

static void run_job(ru_job *job, size_t worker)
{
    (void)worker;
    task_job *self = (task_job *)job;
    self->status = self->task(self->workers, self->context, &self->error);
    if (self->status != RSAUTL_OK) {
        self->workers->stopped = true;
    }
}

rsautl_status ru_workers_run(ru_workers *workers, ru_task task, void *context, rsautl_error *err)
{
    const size_t count = rsautl_pool_threads(workers->pool);
    task_job *jobs = calloc(count, sizeof *jobs);
    if (jobs == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    for (size_t i = 0; i < count; i++) {
        jobs[i].job.run = run_job;
        jobs[i].workers = workers;
        jobs[i].task = task;
        jobs[i].context = context;
        ru_pool_submit(workers->pool, &jobs[i].job);
    }
    rsautl_status status = RSAUTL_OK;
    for (size_t i = 0; i < count; i++) {
        ru_pool_wait(workers->pool, &jobs[i].job);
        /* Tasks that another one's failure has stopped report a timeout, which is not the cause. */
        if (jobs[i].status != RSAUTL_OK && jobs[i].status != RSAUTL_ERR_TIMEOUT) {
            status = jobs[i].status;
            *err = jobs[i].error;
        }
    }
    free(jobs);
    return status == RSAUTL_OK && workers->stopped ? ru_workers_cancelled(err) : status;
}

rsautl_status ru_workers_cancelled(rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_TIMEOUT, "the search was cancelled");
}

void ru_tally_add(ru_tally *tally, uint64_t count, uint64_t *since)
{
    const uint64_t now = ru_now();
    tally->count += count;
    tally->nanoseconds += now - *since;
    *since = now;
}
