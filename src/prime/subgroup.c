/* Schnorr's groups and those of Lim and Lee: p - 1 is built from smaller primes. */
#include "prime/confirm.h"
#include "prime/number.h"
#include "prime/quest.h"

#define SCHNORR_Q_BITS 256

/* Lim-Lee has at least 2^12 products to try before it needs new factors. */
#define CHOICE_BITS 12
#define FACTORS_MAX (RSAUTL_PRIME_BITS_MAX / 512)
#define POOL_MAX (2 * FACTORS_MAX)

typedef struct builder {
    ru_quest *quest;
    ru_range range; /* of the factors */
    ru_trial *factor_trial;
    ru_trial *trial;
    /* Lim-Lee: each of `places` factors is one of 2^width primes that stand together in the pool.
     */
    size_t places;
    size_t width;
    BIGNUM *pool[POOL_MAX];
} builder;

/* Leaves in `out` the first probable prime of a progression. `out` is not its start. */
static rsautl_status first_of(builder *self, ru_progression progression, const ru_trial *trial,
                              BIGNUM *out, rsautl_error *err)
{
    const ru_hunt hunt = {
        .bits = (size_t)BN_num_bits(progression.start),
        .count = RU_PROGRESSION_COUNT,
        .number = ru_progression_number,
        .context = &progression,
        .trial = trial,
    };
    size_t index = 0;
    RU_TRY(ru_hunt_next(&self->quest->crew, &hunt, &index, err));
    RU_TRY_BN(ru_progression_number(&progression, index, false, out, NULL), err);
    return RSAUTL_OK;
}

static rsautl_status draw_factor(builder *self, BIGNUM *factor, rsautl_error *err)
{
    BIGNUM *start = BN_CTX_get(self->quest->scratch);
    BIGNUM *step = BN_CTX_get(self->quest->scratch);
    RU_TRY_BN(step != NULL && BN_set_word(step, 2), err);
    RU_TRY(ru_quest_draw(self->quest, &self->range, start, err));
    return first_of(self, (ru_progression){start, step}, self->factor_trial, factor, err);
}

/* Leaves a *confirmed that is false as it is. */
static rsautl_status confirm_too(ru_quest *quest, const BIGNUM *n, bool *confirmed,
                                 rsautl_error *err)
{
    return *confirmed ? ru_confirm_prime(&quest->crew, n, quest->rounds, confirmed, err)
                      : RSAUTL_OK;
}

static rsautl_status try_schnorr(builder *self, bool *found, rsautl_error *err)
{
    ru_quest *quest = self->quest;
    BIGNUM *start = BN_CTX_get(quest->scratch);
    BIGNUM *step = BN_CTX_get(quest->scratch);
    RU_TRY_BN(step != NULL, err);
    ru_range range;
    RU_TRY(ru_range_init(&range, quest->bits, 1, err));
    RU_TRY(draw_factor(self, quest->q, err));
    RU_TRY(ru_quest_draw(quest, &range, start, err));
    /* Up to the next multiple of 2q, and one more. */
    RU_TRY_BN(BN_lshift1(step, quest->q) && BN_mod(quest->p, start, step, quest->scratch) &&
                  BN_sub(start, start, quest->p) && BN_add(start, start, step) &&
                  BN_add_word(start, 1),
              err);
    RU_TRY(first_of(self, (ru_progression){start, step}, self->trial, quest->p, err));
    *found = true;
    RU_TRY(confirm_too(quest, quest->q, found, err));
    return confirm_too(quest, quest->p, found, err);
}

/* The digits of the index, lowest first, choose for one place after another. */
static const BIGNUM *chosen_factor(const builder *self, size_t index, size_t place)
{
    const size_t digit = (index >> (place * self->width)) % ((size_t)1 << self->width);
    return self->pool[(place << self->width) + digit];
}

static bool limlee_number(const void *context, size_t index, bool second, BIGNUM *out,
                          BN_CTX *scratch)
{
    (void)second;
    const builder *self = context;
    bool computed = BN_set_word(out, 2);
    for (size_t place = 0; computed && place < self->places; place++) {
        computed = BN_mul(out, out, chosen_factor(self, index, place), scratch);
    }
    return computed && BN_add_word(out, 1);
}

