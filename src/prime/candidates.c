/*
 * Each thread fills its lanes with the next candidates that nobody has taken. The second number of
 * a pair rides in the same thread's next batch, so no batch runs half empty. A find stops new
 * candidates from being taken, while the earlier ones are still followed to their end.
 */
#include "prime/candidates.h"

#include <stdlib.h>

#include "base/clock.h"
#include "prime/batch.h"
#include "prime/number.h"

typedef struct scan {
    const ru_candidates *candidates;
    atomic_size_t next;
    atomic_size_t best;
} scan;

typedef struct lane {
    size_t index;
    bool second;
} lane;

typedef struct scanner {
    ru_workers *workers;
    scan *shared;
    ru_prime_batch batch;
    lane *lanes;
    BN_CTX *scratch;
    BIGNUM *number;
} scanner;

static rsautl_status add_to_batch(scanner *self, lane candidate, rsautl_error *err)
{
    const ru_candidates *candidates = self->shared->candidates;
    ru_prime_batch *batch = &self->batch;
    uint8_t *bytes = ru_prime_batch_number(batch, batch->count);
    RU_TRY_BN(candidates->number(candidates->context, candidate.index, candidate.second,
                                 self->number, self->scratch) &&
                  BN_bn2binpad(self->number, bytes, (int)batch->length) > 0,
              err);
    if (candidates->trial != NULL) {
        self->workers->sieve.count++;
    }
    if (candidates->trial == NULL ||
        ru_trial_passes(candidates->trial, (ru_span){bytes, batch->length})) {
        self->lanes[batch->count++] = candidate;
    }
    return RSAUTL_OK;
}

static void report_find(scan *shared, size_t index)
{
    size_t best = shared->best;
    while (index < best && !atomic_compare_exchange_weak(&shared->best, &best, index)) {
    }
}

/* Acts on the verdicts of the last batch and makes the next. */
static rsautl_status refill(scanner *self, rsautl_error *err)
{
    scan *shared = self->shared;
    ru_prime_batch *batch = &self->batch;
    const size_t tested = batch->count;
    batch->count = 0;
    for (size_t i = 0; i < tested; i++) {
        const lane done = self->lanes[i];
        if (!batch->passed[i] || done.index > shared->best) {
            continue;
        }
        if (shared->candidates->paired && !done.second) {
            RU_TRY(add_to_batch(self, (lane){done.index, true}, err));
        } else {
            report_find(shared, done.index);
        }
    }
    while (batch->count < batch->capacity && !self->workers->stopped) {
        const size_t index = shared->next++;
        if (index >= shared->best) {
            break;
        }
        RU_TRY(add_to_batch(self, (lane){index, false}, err));
    }
    return RSAUTL_OK;
}

static rsautl_status test_batches(scanner *self, rsautl_error *err)
{
    uint64_t since = ru_now();
    for (;;) {
        RU_TRY(refill(self, err));
        ru_tally_add(&self->workers->sieve, 0, &since);
        if (self->batch.count == 0 || self->workers->stopped) {
            return RSAUTL_OK;
        }
        RU_TRY(ru_prime_batch_test(&self->batch, err));
        ru_tally_add(&self->workers->test, self->batch.count, &since);
    }
}

static rsautl_status run_scanner(ru_workers *workers, void *context, rsautl_error *err)
{
    scanner self = {.workers = workers, .shared = context};
    rsautl_status status =
        ru_prime_batch_init(&self.batch, workers, ru_div_up(self.shared->candidates->bits, 8), err);
    if (status == RSAUTL_OK) {
        self.lanes = calloc(self.batch.capacity, sizeof *self.lanes);
        self.scratch = ru_scratch_new(&self.number, 1);
        status = self.lanes != NULL && self.scratch != NULL ? test_batches(&self, err)
                                                            : RU_FAIL_MEMORY(err);
    }
    BN_CTX_free(self.scratch);
    free(self.lanes);
    ru_prime_batch_clear(&self.batch);
    return status;
}

rsautl_status ru_first_probable_prime(ru_workers *workers, const ru_candidates *candidates,
                                      size_t *index, rsautl_error *err)
{
    scan shared = {candidates, *index, candidates->count};
    RU_TRY(ru_workers_run(workers, run_scanner, &shared, err));
    *index = shared.best;
    return RSAUTL_OK;
}
