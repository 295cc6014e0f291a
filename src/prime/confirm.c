/*
 * The rounds of Miller-Rabin have independent random bases, so it does not matter which call runs
 * them. Every thread calls BN_check_prime, whose callback reports each round that passed, and
 * breaks off its call once all rounds have been taken.
 */
#include "prime/confirm.h"

#include <openssl/err.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "prime/number.h"

typedef struct confirmation {
    const BIGNUM *n;
    size_t rounds;
    atomic_size_t taken;
    atomic_bool composite;
} confirmation;

typedef struct caller {
    ru_workers *workers;
    confirmation *shared;
    uint64_t since;
    size_t passed;
    bool has_round;
} caller;

static bool take_round(caller *self)
{
    confirmation *shared = self->shared;
    self->has_round =
        !self->workers->stopped && !shared->composite && shared->taken++ < shared->rounds;
    return self->has_round;
}

static int on_progress(int event, int round, BN_GENCB *callback)
{
    /* Round -1 is the trial division. */
    if (event != 1 || round < 0) {
        return 1;
    }
    caller *self = BN_GENCB_get_arg(callback);
    self->passed++;
    ru_tally_add(&self->workers->confirm, 1, &self->since);
    return take_round(self);
}

static rsautl_status run_rounds(ru_workers *workers, void *context, rsautl_error *err)
{
    caller self = {.workers = workers, .shared = context, .since = ru_now()};
    BN_GENCB *callback = BN_GENCB_new();
    if (callback == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    BN_GENCB_set(callback, on_progress, &self);
    ERR_clear_error();
    int verdict = 1;
    /* A number so small that it needs no round is settled by one call. */
    for (bool again = take_round(&self); again;) {
        verdict = BN_check_prime(self.shared->n, NULL, callback);
        again = verdict == 1 && self.has_round && self.passed > 0;
    }
    BN_GENCB_free(callback);
    if (verdict == 1 || !self.has_round) {
        return RSAUTL_OK;
    }
    /* Some releases return 0 for a failure too. */
    if (verdict < 0 || ERR_peek_error() != 0) {
        return RU_FAIL_OPENSSL(err, "cannot test a number for primality");
    }
    self.shared->composite = true;
    return RSAUTL_OK;
}

rsautl_status ru_confirm_prime(ru_workers *workers, const BIGNUM *n, unsigned rounds, bool *prime,
                               rsautl_error *err)
{
    confirmation shared = {.n = n, .rounds = ru_max(rounds, BN_num_bits(n) > 2048 ? 128 : 64)};
    RU_TRY(ru_workers_run(workers, run_rounds, &shared, err));
    *prime = !shared.composite;
    return RSAUTL_OK;
}

/*
 * Pocklington: if q is prime, 2^(p-1) = 1 modulo p, and 2^((p-1)/q) - 1 = 3 does not divide p,
 * then every prime factor of p is 1 modulo q, which leaves room for only one.
 */
static rsautl_status prove_safe(ru_workers *workers, const BIGNUM *p, unsigned rounds,
                                BIGNUM **numbers, BN_CTX *scratch, bool *safe, rsautl_error *err)
{
    BIGNUM *q = numbers[0];
    BIGNUM *power = numbers[1];
    uint64_t since = ru_now();
    RU_TRY_BN(BN_sub(q, p, BN_value_one()) && BN_mod_exp_mont_word(power, 2, q, p, scratch, NULL) &&
                  BN_rshift1(q, q),
              err);
    ru_tally_add(&workers->confirm, 0, &since);
    return BN_is_one(power) ? ru_confirm_prime(workers, q, rounds, safe, err) : RSAUTL_OK;
}

rsautl_status ru_confirm_safe(ru_workers *workers, const BIGNUM *p, unsigned rounds, bool *safe,
                              rsautl_error *err)
{
    *safe = false;
    if (!BN_is_odd(p) || BN_is_one(p) || BN_mod_word(p, 3) == 0) {
        return RSAUTL_OK;
    }
    BIGNUM *numbers[2];
    BN_CTX *scratch = ru_scratch_new(numbers, RU_COUNT(numbers));
    const rsautl_status status = scratch != NULL
                                     ? prove_safe(workers, p, rounds, numbers, scratch, safe, err)
                                     : RU_FAIL_MEMORY(err);
    BN_CTX_free(scratch);
    return status;
}
