/*
 * The ordered pipeline: claim a slot, fill it, submit it, and take the results in the same order.
 * One thread, the owner, makes all of these calls. A slot belongs to one thread at a time, and
 * their number is fixed, which bounds the memory. Without a pool the work runs inside submit.
 */
#ifndef RU_PAR_PIPELINE_H
#define RU_PAR_PIPELINE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "rsautl/pool.h"

typedef rsautl_status ru_step(const void *context, void *state, void *slot, rsautl_error *err);

typedef struct ru_stage {
    void *context; /* shared by all workers, so read-only to them */
    size_t slot_count;
    size_t slot_size;  /* slots start zeroed and keep their content between uses */
    size_t state_size; /* each worker's private state, zeroed: `work` sets it up on first use */
    /* A slot goes through `work`, beside other slots, and then `in_order`. Either may be NULL. */
    ru_step *work;
    ru_step *in_order; /* takes one slot at a time, in order, and has one state of its own */
    /* Free what a slot or state points to; either may still be all zeros. May be NULL. */
    void (*clear_slot)(void *slot);
    void (*clear_state)(void *state);
} ru_stage;

typedef struct ru_pipeline ru_pipeline;

/* A slot count that keeps every thread busy while the owner reads and writes. */
size_t ru_pipeline_depth(const rsautl_pool *pool);

RSAUTL_MUST_CHECK rsautl_status ru_pipeline_new(rsautl_pool *pool, const ru_stage *stage,
                                                ru_pipeline **pipeline, rsautl_error *err);

/*
 * The slot to fill, or NULL while all are in use. With nothing pending it is always the first, so
 * that a run of single jobs stays in the cache. Do not claim again before submitting what is
 * filled.
 */
void *ru_pipeline_claim(ru_pipeline *pipeline);

/* With `on_owner` the work runs on this thread, which suits a job that it would only wait for. */
void ru_pipeline_submit(ru_pipeline *pipeline, bool on_owner);

/* Slots that are submitted and not yet released. */
size_t ru_pipeline_pending(const ru_pipeline *pipeline);

/* Whether a slot is pending and take would not wait. */
bool ru_pipeline_ready(const ru_pipeline *pipeline);

/* Waits for the oldest pending slot and gives it, with the status of its work. */
RSAUTL_MUST_CHECK rsautl_status ru_pipeline_take(ru_pipeline *pipeline, void **slot,
                                                 rsautl_error *err);

/* Gives the slot that was taken back for another claim. */
void ru_pipeline_release(ru_pipeline *pipeline);

/* Skips work that has not started, waits for the rest, and wipes slots and states. */
void ru_pipeline_free(ru_pipeline *pipeline);

#endif
