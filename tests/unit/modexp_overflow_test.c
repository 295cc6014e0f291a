/*
 * No data makes a column of the 29-bit kernel overflow, at any size. Real numbers cannot show that,
 * as the reduction's factors are as good as random. So this runs the kernel on a model of the worst
 * case, where every limb is the largest and a column's value shows its number of terms.
 */
#include "support/unit.h"

typedef uint64_t vec;

#define LIMB_BITS 29
#define BLOCK ((size_t)6)
#define MAX_TERM (LIMB_MASK * LIMB_MASK)
#define KERNEL static
#define INLINE static inline
#define UNROLL

#define TERM 1000

/* Every column ends by having its carry taken. */
static size_t deepest;

static vec carry_from(vec column)
{
    deepest = ru_max(deepest, (size_t)(column / TERM));
    return 0;
}

/* A limb is 1 and a term is TERM, so that the two can be told apart in a column. */
#define vec_and(a, b) ((void)(a), (void)(b), (vec)1)
#define vec_right_by(a, count) carry_from(a)
#define vec_all(word) ((vec)(word))
#define vec_add(a, b) ((a) + (b))
#define vec_sub(a, b) ((a) - (b))
#define vec_or(a, b) ((a) | (b))
#define vec_left(a, counts) ((a) << (counts))
#define vec_right(a, counts) ((a) >> (counts))
#define vec_add_low(sum, a, b) ((sum) + (a) * (b)*TERM)
#define vec_add_high(sum, a, b) ((void)(a), (void)(b), (sum))

#include "modexp/kernel_body.h"

/* Each array has just the room that kernel.h asks for, so that a sanitizer checks that too. */
static uint64_t *new_ones(size_t count)
{
    uint64_t *ones = malloc(count * sizeof *ones);
    require(ones != NULL);
    for (size_t i = 0; i < count; i++) {
        ones[i] = 1;
    }
    return ones;
}

static void count_terms(size_t limbs)
{
    uint64_t *const x = new_ones(limbs);
    const ru_montgomery m = {limbs, x, x, new_ones(RU_FOLD_VECTORS(limbs)),
                             new_ones(RU_SCRATCH_VECTORS(limbs))};
    kernel.prepare(&m);
    deepest = 0;
    kernel.multiply(&m, x, x, x, x);
    assert_in_range(deepest, ru_min(limbs, 50), MAX_DEPTH);
    deepest = 0;
    kernel.square(&m, x, x);
    assert_in_range(deepest, ru_min(limbs, 50), MAX_DEPTH);
    free(x);
    free(m.folds);
    free(m.scratch);
}

static void columns_have_room_at_every_size(void **state)
{
    (void)state;
    require(kernel.limbs_for(8 * (RU_MAX_MODULUS_BYTES + 1)) <= MAX_LIMBS);
    for (size_t limbs = BLOCK; limbs <= MAX_LIMBS;
         limbs = kernel.limbs_for(limbs * LIMB_BITS + 1)) {
        count_terms(limbs);
    }
    assert_int_equal(MAX_DEPTH, 63);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_have_room_at_every_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
