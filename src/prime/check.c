#include "prime/check.h"

#include "prime/confirm.h"
#include "prime/named.h"
#include "prime/number.h"

/* Finding a private value takes the square root of its range in steps, which is 2^80 here. */
#define EXPONENT_BITS_MIN 160

typedef struct checker {
    ru_workers workers;
    BN_CTX *scratch;
    BIGNUM *p;
    BIGNUM *q;
    BIGNUM *g;
    BIGNUM *temporary;
    ru_verdict *verdict;
} checker;

static const char *check_private_bits(const ru_params *params)
{
    const size_t bits = ru_number_bits(&params->group.p);
    /* OpenSSL asks for 125 bits beside a 512-bit p, which is itself the weaker of the two. */
    const size_t least = bits < 1024 ? 112 : EXPONENT_BITS_MIN;
    if (params->private_bits > bits) {
        return "its private values would be longer than p";
    }
    return params->private_bits > 0 && params->private_bits < least
               ? "its private values would be short enough to guess"
               : NULL;
}

/* The checks that cost one exponentiation at most. */
static rsautl_status check_relations(checker *self, const ru_params *params, rsautl_error *err)
{
    const char **flaw = &self->verdict->flaw;
    RU_TRY_BN(BN_sub(self->temporary, self->p, BN_value_one()), err);
    if (params->has_g &&
        (BN_cmp(self->g, BN_value_one()) <= 0 || BN_cmp(self->g, self->temporary) >= 0)) {
        *flaw = "g is not between 2 and p-2";
        return RSAUTL_OK;
    }
    if (!params->has_q) {
        return RSAUTL_OK;
    }
    if (BN_is_zero(self->q)) {
        *flaw = "q is not prime";
        return RSAUTL_OK;
    }
    RU_TRY_BN(BN_mod(self->temporary, self->temporary, self->q, self->scratch), err);
    if (!BN_is_zero(self->temporary)) {
        *flaw = "q does not divide p-1";
    } else if (params->has_g) {
        RU_TRY_BN(BN_mod_exp(self->temporary, self->g, self->q, self->p, self->scratch), err);
        *flaw = BN_is_one(self->temporary) ? NULL : "g does not have order q";
    }
    return RSAUTL_OK;
}

static rsautl_status check_primes(checker *self, const ru_params *params, rsautl_error *err)
{
    ru_verdict *verdict = self->verdict;
    const bool must_be_safe = !params->has_q || ru_group_is_safe_form(&params->group);
    verdict->safe = verdict->name != NULL;
    if (!verdict->safe && must_be_safe) {
        RU_TRY(ru_confirm_safe(&self->workers, self->p, 0, &verdict->safe, err));
    }
    if (verdict->safe && must_be_safe) {
        return RSAUTL_OK;
    }
    bool prime = false;
    RU_TRY(ru_confirm_prime(&self->workers, self->p, 0, &prime, err));
    if (!prime) {
        verdict->flaw = "p is not prime";
    } else if (must_be_safe) {
        verdict->flaw = "p is prime, but not a safe prime";
    } else if (BN_num_bits(self->q) < EXPONENT_BITS_MIN) {
        verdict->flaw = "q has fewer than 160 bits";
    } else {
        RU_TRY(ru_confirm_prime(&self->workers, self->q, 0, &prime, err));
        verdict->flaw = prime ? NULL : "q is not prime";
    }
    return RSAUTL_OK;
}

static rsautl_status check(checker *self, const ru_params *params, rsautl_error *err)
{
    const rsautl_group *group = &params->group;
    RU_TRY_BN(ru_number_to_bn(&group->p, self->p) &&
                  (!params->has_q || ru_number_to_bn(&group->q, self->q)) &&
                  (!params->has_g || ru_number_to_bn(&group->g, self->g)),
              err);
    RU_TRY(ru_group_identify(&group->p, &self->verdict->name, err));
    if (self->verdict->flaw == NULL) {
        RU_TRY(check_relations(self, params, err));
    }
    return self->verdict->flaw == NULL ? check_primes(self, params, err) : RSAUTL_OK;
}

rsautl_status ru_params_check(const ru_params *params, rsautl_pool *pool, ru_verdict *verdict,
                              rsautl_error *err)
{
    *verdict =
        (ru_verdict){.flaw = params->flaw != NULL ? params->flaw : check_private_bits(params)};
    BIGNUM *numbers[4];
    BN_CTX *scratch = ru_scratch_new(numbers, RU_COUNT(numbers));
    if (scratch == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    checker self = {
        .workers.pool = ru_pool_for_bits(pool, ru_number_bits(&params->group.p)),
        .scratch = scratch,
        .p = numbers[0],
        .q = numbers[1],
        .g = numbers[2],
        .temporary = numbers[3],
        .verdict = verdict,
    };
    const rsautl_status status = check(&self, params, err);
    BN_CTX_free(scratch);
    return status;
}
