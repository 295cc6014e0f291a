/*
 * What the searches for each kind of group share. A quest is a pure function of its key: every
 * choice is drawn from that, and is the first prime after a drawn number. docs/seeds.md has the
 * rules, which no release may change.
 */
#ifndef RU_PRIME_QUEST_H
#define RU_PRIME_QUEST_H

#include "prime/hunt.h"
#include "prime/range.h"

#define RU_QUEST_KEY_SIZE 32

typedef struct ru_quest {
    ru_crew crew;
    size_t bits;
    unsigned rounds;
    uint8_t key[RU_QUEST_KEY_SIZE];
    uint64_t draws;
    /* While a method runs. It takes numbers from `scratch`, and need not give them back. */
    BN_CTX *scratch;
    BIGNUM *p;
    BIGNUM *q;
    BIGNUM *g;
} ru_quest;

/* Sets p, q and g. */
typedef rsautl_status (*ru_method)(ru_quest *quest, rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_method_safe(ru_quest *quest, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_method_naive(ru_quest *quest, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_method_limlee(ru_quest *quest, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_method_schnorr(ru_quest *quest, rsautl_error *err);

/* For a valid kind and size. *quest starts zeroed, and holds nothing to free. */
RSAUTL_MUST_CHECK rsautl_status ru_quest_init(ru_quest *quest, const rsautl_prime_options *options,
                                              rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_quest_run(ru_quest *quest, ru_method method, rsautl_group *group,
                                             rsautl_error *err);

/* The quest's next odd number of the range. */
RSAUTL_MUST_CHECK rsautl_status ru_quest_draw(ru_quest *quest, const ru_range *range, BIGNUM *out,
                                              rsautl_error *err);

/* The candidates start + index * step, as a hunt's context. The second of a pair is 2n + 1. */
typedef struct ru_progression {
    const BIGNUM *start;
    const BIGNUM *step;
} ru_progression;

bool ru_progression_number(const void *context, size_t index, bool second, BIGNUM *out,
                           BN_CTX *scratch);

/* Far more than any search takes, and few enough to stay in the room above a range. */
#define RU_PROGRESSION_COUNT ((size_t)1 << 30)

#endif
