#include "modexp/power.h"

#include "base/ct.h"

/*
 * Two bits of the exponent at a time. The shift takes a number from below 4n to below 32n, the
 * first squaring to below 7n, and the second back to below 4n.
 */
rsautl_status ru_vector_power_of_two(const ru_vector_mod *v, uint64_t *x, size_t count,
                                     ru_numbers exponent, size_t bits, rsautl_error *err)
{
    memcpy(x, v->one, v->number_size);
    for (size_t position = (bits - 1) / 2 * 2;; position -= 2) {
        ru_limbs_digits(v, count, exponent, position, 2);
        v->kernel->shift(&v->m, x, v->digits);
        if (position == 0) {
            return RSAUTL_OK;
        }
        RU_TRY(ru_mod_poll(&v->base, err));
        ru_vector_square(v, x);
        ru_vector_square(v, x);
    }
}

/* Fills the table with the Montgomery forms of the first powers of the base. */
static void fill_table(const ru_vector_mod *v, size_t count, ru_numbers base)
{
    ru_vector_load(v, v->y, count, base);
    ru_vector_multiply(v, v->y, v->y, v->r_squared);
    v->kernel->table_put(&v->m, v->table, 0, v->one);
    v->kernel->table_put(&v->m, v->table, 1, v->y);
    for (size_t i = 2; i < (size_t)1 << v->window_bits; i++) {
        ru_vector_multiply(v, v->x, i == 2 ? v->y : v->x, v->y);
        v->kernel->table_put(&v->m, v->table, i, v->x);
    }
}

static void look_up(const ru_vector_mod *v, uint64_t *out, size_t count, ru_numbers exponent,
                    size_t position, size_t width)
{
    ru_limbs_digits(v, count, exponent, position, width);
    v->kernel->table_get(&v->m, out, v->table, (size_t)1 << width, v->digits);
}

/* Appends `width` bits to the exponent of x. */
static void append_window(const ru_vector_mod *v, size_t count, ru_numbers exponent,
                          size_t position, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        ru_vector_square(v, v->x);
    }
    look_up(v, v->y, count, exponent, position, width);
    ru_vector_multiply(v, v->x, v->x, v->y);
}

/* x = the Montgomery form of base ^ (exponent >> lowest). */
static rsautl_status raise_above(const ru_vector_mod *v, size_t count, ru_numbers base,
                                 ru_numbers exponent, size_t lowest, rsautl_error *err)
{
    const size_t width = v->window_bits;
    const size_t windows = ru_max(1, ru_div_up(8 * exponent.length - lowest, width));
    size_t position = lowest + (windows - 1) * width;
    fill_table(v, count, base);
    look_up(v, v->x, count, exponent, position, width);
    while (position > lowest) {
        position -= width;
        RU_TRY(ru_mod_poll(&v->base, err));
        append_window(v, count, exponent, position, width);
    }
    return RSAUTL_OK;
}

rsautl_status ru_vector_pow(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                            ru_numbers exponent, rsautl_error *err)
{
    const ru_vector_mod *v = (ru_vector_mod *)mod;
    RU_TRY(raise_above(v, count, base, exponent, 0, err));
    ru_vector_multiply(v, v->x, v->x, v->unit);
    ru_vector_store(v, out, count, v->x);
    return RSAUTL_OK;
}

/* The last multiplication is by the plain base, which also leaves the Montgomery form. */
rsautl_status ru_vector_pow_public(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                                   uint64_t exponent, rsautl_error *err)
{
    const ru_vector_mod *v = (ru_vector_mod *)mod;
    (void)err;
    ru_vector_load(v, v->z, count, base);
    ru_vector_multiply(v, v->y, v->z, v->r_squared);
    memcpy(v->x, v->y, v->number_size);
    for (int bit = 62 - __builtin_clzll(exponent); bit >= 0; bit--) {
        ru_vector_square(v, v->x);
        if (bit > 0 && (exponent >> bit & 1) != 0) {
            ru_vector_multiply(v, v->x, v->x, v->y);
        }
    }
    ru_vector_multiply(v, v->x, v->x, exponent > 1 && exponent % 2 == 1 ? v->z : v->unit);
    ru_vector_store(v, out, count, v->x);
    return RSAUTL_OK;
}

