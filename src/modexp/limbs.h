/*
 * The state of a vector back end, and the conversion between big-endian bytes and its limbs.
 *
 * With N = 2^(8 * length), above every modulus n, there are enough limbs for R >= 256 N. So a
 * Montgomery product a * b / R is below 4n whenever a * b <= 256 N n, and numbers are brought
 * below n only on their way out. The Montgomery form of x is x * R modulo n.
 */
#ifndef RU_MODEXP_LIMBS_H
#define RU_MODEXP_LIMBS_H

#include "modexp/backend.h"
#include "modexp/kernel.h"

typedef struct ru_vector_mod {
    ru_mod base;
    const ru_kernel *kernel;
    size_t lanes;
    size_t number_size; /* in bytes */
    size_t size;        /* of the whole allocation */
    unsigned window_bits;
    ru_montgomery m;
    uint64_t *unit;      /* the number 1 */
    uint64_t *one;       /* its Montgomery form, below n */
    uint64_t *minus_one; /* the number n - 1 */
    uint64_t *r_squared; /* below 32n */
    uint64_t *x, *y, *z; /* working numbers */
    uint64_t *piece;     /* ru_vector_load's own */
    uint64_t *digits;    /* one working vector */
    uint64_t *table;
    uint8_t *order; /* n - 1 as bytes, for each lane */
} ru_vector_mod;

/* Gives the bytes of a lane. Lanes past `count` repeat the last one. */
static inline const uint8_t *ru_lane(ru_numbers numbers, size_t count, size_t lane)
{
    return numbers.stride == 0 ? numbers.data
                               : numbers.data + ru_min(lane, count - 1) * numbers.stride;
}

/* Loads one number's worth of limbs, from limb `first` up. */
void ru_limbs_load(const ru_vector_mod *v, uint64_t *out, size_t count, ru_numbers in,
                   size_t first);
void ru_limbs_store(const ru_vector_mod *v, uint8_t *out, size_t count, const uint64_t *in);

/* Sets v->digits to the `width` bits, at most 8, from bit `position` up. */
void ru_limbs_digits(const ru_vector_mod *v, size_t count, ru_numbers in, size_t position,
                     size_t width);

static inline void ru_vector_multiply(const ru_vector_mod *v, uint64_t *out, const uint64_t *a,
                                      const uint64_t *b)
{
    v->kernel->multiply(&v->m, out, a, b, NULL);
}

static inline void ru_vector_square(const ru_vector_mod *v, uint64_t *x)
{
    v->kernel->square(&v->m, x, x);
}

/* Gives a number below 4N that is congruent to `in`. */
void ru_vector_load(const ru_vector_mod *v, uint64_t *out, size_t count, ru_numbers in);

/* Brings x from below 4n to below n. */
void ru_vector_settle(const ru_vector_mod *v, uint64_t *x);

/* Settles x and writes it out. */
void ru_vector_store(const ru_vector_mod *v, uint8_t *out, size_t count, uint64_t *x);

#endif
