#include "prime/secret.h"

#include "base/buffer.h"
#include "base/ct.h"
#include "base/random.h"
#include "prime/batch.h"
#include "prime/trial.h"
#include "prime/workers.h"

/* With this many more bytes, a base is uniform modulo the candidate. */
#define BASE_EXTRA 8

typedef struct secret_search {
    const ru_range *range;
    const ru_trial *trial;
    size_t wanted;
    atomic_size_t claimed; /* primes that are stored, or are being confirmed */
    atomic_size_t stored;
    uint8_t *primes;
} secret_search;

typedef struct searcher {
    ru_workers *workers;
    secret_search *shared;
    ru_prime_batch batch;
    ru_rng *rng;
    ru_buffer random;
} searcher;

static rsautl_status draw(searcher *self, size_t length, rsautl_error *err)
{
    RU_TRY(ru_buffer_reserve(&self->random, length, err));
    RU_TRY(ru_rng_fill(self->rng, self->random.data, length, err));
    RU_CLASSIFY(self->random.data, length);
    return RSAUTL_OK;
}

/* 2^16 is -1 modulo 65537, so each pair of bytes is added to the negated sum so far. */
bool ru_suits_rsa_exponent(ru_span n)
{
    size_t residue = (size_t)ru_load_be(n.data, n.length % 2);
    for (size_t i = n.length % 2; i < n.length; i += 2) {
        const size_t pair = (size_t)ru_load_be(n.data + i, 2);
        residue = pair - residue + (RU_RSA_EXPONENT & ru_ct_less(pair, residue));
    }
    return !ru_ct_reveal(ru_ct_equal(residue, 1));
}

static bool is_needed(const searcher *self)
{
    return self->shared->claimed < self->shared->wanted && !self->workers->stopped;
}

static rsautl_status fill(searcher *self, rsautl_error *err)
{
    const ru_range *range = self->shared->range;
    ru_prime_batch *batch = &self->batch;
    for (batch->count = 0; batch->count < batch->capacity;) {
        RU_TRY(draw(self, range->length + RU_RANGE_EXTRA, err));
        ru_range_shape(range, self->random.data);
        const ru_span candidate = {self->random.data, range->length};
        if (ru_trial_passes(self->shared->trial, candidate) && ru_suits_rsa_exponent(candidate)) {
            memcpy(ru_prime_batch_number(batch, batch->count++), candidate.data, candidate.length);
        }
    }
    return RSAUTL_OK;
}

/*
 * FIPS 186-5, table B.1, asks for 5 rounds of Miller-Rabin at 1024 bits and 4 at 1536 and 2048 to
 * make an error as unlikely as a guess of the key.
 */
static rsautl_status confirm(searcher *self, const uint8_t *candidate, bool *prime,
                             rsautl_error *err)
{
    ru_prime_batch *batch = &self->batch;
    const size_t rounds = self->shared->range->bits >= 1536 ? 4 : 8;
    const size_t lanes = ru_min(batch->capacity, RU_MAX_LANES);
    const size_t base_length = batch->length + BASE_EXTRA;
    RU_TRY(ru_mod_set(batch->mod, 1, ru_shared(candidate, batch->length), err));
    *prime = true;
    for (size_t done = 0; *prime && done < rounds; done += lanes) {
        bool passed[RU_MAX_LANES];
        RU_TRY(draw(self, lanes * base_length, err));
        RU_TRY(ru_mod_miller_rabin(batch->mod, lanes, ru_each(self->random.data, base_length),
                                   passed, err));
        for (size_t i = 0; i < lanes; i++) {
            *prime = *prime && passed[i];
        }
    }
    return RSAUTL_OK;
}

static bool claim(secret_search *shared)
{
    size_t claimed = shared->claimed;
    while (claimed < shared->wanted &&
           !atomic_compare_exchange_weak(&shared->claimed, &claimed, claimed + 1)) {
    }
    return claimed < shared->wanted;
}

/*
 * All threads stop once enough candidates are claimed. If a claimed one turns out composite, its
 * thread gives the claim back and goes on by itself.
 */
static rsautl_status search(searcher *self, rsautl_error *err)
{
    secret_search *shared = self->shared;
    ru_prime_batch *batch = &self->batch;
    while (is_needed(self)) {
        RU_TRY(fill(self, err));
        RU_TRY(ru_prime_batch_test(batch, err));
        for (size_t i = 0; i < batch->count; i++) {
            if (!batch->passed[i] || !claim(shared)) {
                continue;
            }
            bool prime = false;
            RU_TRY(confirm(self, ru_prime_batch_number(batch, i), &prime, err));
            if (prime) {
                memcpy(shared->primes + shared->stored++ * batch->length,
                       ru_prime_batch_number(batch, i), batch->length);
            } else {
                shared->claimed--;
            }
        }
    }
    return RSAUTL_OK;
}

static rsautl_status run_searcher(ru_workers *workers, void *context, rsautl_error *err)
{
    searcher self = {.workers = workers, .shared = context};
    rsautl_status status =
        ru_prime_batch_init(&self.batch, workers, self.shared->range->length, err);
    if (status == RSAUTL_OK) {
        status = ru_rng_new(&self.rng, err);
    }
    if (status == RSAUTL_OK) {
        status = search(&self, err);
    }
    ru_buffer_free(&self.random);
    ru_rng_free(self.rng);
    ru_prime_batch_clear(&self.batch);
    return status;
}

rsautl_status ru_secret_primes(const ru_backend *backend, rsautl_pool *pool, const ru_range *range,
                               size_t count, uint8_t *primes, rsautl_error *err)
{
    ru_trial *trial = NULL;
    RU_TRY(ru_trial_new(ru_trial_bound(range->bits, backend), &trial, err));
    ru_workers workers = {.pool = pool, .backend = backend};
    secret_search shared = {.range = range, .trial = trial, .wanted = count};
    shared.primes = primes;
    const rsautl_status status = ru_workers_run(&workers, run_searcher, &shared, err);
    ru_trial_free(trial);
    return status;
}