/* Sets of lanes are bit masks, and are secret until they are revealed. */

static size_t lanes_equal(const ru_vector_mod *v, const uint64_t *a, const uint64_t *b)
{
    size_t equal = 0;
    for (size_t lane = 0; lane < v->lanes; lane++) {
        uint64_t difference = 0;
        for (size_t i = lane; i < v->m.limbs * v->lanes; i += v->lanes) {
            difference |= a[i] ^ b[i];
        }
        equal |= ru_ct_is_zero((uint32_t)(difference | difference >> 32)) & (size_t)1 << lane;
    }
    return equal;
}

static void reveal(size_t lanes, size_t count, bool *verdicts)
{
    for (size_t lane = 0; lane < count; lane++) {
        verdicts[lane] = ru_ct_reveal(lanes >> lane & 1);
    }
}

/* y = the number, below n, whose Montgomery form is x. */
static void leave_form(const ru_vector_mod *v)
{
    ru_vector_multiply(v, v->y, v->x, v->unit);
    ru_vector_settle(v, v->y);
}

rsautl_status ru_vector_fermat2(ru_mod *mod, size_t count, bool *passed, rsautl_error *err)
{
    const ru_vector_mod *v = (ru_vector_mod *)mod;
    RU_TRY(ru_vector_power_of_two(v, v->x, count, ru_each(v->order, mod->length), 8 * mod->length,
                                  err));
    leave_form(v);
    reveal(lanes_equal(v, v->y, v->unit), count, passed);
    return RSAUTL_OK;
}

/* The lanes where 2^bits divides n - 1. */
static size_t lanes_divisible(const ru_vector_mod *v, size_t bits)
{
    const size_t length = v->base.length;
    size_t divisible = 0;
    for (size_t lane = 0; lane < v->lanes; lane++) {
        const uint8_t *lowest = v->order + (lane + 1) * length - 1;
        size_t rest = 0;
        for (size_t i = 0; i < length && 8 * i < bits; i++) {
            rest |= *(lowest - i) & ((1U << ru_min(8, bits - 8 * i)) - 1);
        }
        divisible |= ru_ct_is_zero(rest) & (size_t)1 << lane;
    }
    return divisible;
}

/*
 * With n - 1 = 2^s * d and d odd, let x(j) be base ^ ((n - 1) >> j). A lane passes if x(s) is 1, or
 * x(j) is -1 for some j from 1 to s. To keep s secret, every j that it could be is looked at.
 */
rsautl_status ru_vector_miller_rabin(ru_mod *mod, size_t count, ru_numbers base, bool *passed,
                                     rsautl_error *err)
{
    const ru_vector_mod *v = (ru_vector_mod *)mod;
    const ru_numbers order = ru_each(v->order, mod->length);
    const size_t usual = 32;
    const bool unusual = ru_ct_reveal(~ru_ct_is_zero(lanes_divisible(v, usual)));
    size_t j = (unusual ? 8 * mod->length : ru_min(usual, 8 * mod->length)) - 1;
    RU_TRY(raise_above(v, count, base, order, j, err));
    size_t passing = 0;
    for (; j > 0; j--) {
        RU_TRY(ru_mod_poll(mod, err));
        leave_form(v);
        const size_t at_least_j = lanes_divisible(v, j);
        const size_t exactly_j = at_least_j & ~lanes_divisible(v, j + 1);
        passing |= at_least_j & lanes_equal(v, v->y, v->minus_one);
        passing |= exactly_j & lanes_equal(v, v->y, v->unit);
        append_window(v, count, order, j - 1, 1);
    }
    reveal(passing, count, passed);
    return RSAUTL_OK;
}
