/*
 * With p = 24t - 1, a prime r divides p when t = 1/24 modulo r, and q = 12t - 1 when t = 2/24. So
 * each r costs one residue of the first t, and for most r that is all: they are far larger than
 * the interval. The threads take the primes in parts and mark one shared map.
 */
#include "prime/sieve.h"

#include <stdlib.h>

#include "base/clock.h"
#include "prime/number.h"
#include "prime/residue.h"
#include "prime/small.h"

#define PRIMES_PER_WORD (sizeof(ru_word) / sizeof(uint32_t))
#define PRIMES_PER_BUNDLE (RU_DIVISORS * PRIMES_PER_WORD)

typedef struct sieve {
    ru_words first; /* t for k = 0 */
    ru_prime_parts parts;
    atomic_size_t next_part;
    atomic_uchar *struck;
    uint32_t length;
} sieve;

static inline void strike(const sieve *self, uint64_t prime, ru_word minus_first)
{
    atomic_uchar *const struck = self->struck;
    const uint32_t length = self->length;
    /* Every prime from 5 on is its own inverse modulo 24. */
    const uint64_t inverse = (prime * (RU_SIEVE_STEP - prime % RU_SIEVE_STEP) + 1) / RU_SIEVE_STEP;
    uint64_t root = minus_first % (ru_word)prime;
    for (int roots = 0; roots < 2; roots++) {
        root += inverse;
        root -= root >= prime ? prime : 0;
        for (uint64_t k = root; k < length; k += prime) {
            atomic_store_explicit(&struck[k], 1, memory_order_relaxed);
        }
    }
}

static void strike_bundle(const sieve *self, const uint32_t *primes, size_t count)
{
    ru_divisors divisors;
    for (size_t k = 0; k < RU_DIVISORS; k++) {
        ru_word product = 1;
        for (size_t i = k * PRIMES_PER_WORD; i < (k + 1) * PRIMES_PER_WORD; i++) {
            product *= i < count ? primes[i] : 1;
        }
        divisors.value[k] = product;
        divisors.inverse[k] = ru_word_inverse(product);
    }
    ru_word residues[RU_DIVISORS];
    ru_negated_residues(&self->first, &divisors, residues);
    for (size_t i = 0; i < count; i++) {
        strike(self, primes[i], residues[i / PRIMES_PER_WORD]);
    }
}

static rsautl_status strike_parts(ru_workers *workers, void *context, rsautl_error *err)
{
    sieve *self = context;
    ru_prime_part *part = malloc(sizeof *part);
    if (part == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    uint64_t since = ru_now();
    for (size_t index = self->next_part++; index < self->parts.count && !workers->stopped;
         index = self->next_part++) {
        ru_prime_parts_get(&self->parts, index, part);
        for (size_t i = 0; i < part->count; i += PRIMES_PER_BUNDLE) {
            strike_bundle(self, part->primes + i, ru_min(part->count - i, PRIMES_PER_BUNDLE));
        }
        if (part->count > 0) {
            ru_tally_add(&workers->sieve, 0, &since);
        }
    }
    free(part);
    return RSAUTL_OK;
}

static rsautl_status load_first(ru_words *first, const BIGNUM *start, rsautl_error *err)
{
    rsautl_number bytes;
    BIGNUM *t = BN_dup(start);
    const bool made = t != NULL && BN_add_word(t, 1) && BN_div_word(t, RU_SIEVE_STEP) == 0 &&
                      ru_number_from_bn(&bytes, t);
    BN_free(t);
    RU_TRY_BN(made, err);
    ru_words_load(first, (ru_span){bytes.bytes, bytes.length});
    return RSAUTL_OK;
}

static bool survives(const sieve *self, uint32_t k)
{
    return atomic_load_explicit(&self->struck[k], memory_order_relaxed) == 0;
}

static rsautl_status collect(const sieve *self, ru_survivors *survivors, rsautl_error *err)
{
    size_t count = 0;
    for (uint32_t k = 0; k < self->length; k++) {
        count += survives(self, k);
    }
    /* The loop stores each k before it knows whether k survives, so it needs one spare place. */
    uint32_t *steps = malloc((count + 1) * sizeof *steps);
    if (steps == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    *survivors = (ru_survivors){steps, count};
    for (uint32_t k = 0; k < self->length; k++) {
        *steps = k;
        steps += survives(self, k);
    }
    return RSAUTL_OK;
}

static rsautl_status run_sieve(ru_workers *workers, sieve *self, const BIGNUM *start,
                               uint32_t depth, ru_survivors *survivors, rsautl_error *err)
{
    RU_TRY(load_first(&self->first, start, err));
    RU_TRY(ru_prime_parts_init(&self->parts, depth, err));
    RU_TRY(ru_workers_run(workers, strike_parts, self, err));
    uint64_t since = ru_now();
    RU_TRY(collect(self, survivors, err));
    ru_tally_add(&workers->sieve, self->length, &since);
    return RSAUTL_OK;
}

rsautl_status ru_sieve(ru_workers *workers, const BIGNUM *start, uint32_t length, uint32_t depth,
                       ru_survivors *survivors, rsautl_error *err)
{
    sieve self = {.struck = calloc(length, sizeof *self.struck), .length = length};
    const rsautl_status status = self.struck != NULL
                                     ? run_sieve(workers, &self, start, depth, survivors, err)
                                     : RU_FAIL_MEMORY(err);
    ru_prime_parts_clear(&self.parts);
    free(self.struck);
    return status;
}
