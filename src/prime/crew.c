#include "prime/crew.h"

#include <stdlib.h>

#include "base/clock.h"
#include "par/pool.h"

typedef struct member {
    ru_job job;
    ru_crew *crew;
    ru_task task;
    void *context;
    rsautl_status status;
    rsautl_error error;
} member;

static void run_member(ru_job *job, size_t worker)
{
    (void)worker;
    member *self = (member *)job;
    self->status = self->task(self->crew, self->context, &self->error);
    if (self->status != RSAUTL_OK) {
        self->crew->stopped = true;
    }
}

rsautl_status ru_crew_run(ru_crew *crew, ru_task task, void *context, rsautl_error *err)
{
    const size_t count = rsautl_pool_threads(crew->pool);
    member *members = calloc(count, sizeof *members);
    if (members == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    for (size_t i = 0; i < count; i++) {
        members[i].job.run = run_member;
        members[i].crew = crew;
        members[i].task = task;
        members[i].context = context;
        ru_pool_submit(crew->pool, &members[i].job);
    }
    rsautl_status status = RSAUTL_OK;
    for (size_t i = 0; i < count; i++) {
        ru_pool_wait(crew->pool, &members[i].job);
        /* The cause of a failure counts, not the tasks that it stopped. */
        if (members[i].status != RSAUTL_OK && members[i].status != RSAUTL_ERR_TIMEOUT) {
            status = members[i].status;
            *err = members[i].error;
        }
    }
    free(members);
    return status == RSAUTL_OK && crew->stopped ? ru_crew_cancelled(err) : status;
}

rsautl_status ru_crew_cancelled(rsautl_error *err)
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
