/*
 * The generation of one group's parameters. The result depends on `key` alone: every random choice
 * is drawn from it, and each prime is the first after a drawn number. docs/seeds.md has the rules,
 * which no release may change.
 */
#ifndef RU_PRIME_PARAMGEN_H
#define RU_PRIME_PARAMGEN_H

#include "prime/candidates.h"
#include "prime/range.h"

#define RU_PARAMGEN_KEY_SIZE 32

typedef struct ru_paramgen {
    ru_workers workers;
    size_t bits;
    unsigned rounds;
    uint8_t key[RU_PARAMGEN_KEY_SIZE];
    uint64_t draws;
    /* These exist while a method runs. It need not give back what it takes from `scratch`. */
    BN_CTX *scratch;
    BIGNUM *p;
    BIGNUM *q;
    BIGNUM *g;
} ru_paramgen;

/* The search for one kind of group. It sets p, q and g. */
typedef rsautl_status (*ru_method)(ru_paramgen *gen, rsautl_error *err);

/* The kind and the size must be valid. *gen starts zeroed, and holds nothing to free. */
RSAUTL_MUST_CHECK rsautl_status ru_paramgen_init(ru_paramgen *gen,
                                                 const rsautl_prime_options *options,
                                                 rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_paramgen_run(ru_paramgen *gen, ru_method method,
                                                rsautl_group *group, rsautl_error *err);

/* Draws the next odd number of the range. */
RSAUTL_MUST_CHECK rsautl_status ru_paramgen_draw(ru_paramgen *gen, const ru_range *range,
                                                 BIGNUM *out, rsautl_error *err);

/* As the context of ru_candidates, this gives n = start + index * step, and then 2n + 1. */
typedef struct ru_progression {
    const BIGNUM *start;
    const BIGNUM *step;
} ru_progression;

bool ru_progression_number(const void *context, size_t index, bool second, BIGNUM *out,
                           BN_CTX *scratch);

/* No search needs this many steps, and they still fit in the room above a range. */
#define RU_PROGRESSION_COUNT ((size_t)1 << 30)

#endif
