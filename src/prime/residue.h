/* Long numbers modulo single words, without division, and in constant time. */
#ifndef RU_PRIME_RESIDUE_H
#define RU_PRIME_RESIDUE_H

#include "base/bytes.h"
#include "rsautl/prime.h"

typedef size_t ru_word;
#if SIZE_MAX > UINT32_MAX
__extension__ typedef unsigned __int128 ru_double_word;
#else
typedef uint64_t ru_double_word;
#endif

#define RU_WORD_BITS (8 * sizeof(ru_word))

/* Least significant word first. */
typedef struct ru_words {
    size_t count;
    ru_word word[RSAUTL_PRIME_BITS_MAX / RU_WORD_BITS];
} ru_words;

void ru_words_load(ru_words *words, ru_span big_endian);

/* This many independent chains of multiplications keep the multiplier busy. */
#define RU_DIVISORS 4

/* Odd words, usually products of several primes, with their inverses from ru_word_inverse. */
typedef struct ru_divisors {
    ru_word value[RU_DIVISORS];
    ru_word inverse[RU_DIVISORS];
} ru_divisors;

/* The inverse of an odd word modulo W = 2^RU_WORD_BITS. */
static inline ru_word ru_word_inverse(ru_word odd)
{
    /* This start is right in 5 bits, and each step of Newton's method doubles them. */
    ru_word inverse = (3 * odd) ^ 2;
    for (size_t right = 5; right < RU_WORD_BITS; right *= 2) {
        inverse *= 2 - odd * inverse;
    }
    return inverse;
}

/*
 * Gives -n / W^count modulo each divisor, as a value from 0 to the divisor itself. A prime factor
 * of the divisor divides that value exactly if it divides n.
 */
void ru_scaled_residues(const ru_words *n, const ru_divisors *divisors, ru_word out[RU_DIVISORS]);

/* -n modulo each divisor. This one is not constant-time. */
void ru_negated_residues(const ru_words *n, const ru_divisors *divisors, ru_word out[RU_DIVISORS]);

#endif
