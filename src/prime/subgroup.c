#include "prime/subgroup.h"

#include "prime/confirm.h"
#include "prime/number.h"

#define SCHNORR_Q_BITS 256

/* Lim-Lee has at least 2^12 products to try before it needs new factors. */
#define CHOICE_BITS 12
#define FACTORS_MAX (RSAUTL_PRIME_BITS_MAX / 512)
#define POOL_MAX (2 * FACTORS_MAX)

typedef struct subgroup {
    ru_paramgen *gen;
    ru_range range; /* of the factors */
    ru_trial *factor_trial;
    ru_trial *trial;
    /* Lim-Lee chooses each of its `places` factors from 2^width neighbours in the pool. */
    size_t places;
    size_t width;
    BIGNUM *pool[POOL_MAX];
} subgroup;

/* Leaves in `out` the first probable prime of a progression. `out` is not its start. */
static rsautl_status first_of(subgroup *self, ru_progression progression, const ru_trial *trial,
                              BIGNUM *out, rsautl_error *err)
{
    const ru_candidates candidates = {
        .bits = (size_t)BN_num_bits(progression.start),
        .count = RU_PROGRESSION_COUNT,
        .number = ru_progression_number,
        .context = &progression,
        .trial = trial,
    };
    size_t index = 0;
    RU_TRY(ru_first_probable_prime(&self->gen->workers, &candidates, &index, err));
    RU_TRY_BN(ru_progression_number(&progression, index, false, out, NULL), err);
    return RSAUTL_OK;
}

static rsautl_status draw_factor(subgroup *self, BIGNUM *factor, rsautl_error *err)
{
    BIGNUM *start = BN_CTX_get(self->gen->scratch);
    BIGNUM *step = BN_CTX_get(self->gen->scratch);
    RU_TRY_BN(step != NULL && BN_set_word(step, 2), err);
    RU_TRY(ru_paramgen_draw(self->gen, &self->range, start, err));
    return first_of(self, (ru_progression){start, step}, self->factor_trial, factor, err);
}

/* Confirms n as well, unless *confirmed is false already. */
static rsautl_status confirm_too(ru_paramgen *gen, const BIGNUM *n, bool *confirmed,
                                 rsautl_error *err)
{
    return *confirmed ? ru_confirm_prime(&gen->workers, n, gen->rounds, confirmed, err) : RSAUTL_OK;
}

static rsautl_status try_schnorr(subgroup *self, bool *found, rsautl_error *err)
{
    ru_paramgen *gen = self->gen;
    BIGNUM *start = BN_CTX_get(gen->scratch);
    BIGNUM *step = BN_CTX_get(gen->scratch);
    RU_TRY_BN(step != NULL, err);
    ru_range range;
    RU_TRY(ru_range_init(&range, gen->bits, 1, err));
    RU_TRY(draw_factor(self, gen->q, err));
    RU_TRY(ru_paramgen_draw(gen, &range, start, err));
    /* Up to the next multiple of 2q, and one more. */
    RU_TRY_BN(BN_lshift1(step, gen->q) && BN_mod(gen->p, start, step, gen->scratch) &&
                  BN_sub(start, start, gen->p) && BN_add(start, start, step) &&
                  BN_add_word(start, 1),
              err);
    RU_TRY(first_of(self, (ru_progression){start, step}, self->trial, gen->p, err));
    *found = true;
    RU_TRY(confirm_too(gen, gen->q, found, err));
    return confirm_too(gen, gen->p, found, err);
}

/* The digits of the index, lowest first, choose for one place after another. */
static const BIGNUM *chosen_factor(const subgroup *self, size_t index, size_t place)
{
    const size_t digit = (index >> (place * self->width)) % ((size_t)1 << self->width);
    return self->pool[(place << self->width) + digit];
}

static bool limlee_number(const void *context, size_t index, bool second, BIGNUM *out,
                          BN_CTX *scratch)
{
    (void)second;
    const subgroup *self = context;
    bool computed = BN_set_word(out, 2);
    for (size_t place = 0; computed && place < self->places; place++) {
        computed = BN_mul(out, out, chosen_factor(self, index, place), scratch);
    }
    return computed && BN_add_word(out, 1);
}

