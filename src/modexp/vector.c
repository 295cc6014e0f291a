/* The vector back ends' memory, set-up of moduli, and single products. */
#include "modexp/vector.h"

#include "base/ct.h"
#include "base/memory.h"
#include "modexp/power.h"

#define HEADROOM_BITS 8

/*
 * With fewer limbs, scanning a table of 32 costs more than the multiplications that it saves. Where
 * two entries share a slot, half as many are enough.
 */
#define LIMBS_FOR_WIDE_WINDOW 60

/* Points the members at their places after the struct, if there is `memory`, and gives the size. */
static size_t lay_out(ru_vector_mod *v, uint8_t *memory)
{
    const size_t limbs = v->m.limbs;
    const size_t entries = (size_t)1 << v->window_bits;
    const struct {
        uint64_t **member;
        size_t vectors;
    } parts[] = {
        {&v->m.inverse, 1},
        {&v->digits, 1},
        {&v->unit, limbs},
        {&v->one, limbs},
        {&v->minus_one, limbs},
        {&v->r_squared, limbs},
        {&v->piece, limbs},
        {&v->z, limbs},
        {&v->m.n, limbs},
        {&v->m.folds, RU_FOLD_VECTORS(limbs)},
        {&v->m.scratch, RU_SCRATCH_VECTORS(limbs)},
        {&v->x, limbs},
        {&v->y, limbs},
        {&v->table, entries / v->kernel->entries_per_slot * limbs},
    };
    size_t size = ru_div_up(sizeof *v, RU_ALIGNMENT) * RU_ALIGNMENT;
    for (size_t i = 0; i < RU_COUNT(parts); i++) {
        *parts[i].member = memory == NULL ? NULL : (uint64_t *)(memory + size);
        size += parts[i].vectors * v->lanes * sizeof(uint64_t);
    }
    v->order = memory == NULL ? NULL : memory + size;
    return size + v->lanes * v->base.length;
}

static ru_mod *create(const ru_backend *backend, size_t length)
{
    const ru_kernel *kernel = backend->kernel;
    const size_t limbs = kernel->limbs_for(8 * length + HEADROOM_BITS);
    ru_vector_mod shape = {
        .base.length = length,
        .kernel = kernel,
        .lanes = backend->lanes,
        .number_size = limbs * backend->lanes * sizeof(uint64_t),
        .window_bits = limbs * kernel->entries_per_slot < LIMBS_FOR_WIDE_WINDOW ? 4 : 5,
        .m.limbs = limbs,
    };
    ru_vector_mod *v = ru_alloc_aligned(lay_out(&shape, NULL));
    if (v == NULL) {
        return NULL;
    }
    *v = shape;
    v->size = lay_out(v, (uint8_t *)v);
    for (size_t lane = 0; lane < v->lanes; lane++) {
        v->unit[lane] = 1;
    }
    return &v->base;
}

static void destroy(ru_mod *mod)
{
    ru_free_wiped(mod, ((ru_vector_mod *)mod)->size);
}

/* Newton's iteration doubles the number of right bits, and an odd n is its own inverse modulo 8. */
static uint64_t negative_inverse(uint64_t n)
{
    uint64_t inverse = n;
    for (unsigned right = 3; right < 64; right *= 2) {
        inverse *= 2 - n * inverse;
    }
    return 0 - inverse;
}

/* The length of the shortest modulus without its leading zeros. */
static size_t shortest_length(size_t count, ru_numbers moduli)
{
    size_t shortest = moduli.length;
    for (size_t lane = 0; lane < count; lane++) {
        const uint8_t *n = ru_lane(moduli, count, lane);
        size_t length = moduli.length;
        while (length > 1 && ru_ct_reveal(ru_ct_is_zero(n[moduli.length - length]))) {
            length--;
        }
        shortest = ru_min(shortest, length);
    }
    return shortest;
}

/* Doubles 2^from, which is below every modulus, until it is R. */
static void find_one(const ru_vector_mod *v, size_t from)
{
    const size_t bits = v->kernel->limb_bits;
    memset(v->one, 0, v->number_size);
    for (size_t lane = 0; lane < v->lanes; lane++) {
        v->one[from / bits * v->lanes + lane] = UINT64_C(1) << from % bits;
    }
    for (size_t i = from; i < v->m.limbs * bits; i++) {
        v->kernel->shift(&v->m, v->one, v->unit);
        v->kernel->subtract_n(&v->m, v->one);
    }
}

static rsautl_status set(ru_mod *mod, size_t count, ru_numbers moduli, rsautl_error *err)
{
    const ru_vector_mod *v = (ru_vector_mod *)mod;
    const size_t bits = v->kernel->limb_bits;
    ru_limbs_load(v, v->m.n, count, moduli, 0);
    memcpy(v->minus_one, v->m.n, v->number_size);
    for (size_t lane = 0; lane < v->lanes; lane++) {
        v->m.inverse[lane] = negative_inverse(v->m.n[lane]) & ((UINT64_C(1) << bits) - 1);
        v->minus_one[lane] &= ~UINT64_C(1);
    }
    ru_limbs_store(v, v->order, v->lanes, v->minus_one);
    v->kernel->prepare(&v->m);
    find_one(v, 8 * (shortest_length(count, moduli) - 1));

    const unsigned log_r = (unsigned)(v->m.limbs * bits);
    uint8_t exponent[sizeof log_r];
    ru_store_be(exponent, log_r, sizeof exponent);
    return ru_vector_power_of_two(v, v->r_squared, 1, ru_shared(exponent, sizeof exponent),
                                  8 * sizeof log_r - (size_t)__builtin_clz(log_r), err);
}

/* x = (x * factor + addend) / R */
static void multiply_add(const ru_vector_mod *v, const uint64_t *factor, size_t count,
                         ru_numbers addend)
{
    if (addend.length > 0) {
        ru_vector_load(v, v->z, count, addend);
    }
    v->kernel->multiply(&v->m, v->x, v->x, factor, addend.length > 0 ? v->z : NULL);
}

/* Each Montgomery product divides by R, and one with r_squared multiplies by R instead. */
static rsautl_status product(ru_mod *mod, size_t count, uint8_t *out, ru_product what,
                             rsautl_error *err)
{
    const ru_vector_mod *v = (ru_vector_mod *)mod;
    (void)err;
    ru_vector_load(v, v->x, count, what.form == RU_SUB_MUL ? what.b : what.a);
    if (what.form == RU_SUB_MUL) {
        multiply_add(v, v->minus_one, count, what.a);
        ru_vector_load(v, v->y, count, what.c);
        ru_vector_multiply(v, v->x, v->x, v->y);
        ru_vector_multiply(v, v->x, v->x, v->r_squared);
    } else if (what.form != RU_SCALE) {
        ru_vector_load(v, v->y, count, what.b);
        multiply_add(v, v->y, count, what.c);
    }
    if (what.form != RU_MUL_SCALED) {
        ru_vector_multiply(v, v->x, v->x, v->r_squared);
    }
    ru_vector_store(v, out, count, v->x);
    return RSAUTL_OK;
}

const ru_mod_methods ru_vector_methods = {
    .create = create,
    .destroy = destroy,
    .set = set,
    .product = product,
    .pow = ru_vector_pow,
    .pow_public = ru_vector_pow_public,
    .fermat2 = ru_vector_fermat2,
    .miller_rabin = ru_vector_miller_rabin,
};
