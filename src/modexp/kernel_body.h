/*
 * The kernel, written once. A file that includes this gets `static const ru_kernel kernel`, and
 * must first define:
 *
 *   vec                      a vector of 64-bit lanes
 *   LIMB_BITS, BLOCK         the size of a limb, and how many of one factor fit in registers
 *   MAX_TERM                 the most that vec_add_low and vec_add_high add together
 *   KERNEL, INLINE, UNROLL   how to declare functions and unroll loops
 *   vec_all(word)            the word in every lane
 *   vec_add, vec_sub, vec_and, vec_or
 *   vec_left(a, counts), vec_right(a, counts), vec_right_by(a, count)    shifts below 64
 *   vec_add_low(sum, a, b), vec_add_high(sum, a, b)
 *
 * The last two add the parts of a product of limbs, a * b = low + high * 2^LIMB_BITS, in one of two
 * ways. Limbs of more than 32 bits have a low part below 2^LIMB_BITS, and the bits of a factor
 * above its limb are ignored. For shorter limbs the low part is the whole product of the factors'
 * low 32 bits, and the high part is 0.
 */
#include "modexp/kernel.h"
#include "modexp/modexp.h"

#define MAX_LIMBS (RU_MAX_MODULUS_BYTES * 8 / LIMB_BITS + 4 * BLOCK)

#include "modexp/kernel_rows.h"
#include "modexp/kernel_schoolbook.h"

/*
 * Karatsuba's method needs an even number of blocks, and pays from eight. A block is added to make
 * the number even only above MAX_DEPTH limbs, which the other method cannot take.
 */
#if LIMB_BITS <= 30
#include "modexp/kernel_karatsuba.h"
#define SUITS_KARATSUBA(limbs) ((limbs) >= 8 * BLOCK && (limbs) % (2 * BLOCK) == 0)
#define BY_SIZE(m, name) (SUITS_KARATSUBA((m)->limbs) ? karatsuba_##name : schoolbook_##name)
#else
_Static_assert(MAX_LIMBS <= MAX_DEPTH, "a column must hold a product of the largest size");
#define BY_SIZE(m, name) schoolbook_##name
#endif

static size_t limbs_for(size_t bits)
{
    const size_t blocks = ru_div_up(bits, BLOCK * LIMB_BITS);
    return BLOCK * (BLOCK * blocks <= MAX_DEPTH ? blocks : blocks + blocks % 2);
}

KERNEL void prepare(const ru_montgomery *m)
{
    BY_SIZE(m, prepare)(m);
}

KERNEL void multiply(const ru_montgomery *m, void *out, const void *a, const void *b, const void *c)
{
    BY_SIZE(m, multiply)(m, out, a, b, c);
}

KERNEL void square(const ru_montgomery *m, void *out, const void *a)
{
    BY_SIZE(m, square)(m, out, a);
}

/* All ones in the lanes whose top bit is clear. */
INLINE vec unless_negative(vec value)
{
    return vec_sub(vec_right_by(value, 63), vec_all(1));
}

KERNEL void subtract_n(const ru_montgomery *m, void *number)
{
    const size_t limbs = m->limbs;
    const vec *const n = (const vec *)m->n;
    vec *const x = number;
    vec difference = vec_all(0);
    for (size_t i = 0; i < limbs; i++) {
        difference = vec_sub(vec_sub(x[i], n[i]), vec_right_by(difference, 63));
    }
    const vec wanted = unless_negative(difference);
    difference = vec_all(0);
    for (size_t i = 0; i < limbs; i++) {
        difference = vec_sub(vec_sub(x[i], vec_and(n[i], wanted)), vec_right_by(difference, 63));
        x[i] = limb_of(difference);
    }
}

KERNEL void shift(const ru_montgomery *m, void *number, const void *counts)
{
    const size_t limbs = m->limbs;
    const vec up = *(const vec *)counts;
    const vec down = vec_sub(vec_all(LIMB_BITS), up);
    vec *const x = number;
    vec carry = vec_all(0);
    for (size_t i = 0; i < limbs; i++) {
        const vec limb = x[i];
        x[i] = vec_or(limb_of(vec_left(limb, up)), carry);
        carry = vec_right(limb, down);
    }
}

/* Where limbs fit in half a lane, two entries share a slot, which halves the scan. */
#define SLOT_SHIFT (LIMB_BITS <= 32 ? 1 : 0)
#define ENTRIES_PER_SLOT ((size_t)1 << SLOT_SHIFT)

/* How far up in its slot an entry lies. */
INLINE vec place_of(vec indices)
{
    return vec_left(vec_and(indices, vec_all(ENTRIES_PER_SLOT - 1)), vec_all(5));
}

KERNEL void table_put(const ru_montgomery *m, void *table, size_t index, const void *number)
{
    const size_t limbs = m->limbs;
    const vec *const x = number;
    const vec place = place_of(vec_all(index));
    vec *const slot = (vec *)table + index / ENTRIES_PER_SLOT * limbs;
    for (size_t i = 0; i < limbs; i++) {
        slot[i] = index % ENTRIES_PER_SLOT == 0 ? x[i] : vec_or(slot[i], vec_left(x[i], place));
    }
}

KERNEL void table_get(const ru_montgomery *m, void *out, const void *table, size_t entries,
                      const void *indices)
{
    const size_t limbs = m->limbs;
    const size_t slots = entries / ENTRIES_PER_SLOT;
    const vec place = place_of(*(const vec *)indices);
    const vec slot = vec_right_by(*(const vec *)indices, SLOT_SHIFT);
    vec *const wanted = (vec *)m->scratch;
    for (size_t s = 0; s < slots; s++) {
        const vec distance = vec_sub(slot, vec_all(s));
        wanted[s] = unless_negative(vec_or(distance, vec_sub(vec_all(0), distance)));
    }
    for (size_t first = 0; first < limbs; first += BLOCK) {
        const vec *from = (const vec *)table + first;
        vec found[BLOCK];
        clear_block(found);
        for (size_t s = 0; s < slots; s++) {
            UNROLL
            for (size_t i = 0; i < BLOCK; i++) {
                found[i] = vec_or(found[i], vec_and(from[s * limbs + i], wanted[s]));
            }
        }
        UNROLL
        for (size_t i = 0; i < BLOCK; i++) {
            ((vec *)out)[first + i] = limb_of(vec_right(found[i], place));
        }
    }
}

static const ru_kernel kernel = {
    .limb_bits = LIMB_BITS,
    .entries_per_slot = ENTRIES_PER_SLOT,
    .limbs_for = limbs_for,
    .prepare = prepare,
    .multiply = multiply,
    .square = square,
    .subtract_n = subtract_n,
    .shift = shift,
    .table_put = table_put,
    .table_get = table_get,
};
