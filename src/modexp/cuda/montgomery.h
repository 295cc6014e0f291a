/*
 * Modular arithmetic by a team of neighbouring threads in a warp, each with RU_CUDA_LIMBS limbs of
 * the number in its registers, lowest rank lowest. R is 2 to the power of the team's bits.
 * Nothing here branches on a value.
 */
#ifndef RU_MODEXP_CUDA_MONTGOMERY_H
#define RU_MODEXP_CUDA_MONTGOMERY_H

#include "modexp/cuda/warp.h"

typedef struct number {
    uint32_t of[SLOTS][RU_CUDA_LIMBS];
} number;

typedef struct team {
    uint32_t size;
    word first; /* the place in the warp of the thread with rank 0 */
    word rank;
    number n;
    word inverse; /* -1 / n modulo 2^32, at rank 0 */
} team;

/* All ones for 1. The optimiser must not see that, or it could skip what the mask discards. */
DEVICE uint32_t mask_of(uint32_t bit)
{
    uint32_t mask = 0 - bit;
    __asm__("" : "+r"(mask));
    return mask;
}

DEVICE uint32_t is_zero(uint32_t value)
{
    return (~value & (value - 1)) >> 31;
}

DEVICE word from_rank(const team *us, word value, uint32_t rank)
{
    word source;
    for (uint32_t t = 0; t < SLOTS; t++) {
        source.of[t] = us->first.of[t] + rank;
    }
    return shuffle(value, source);
}

/* The value `step` ranks up, or 0 where the team ends. */
DEVICE word from_neighbour(const team *us, word value, int step)
{
    word source;
    for (uint32_t t = 0; t < SLOTS; t++) {
        source.of[t] = us->first.of[t] + us->rank.of[t] + (uint32_t)step;
    }
    word got = shuffle(value, source);
    for (uint32_t t = 0; t < SLOTS; t++) {
        got.of[t] = us->rank.of[t] + (uint32_t)step < us->size ? got.of[t] : 0;
    }
    return got;
}