static rsautl_status try_limlee(builder *self, bool *found, rsautl_error *err)
{
    ru_quest *quest = self->quest;
    for (size_t i = 0; i < self->places << self->width; i++) {
        self->pool[i] = BN_CTX_get(quest->scratch);
        RU_TRY_BN(self->pool[i] != NULL, err);
        RU_TRY(draw_factor(self, self->pool[i], err));
    }
    const ru_hunt hunt = {
        .bits = quest->bits,
        .count = (size_t)1 << (self->places * self->width),
        .number = limlee_number,
        .context = self,
        .trial = self->trial,
    };
    size_t index = 0;
    RU_TRY(ru_hunt_next(&quest->crew, &hunt, &index, err));
    *found = index < hunt.count;
    RU_TRY_BN(limlee_number(self, index, false, quest->p, quest->scratch) &&
                  BN_copy(quest->q, chosen_factor(self, index, 0)),
              err);
    for (size_t place = 0; place < self->places; place++) {
        RU_TRY(confirm_too(quest, chosen_factor(self, index, place), found, err));
    }
    return confirm_too(quest, quest->p, found, err);
}

/* The first of 2, 3, ... raised to (p - 1) / q that is not 1. */
static rsautl_status find_generator(ru_quest *quest, rsautl_error *err)
{
    BIGNUM *cofactor = BN_CTX_get(quest->scratch);
    RU_TRY_BN(cofactor != NULL && BN_div(cofactor, NULL, quest->p, quest->q, quest->scratch) &&
                  BN_one(quest->g),
              err);
    for (BN_ULONG base = 2; BN_is_one(quest->g); base++) {
        RU_TRY_BN(BN_mod_exp_mont_word(quest->g, base, cofactor, quest->p, quest->scratch, NULL),
                  err);
    }
    return RSAUTL_OK;
}

typedef rsautl_status (*attempt_fn)(builder *self, bool *found, rsautl_error *err);

static rsautl_status attempt_until_found(builder *self, attempt_fn attempt, rsautl_error *err)
{
    ru_quest *quest = self->quest;
    const rsautl_backend backend = ru_engine_backend(quest->crew.engine);
    const uint32_t factor_bound = ru_trial_bound(self->range.bits, backend);
    const uint32_t bound = ru_trial_bound(quest->bits, backend);
    const double factors = (double)(self->places << self->width);
    quest->crew.expected_tests =
        (uint64_t)(factors * ru_trial_survivors(self->range.bits, factor_bound) +
                   ru_trial_survivors(quest->bits, bound));
    RU_TRY(ru_trial_new(factor_bound, &self->factor_trial, err));
    RU_TRY(ru_trial_new(bound, &self->trial, err));
    for (bool found = false; !found;) {
        RU_TRY(attempt(self, &found, err));
    }
    return find_generator(quest, err);
}

static rsautl_status build(builder *self, size_t product_bits, attempt_fn attempt,
                           rsautl_error *err)
{
    RU_TRY(ru_range_init(&self->range, product_bits, self->places, err));
    const rsautl_status status = attempt_until_found(self, attempt, err);
    ru_trial_free(self->factor_trial);
    ru_trial_free(self->trial);
    return status;
}

rsautl_status ru_method_schnorr(ru_quest *quest, rsautl_error *err)
{
    builder self = {.quest = quest, .places = 1};
    return build(&self, SCHNORR_Q_BITS, try_schnorr, err);
}

rsautl_status ru_method_limlee(ru_quest *quest, rsautl_error *err)
{
    /* Twice the strength that NIST SP 800-57 gives to a p of this size, or of the next larger. */
    const size_t least_factor_bits = quest->bits <= 3072 ? 256 : quest->bits <= 7680 ? 384 : 512;
    const size_t places = (quest->bits - 1) / least_factor_bits;
    builder self = {.quest = quest, .places = places, .width = ru_div_up(CHOICE_BITS, places)};
    return build(&self, quest->bits - 1, try_limlee, err);
}
