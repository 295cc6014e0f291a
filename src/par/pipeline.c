#include "par/pipeline.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "par/pool.h"

typedef struct entry {
    ru_job jobs[2]; /* for `work` and for `in_order` */
    ru_pipeline *pipeline;
    void *slot;
    bool on_owner;
    rsautl_status status;
    rsautl_error error;
} entry;

struct ru_pipeline {
    ru_stage stage;
    rsautl_pool *pool;
    size_t state_count; /* one for each worker, then the owner's, and last that of `in_order` */
    uint8_t *states;
    uint8_t *slots;
    size_t oldest; /* the entries are a ring */
    size_t pending;
    atomic_bool abandoned;
    entry entries[];
};

/* Whole cache lines, so that no two threads write to one. */
static size_t padded(size_t size)
{
    return ru_div_up(ru_max(size, 1), RU_ALIGNMENT) * RU_ALIGNMENT;
}

static void run_step(entry *self, ru_step *step, size_t index)
{
    const ru_pipeline *pipeline = self->pipeline;
    if (!pipeline->abandoned && self->status == RSAUTL_OK) {
        void *state = pipeline->states + index * padded(pipeline->stage.state_size);
        self->status = step(pipeline->stage.context, state, self->slot, &self->error);
    }
}

static void run_work(ru_job *job, size_t worker)
{
    entry *self = (entry *)job;
    const ru_pipeline *pipeline = self->pipeline;
    run_step(self, pipeline->stage.work, self->on_owner ? pipeline->state_count - 2 : worker);
}

static void run_in_order(ru_job *job, size_t worker)
{
    (void)worker;
    entry *self = (entry *)(job - 1);
    run_step(self, self->pipeline->stage.in_order, self->pipeline->state_count - 1);
}

static size_t last_step(const ru_pipeline *pipeline)
{
    return pipeline->stage.in_order != NULL ? 1 : 0;
}

size_t ru_pipeline_depth(const rsautl_pool *pool)
{
    return pool != NULL ? 2 * rsautl_pool_threads(pool) + 2 : 1;
}

rsautl_status ru_pipeline_new(rsautl_pool *pool, const ru_stage *stage, ru_pipeline **pipeline,
                              rsautl_error *err)
{
    const size_t state_count = rsautl_pool_threads(pool) + 2;
    const size_t states_size = state_count * padded(stage->state_size);
    /*
     * One block, aligned by hand: glibc's posix_memalign leaves fragments that it cannot use again,
     * and an archive takes a pipeline for each of its members.
     */
    const size_t size = sizeof(ru_pipeline) + stage->slot_count * sizeof(entry) + RU_ALIGNMENT +
                        states_size + stage->slot_count * padded(stage->slot_size);
    ru_pipeline *made = calloc(1, size);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->stage = *stage;
    made->pool = pool;
    made->state_count = state_count;
    uint8_t *rest = (uint8_t *)&made->entries[stage->slot_count];
    made->states = rest + -(uintptr_t)rest % RU_ALIGNMENT;
    made->slots = made->states + states_size;
    for (size_t i = 0; i < stage->slot_count; i++) {
        made->entries[i].jobs[0].run = run_work;
        made->entries[i].jobs[1].run = run_in_order;
        made->entries[i].pipeline = made;
        made->entries[i].slot = made->slots + i * padded(stage->slot_size);
    }
    *pipeline = made;
    return RSAUTL_OK;
}

static entry *entry_after(ru_pipeline *pipeline, size_t count)
{
    return &pipeline->entries[(pipeline->oldest + count) % pipeline->stage.slot_count];
}

void *ru_pipeline_claim(ru_pipeline *pipeline)
{
    pipeline->oldest = pipeline->pending > 0 ? pipeline->oldest : 0;
    return pipeline->pending < pipeline->stage.slot_count
               ? entry_after(pipeline, pipeline->pending)->slot
               : NULL;
}

void ru_pipeline_submit(ru_pipeline *pipeline, bool on_owner)
{
    const ru_stage *stage = &pipeline->stage;
    ru_job *earlier[2];
    size_t count = 0;
    if (stage->in_order != NULL && pipeline->pending > 0) {
        earlier[count++] = &entry_after(pipeline, pipeline->pending - 1)->jobs[1];
    }
    entry *claimed = entry_after(pipeline, pipeline->pending++);
    claimed->status = RSAUTL_OK;
    claimed->on_owner = on_owner && count == 0;
    rsautl_pool *pool = claimed->on_owner ? NULL : pipeline->pool;
    if (stage->work != NULL) {
        ru_pool_submit(pool, &claimed->jobs[0]);
        earlier[count++] = &claimed->jobs[0];
    }
    if (stage->in_order != NULL) {
        ru_pool_submit_after(pool, &claimed->jobs[1], earlier, count);
    }
}

size_t ru_pipeline_pending(const ru_pipeline *pipeline)
{
    return pipeline->pending;
}

bool ru_pipeline_ready(const ru_pipeline *pipeline)
{
    const entry *oldest = &pipeline->entries[pipeline->oldest];
    return pipeline->pending > 0 && ru_job_done(&oldest->jobs[last_step(pipeline)]);
}

rsautl_status ru_pipeline_take(ru_pipeline *pipeline, void **slot, rsautl_error *err)
{
    entry *oldest = entry_after(pipeline, 0);
    ru_pool_wait(pipeline->pool, &oldest->jobs[last_step(pipeline)]);
    *slot = oldest->slot;
    if (oldest->status != RSAUTL_OK) {
        *err = oldest->error;
    }
    return oldest->status;
}

void ru_pipeline_release(ru_pipeline *pipeline)
{
    pipeline->oldest = (pipeline->oldest + 1) % pipeline->stage.slot_count;
    pipeline->pending--;
}

static void clear_array(uint8_t *array, size_t count, size_t size, void (*clear)(void *))
{
    for (size_t i = 0; clear != NULL && i < count; i++) {
        clear(array + i * padded(size));
    }
    ru_wipe(array, count * padded(size));
}

void ru_pipeline_free(ru_pipeline *pipeline)
{
    if (pipeline == NULL) {
        return;
    }
    pipeline->abandoned = true;
    for (size_t i = 0; i < pipeline->pending; i++) {
        ru_pool_wait(pipeline->pool, &entry_after(pipeline, i)->jobs[last_step(pipeline)]);
    }
    const ru_stage *stage = &pipeline->stage;
    clear_array(pipeline->slots, stage->slot_count, stage->slot_size, stage->clear_slot);
    clear_array(pipeline->states, pipeline->state_count, stage->state_size, stage->clear_state);
    free(pipeline);
}