/* Adds to one thread's limbs, and returns what leaves them. */
DEVICE uint32_t add_word(uint32_t *limbs, uint32_t addend)
{
    uint64_t carry = addend;
    for (uint32_t i = 0; i < RU_CUDA_LIMBS; i++) {
        carry += limbs[i];
        limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    return (uint32_t)carry;
}

/*
 * Hands each thread's carry to the next, and returns what leaves the team. That can set off a
 * second carry, which runs on through threads that are all ones. With a bit for each thread, one
 * addition finds everywhere that it goes.
 */
DEVICE word pass_carries(const team *us, number *x, word carry)
{
    word overflow = from_rank(us, carry, us->size - 1);
    const word incoming = from_neighbour(us, carry, -1);
    word starts;
    word passes;
    for (uint32_t t = 0; t < SLOTS; t++) {
        uint32_t ones = UINT32_MAX;
        starts.of[t] = add_word(x->of[t], incoming.of[t]);
        for (uint32_t i = 0; i < RU_CUDA_LIMBS; i++) {
            ones &= x->of[t][i];
        }
        passes.of[t] = is_zero(~ones);
    }
    const uint32_t all_starts = ballot(starts);
    const uint32_t all_passes = ballot(passes);
    const uint64_t members = (UINT64_C(1) << us->size) - 1;
    for (uint32_t t = 0; t < SLOTS; t++) {
        const uint64_t our_starts = all_starts >> us->first.of[t] & members;
        const uint64_t our_passes = all_passes >> us->first.of[t] & members;
        const uint64_t reached = (2 * our_starts + our_passes) ^ our_passes;
        add_word(x->of[t], (uint32_t)(reached >> us->rank.of[t] & 1));
        overflow.of[t] += (uint32_t)(reached >> us->size);
    }
    return overflow;
}

/* Brings x, with its pending carries, from below 2n to below n. */
DEVICE void settle(const team *us, number *x, word carry)
{
    const word overflow = pass_carries(us, x, carry);
    number less;
    for (uint32_t t = 0; t < SLOTS; t++) {
        uint64_t sum = us->rank.of[t] == 0; /* x - n + R = x + ~n + 1 */
        for (uint32_t i = 0; i < RU_CUDA_LIMBS; i++) {
            sum += (uint64_t)x->of[t][i] + (uint32_t)~us->n.of[t][i];
            less.of[t][i] = (uint32_t)sum;
            sum >>= 32;
        }
        carry.of[t] = (uint32_t)sum;
    }
    const word at_least_n = pass_carries(us, &less, carry);
    for (uint32_t t = 0; t < SLOTS; t++) {
        const uint32_t mask = mask_of(overflow.of[t] | at_least_n.of[t]);
        for (uint32_t i = 0; i < RU_CUDA_LIMBS; i++) {
            x->of[t][i] = (less.of[t][i] & mask) | (x->of[t][i] & ~mask);
        }
    }
}

/* Drops one thread's lowest limb, which it returns, and puts `top` above the others. */
DEVICE uint32_t shift_down(uint32_t *limbs, uint32_t top)
{
    const uint32_t lowest = limbs[0];
    for (uint32_t i = 0; i < RU_CUDA_LIMBS; i++) {
        limbs[i] = i + 1 < RU_CUDA_LIMBS ? limbs[i + 1] : top;
    }
    return lowest;
}

/*
 * One thread's share of a running product: rest + even + odd * 2^32. The products of a number's
 * even limbs do not overlap, nor do those of its odd ones, so each kind is one chain, and keeping
 * them apart leaves every product on an aligned pair of registers.
 */
typedef struct partial {
    uint64_t rest; /* below 2^33 */
    uint32_t even[RU_CUDA_LIMBS];
    uint32_t odd[RU_CUDA_LIMBS];
} partial;

DEVICE uint32_t add_chain(uint32_t *sum, const uint32_t *limbs, uint32_t factor)
{
    uint32_t carry = 0;
    for (uint32_t i = 0; i < RU_CUDA_LIMBS; i += 2) {
        chain_link(&carry, i == 0, &sum[i], &sum[i + 1], limbs[i], factor);
    }
    return chain_end(carry);
}

/* Returns the carries out of both chains, in units of 2^(32 * RU_CUDA_LIMBS). */
DEVICE uint64_t add_product(partial *sum, const uint32_t *limbs, uint32_t factor)
{
    const uint32_t even_carry = add_chain(sum->even, limbs, factor);
    return (uint64_t)add_chain(sum->odd, limbs + 1, factor) << 32 | even_carry;
}

/* Drops the lowest 32 bits, which turns odd into even, and appends the carries from above. */
DEVICE void divide(partial *sum, uint64_t above)
{
    const partial old = *sum;
    sum->rest = ((old.rest + old.even[0]) >> 32) + old.even[1];
    for (uint32_t i = 0; i < RU_CUDA_LIMBS; i++) {
        sum->even[i] = old.odd[i];
        sum->odd[i] = i + 2 < RU_CUDA_LIMBS ? old.even[i + 2] : (uint32_t)(above >> 32 * (i % 2));
    }
}

/* sum = (sum + a * digit + q * n) / 2^32, for the q that makes it exact. */
DEVICE void add_row(const team *us, partial sum[SLOTS], const number *a, word digit)
{
    uint64_t above[SLOTS];
    word q;
    word lowest;
    for (uint32_t t = 0; t < SLOTS; t++) {
        above[t] = add_product(&sum[t], a->of[t], digit.of[t]);
        q.of[t] = ((uint32_t)sum[t].rest + sum[t].even[0]) * us->inverse.of[t];
    }
    q = from_rank(us, q, 0);
    for (uint32_t t = 0; t < SLOTS; t++) {
        above[t] += add_product(&sum[t], us->n.of[t], q.of[t]);
        lowest.of[t] = (uint32_t)sum[t].rest + sum[t].even[0];
    }
    lowest = from_neighbour(us, lowest, 1);
    for (uint32_t t = 0; t < SLOTS; t++) {
        divide(&sum[t], above[t] + lowest.of[t]);
    }
}

/* Writes one thread's share as plain limbs, and returns its small carry for the next. */
DEVICE uint32_t gather(uint32_t *limbs, const partial *sum)
{
    uint64_t carry = sum->rest;
    for (uint32_t i = 0; i < RU_CUDA_LIMBS; i++) {
        carry += sum->even[i];
        limbs[i] = (uint32_t)carry;
        carry = (carry >> 32) + sum->odd[i];
    }
    return (uint32_t)carry;
}

/* x = x * y / R modulo n. Both are below n, so the sum ends below 2n. */
DEVICE void multiply(const team *us, number *x, const number *y)
{
    number digits = *y;
    partial sum[SLOTS] = {{0, {0}, {0}}};
    UNROLL(1)
    for (uint32_t rank = 0; rank < us->size; rank++) {
        /* Registers have no index, so the digits rotate; unrolling saves most of the moves. */
        UNROLL(4)
        for (uint32_t row = 0; row < RU_CUDA_LIMBS; row++) {
            word digit;
            for (uint32_t t = 0; t < SLOTS; t++) {
                digit.of[t] = shift_down(digits.of[t], digits.of[t][0]);
            }
            add_row(us, sum, x, from_rank(us, digit, rank));
        }
    }
    word carry;
    for (uint32_t t = 0; t < SLOTS; t++) {
        carry.of[t] = gather(x->of[t], &sum[t]);
    }
    settle(us, x, carry);
}

#endif
