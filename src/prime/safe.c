#include "prime/safe.h"

#include <stdlib.h>

#include "prime/confirm.h"
#include "prime/number.h"
#include "prime/sieve.h"

/*
 * A sieving prime r costs one residue, and saves 2/r of the tests that are left. Their number grows
 * with bits^2 and the cost of each with bits^3, against bits for a residue, so the depth at which
 * the two are even grows with bits^4. The factor is measured. A search takes bits^2 / 16 steps on
 * average, and an interval of four times that is enough in 98 searches of 100.
 */
static ru_sieve_plan plan_sieve(size_t bits, const ru_backend *backend)
{
    const uint64_t square = (uint64_t)bits * bits;
    const size_t depth = ru_clamp(UINT32_MAX, (square * square >> 17) / backend->speedup);
    return (ru_sieve_plan){(uint32_t)ru_clamp(32 * RU_MIB, square / 4),
                           (uint32_t)ru_max(depth, 256)};
}

typedef struct interval {
    BIGNUM *start;
    ru_survivors survivors;
} interval;

/* The first number of a pair is p, and the second is q. */
static bool survivor(const void *context, size_t index, bool second, BIGNUM *out, BN_CTX *scratch)
{
    (void)scratch;
    const interval *sieved = context;
    return BN_copy(out, sieved->start) &&
           BN_add_word(out, (BN_ULONG)sieved->survivors.steps[index] * RU_SIEVE_STEP) &&
           (!second || BN_rshift1(out, out));
}

/* Leaves in p the first candidate that passes the base-2 tests and is confirmed. */
static rsautl_status first_confirmed(ru_workers *workers, const ru_candidates *candidates,
                                     bool p_is_second, unsigned rounds, BIGNUM *p, bool *found,
                                     rsautl_error *err)
{
    for (size_t index = 0; !*found; index++) {
        RU_TRY(ru_first_probable_prime(workers, candidates, &index, err));
        if (index == candidates->count) {
            break;
        }
        RU_TRY_BN(candidates->number(candidates->context, index, p_is_second, p, NULL), err);
        RU_TRY(ru_confirm_safe(workers, p, rounds, found, err));
    }
    return RSAUTL_OK;
}

static rsautl_status walk_intervals(ru_workers *workers, ru_sieve_plan plan, unsigned rounds,
                                    interval *current, BIGNUM *p, rsautl_error *err)
{
    ru_candidates candidates = {
        .bits = (size_t)BN_num_bits(p),
        .paired = true,
        .number = survivor,
        .context = current,
    };
    const BN_ULONG gap = RU_SIEVE_STEP - 1 - BN_mod_word(p, RU_SIEVE_STEP);
    RU_TRY_BN(BN_add_word(current->start, gap), err);
    for (bool found = false; !found;) {
        free(current->survivors.steps);
        current->survivors.steps = NULL;
        RU_TRY(
            ru_sieve(workers, current->start, plan.length, plan.depth, &current->survivors, err));
        candidates.count = current->survivors.count;
        RU_TRY(first_confirmed(workers, &candidates, false, rounds, p, &found, err));
        RU_TRY_BN(BN_add_word(current->start, (BN_ULONG)plan.length * RU_SIEVE_STEP), err);
    }
    return RSAUTL_OK;
}

rsautl_status ru_next_safe_prime(ru_workers *workers, ru_sieve_plan plan, unsigned rounds,
                                 BIGNUM *p, rsautl_error *err)
{
    interval current = {.start = BN_dup(p)};
    const rsautl_status status = current.start != NULL
                                     ? walk_intervals(workers, plan, rounds, &current, p, err)
                                     : RU_FAIL_MEMORY(err);
    free(current.survivors.steps);
    BN_free(current.start);
    return status;
}

static rsautl_status complete_group(ru_paramgen *gen, rsautl_error *err)
{
    /* 2 is a square modulo a prime that is 7 modulo 8, so its order is q. */
    RU_TRY_BN(BN_rshift1(gen->q, gen->p) && BN_set_word(gen->g, 2), err);
    return RSAUTL_OK;
}

rsautl_status ru_method_safe(ru_paramgen *gen, rsautl_error *err)
{
    const ru_sieve_plan plan = plan_sieve(gen->bits, gen->workers.backend);
    const double per_prime = ru_trial_survivors(gen->bits, plan.depth);
    gen->workers.expected_tests = (uint64_t)(per_prime * (per_prime + 1));
    ru_range range;
    RU_TRY(ru_range_init(&range, gen->bits, 1, err));
    RU_TRY(ru_paramgen_draw(gen, &range, gen->p, err));
    RU_TRY(ru_next_safe_prime(&gen->workers, plan, gen->rounds, gen->p, err));
    return complete_group(gen, err);
}

static rsautl_status search_naively(ru_paramgen *gen, const ru_trial *trial, rsautl_error *err)
{
    /* q = 3 modulo 4 makes p = 7 modulo 8. */
    BIGNUM *step = BN_CTX_get(gen->scratch);
    RU_TRY_BN(step != NULL && BN_set_word(step, 4), err);
    const ru_progression progression = {gen->q, step};
    const ru_candidates candidates = {
        gen->bits, RU_PROGRESSION_COUNT, true, ru_progression_number, &progression, trial};
    ru_range range;
    RU_TRY(ru_range_init(&range, gen->bits, 1, err));
    for (bool found = false; !found;) {
        RU_TRY(ru_paramgen_draw(gen, &range, gen->q, err));
        RU_TRY_BN(BN_rshift1(gen->q, gen->q) && BN_set_bit(gen->q, 0) && BN_set_bit(gen->q, 1),
                  err);
        RU_TRY(first_confirmed(&gen->workers, &candidates, true, gen->rounds, gen->p, &found, err));
    }
    return complete_group(gen, err);
}

rsautl_status ru_method_naive(ru_paramgen *gen, rsautl_error *err)
{
    const uint32_t bound = ru_trial_bound(gen->bits, gen->workers.backend);
    /* By the twin-prime constant, 2q + 1 is prime for 1.32 / ln p of the primes q. */
    const double primes = (double)gen->bits * 0.6931 / 1.3203;
    gen->workers.expected_tests = (uint64_t)(primes * ru_trial_survivors(gen->bits, bound));
    ru_trial *trial = NULL;
    RU_TRY(ru_trial_new(bound, &trial, err));
    const rsautl_status status = search_naively(gen, trial, err);
    ru_trial_free(trial);
    return status;
}
