/*
 * Each thread fills its lanes with the next candidates that nobody has taken. The second number of
 * a pair rides in the same thread's next batch, so no batch runs half empty. A find stops new
 * candidates from being taken, while the earlier ones are still followed to their end.
 */
#include "prime/hunt.h"

#include <stdlib.h>

#include "base/clock.h"
#include "prime/batch.h"
#include "prime/number.h"

typedef struct chase {
    const ru_hunt *hunt;
    atomic_size_t next;
    atomic_size_t best;
} chase;

typedef struct lane {
    size_t index;
    bool second;
} lane;

typedef struct hunter {
    ru_crew *crew;
    chase *shared;
    ru_batch batch;
    lane *lanes;
    BN_CTX *scratch;
    BIGNUM *number;
} hunter;

static rsautl_status offer(hunter *self, lane candidate, rsautl_error *err)
{
    const ru_hunt *hunt = self->shared->hunt;
    ru_batch *batch = &self->batch;
    uint8_t *bytes = ru_batch_number(batch, batch->count);
    RU_TRY_BN(hunt->number(hunt->context, candidate.index, candidate.second, self->number,
                           self->scratch) &&
                  BN_bn2binpad(self->number, bytes, (int)batch->length) > 0,
              err);
    if (hunt->trial != NULL) {
        self->crew->sieve.count++;
    }
    if (hunt->trial == NULL || ru_trial_passes(hunt->trial, (ru_span){bytes, batch->length})) {
        self->lanes[batch->count++] = candidate;
    }
    return RSAUTL_OK;
}

static void report_find(chase *shared, size_t index)
{
    size_t best = shared->best;
    while (index < best && !atomic_compare_exchange_weak(&shared->best, &best, index)) {
    }
}

/* Acts on the verdicts of the last batch and makes the next. */
static rsautl_status refill(hunter *self, rsautl_error *err)
{
    chase *shared = self->shared;
    ru_batch *batch = &self->batch;
    const size_t tested = batch->count;
    batch->count = 0;
    for (size_t i = 0; i < tested; i++) {
        const lane done = self->lanes[i];
        if (!batch->passed[i] || done.index > shared->best) {
            continue;
        }
        if (shared->hunt->paired && !done.second) {
            RU_TRY(offer(self, (lane){done.index, true}, err));
        } else {
            report_find(shared, done.index);
        }
    }
    while (batch->count < batch->capacity && !self->crew->stopped) {
        const size_t index = shared->next++;
        if (index >= shared->best) {
            break;
        }
        RU_TRY(offer(self, (lane){index, false}, err));
    }
    return RSAUTL_OK;
}

static rsautl_status test_batches(hunter *self, rsautl_error *err)
{
    uint64_t since = ru_now();
    for (;;) {
        RU_TRY(refill(self, err));
        ru_tally_add(&self->crew->sieve, 0, &since);
        if (self->batch.count == 0 || self->crew->stopped) {
            return RSAUTL_OK;
        }
        RU_TRY(ru_batch_test(&self->batch, err));
        ru_tally_add(&self->crew->test, self->batch.count, &since);
    }
}

static rsautl_status run_hunter(ru_crew *crew, void *context, rsautl_error *err)
{
    hunter self = {.crew = crew, .shared = context};
    rsautl_status status =
        ru_batch_init(&self.batch, crew, ru_div_up(self.shared->hunt->bits, 8), err);
    if (status == RSAUTL_OK) {
        self.lanes = calloc(self.batch.capacity, sizeof *self.lanes);
        self.scratch = ru_scratch_new(&self.number, 1);
        status = self.lanes != NULL && self.scratch != NULL ? test_batches(&self, err)
                                                            : RU_FAIL_MEMORY(err);
    }
    BN_CTX_free(self.scratch);
    free(self.lanes);
    ru_batch_clear(&self.batch);
    return status;
}

rsautl_status ru_hunt_next(ru_crew *crew, const ru_hunt *hunt, size_t *index, rsautl_error *err)
{
    chase shared = {hunt, *index, hunt->count};
    RU_TRY(ru_crew_run(crew, run_hunter, &shared, err));
    *index = shared.best;
    return RSAUTL_OK;
}