static rsautl_status try_limlee(subgroup *self, bool *found, rsautl_error *err)
{
    ru_paramgen *gen = self->gen;
    for (size_t i = 0; i < self->places << self->width; i++) {
        self->pool[i] = BN_CTX_get(gen->scratch);
        RU_TRY_BN(self->pool[i] != NULL, err);
        RU_TRY(draw_factor(self, self->pool[i], err));
    }
    const ru_candidates candidates = {
        .bits = gen->bits,
        .count = (size_t)1 << (self->places * self->width),
        .number = limlee_number,
        .context = self,
        .trial = self->trial,
    };
    size_t index = 0;
    RU_TRY(ru_first_probable_prime(&gen->workers, &candidates, &index, err));
    *found = index < candidates.count;
    RU_TRY_BN(limlee_number(self, index, false, gen->p, gen->scratch) &&
                  BN_copy(gen->q, chosen_factor(self, index, 0)),
              err);
    for (size_t place = 0; place < self->places; place++) {
        RU_TRY(confirm_too(gen, chosen_factor(self, index, place), found, err));
    }
    return confirm_too(gen, gen->p, found, err);
}

/* The first of 2, 3, ... raised to (p - 1) / q that is not 1. */
static rsautl_status find_generator(ru_paramgen *gen, rsautl_error *err)
{
    BIGNUM *cofactor = BN_CTX_get(gen->scratch);
    RU_TRY_BN(cofactor != NULL && BN_div(cofactor, NULL, gen->p, gen->q, gen->scratch) &&
                  BN_one(gen->g),
              err);
    for (BN_ULONG base = 2; BN_is_one(gen->g); base++) {
        RU_TRY_BN(BN_mod_exp_mont_word(gen->g, base, cofactor, gen->p, gen->scratch, NULL), err);
    }
    return RSAUTL_OK;
}

typedef rsautl_status (*attempt_fn)(subgroup *self, bool *found, rsautl_error *err);

static rsautl_status attempt_until_found(subgroup *self, attempt_fn attempt, rsautl_error *err)
{
    ru_paramgen *gen = self->gen;
    const ru_backend *backend = gen->workers.backend;
    const uint32_t factor_bound = ru_trial_bound(self->range.bits, backend);
    const uint32_t bound = ru_trial_bound(gen->bits, backend);
    const double factors = (double)(self->places << self->width);
    gen->workers.expected_tests =
        (uint64_t)(factors * ru_trial_survivors(self->range.bits, factor_bound) +
                   ru_trial_survivors(gen->bits, bound));
    RU_TRY(ru_trial_new(factor_bound, &self->factor_trial, err));
    RU_TRY(ru_trial_new(bound, &self->trial, err));
    for (bool found = false; !found;) {
        RU_TRY(attempt(self, &found, err));
    }
    return find_generator(gen, err);
}

static rsautl_status build(subgroup *self, size_t product_bits, attempt_fn attempt,
                           rsautl_error *err)
{
    RU_TRY(ru_range_init(&self->range, product_bits, self->places, err));
    const rsautl_status status = attempt_until_found(self, attempt, err);
    ru_trial_free(self->factor_trial);
    ru_trial_free(self->trial);
    return status;
}

rsautl_status ru_method_schnorr(ru_paramgen *gen, rsautl_error *err)
{
    subgroup self = {.gen = gen, .places = 1};
    return build(&self, SCHNORR_Q_BITS, try_schnorr, err);
}

rsautl_status ru_method_limlee(ru_paramgen *gen, rsautl_error *err)
{
    /* Twice the strength that NIST SP 800-57 gives to a p of this size, or of the next larger. */
    const size_t least_factor_bits = gen->bits <= 3072 ? 256 : gen->bits <= 7680 ? 384 : 512;
    const size_t places = (gen->bits - 1) / least_factor_bits;
    subgroup self = {.gen = gen, .places = places, .width = ru_div_up(CHOICE_BITS, places)};
    return build(&self, gen->bits - 1, try_limlee, err);
}
