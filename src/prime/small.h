/* The small primes, by the sieve of Eratosthenes. */
#ifndef RU_PRIME_SMALL_H
#define RU_PRIME_SMALL_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct ru_prime_list {
    uint32_t *primes;
    size_t count;
} ru_prime_list;

/* The odd primes up to `bound`, in order. The caller frees list->primes. */
RSAUTL_MUST_CHECK rsautl_status ru_prime_list_make(uint32_t bound, ru_prime_list *list,
                                                   rsautl_error *err);

/*
 * All primes from 5 to a bound that is too large for a list, in parts that any thread can make by
 * itself. A part is a stretch of one residue class modulo 2 * 3 * 5 * 7 * 11: that skips four
 * numbers in five, and fits the first-level cache.
 */
typedef struct ru_prime_parts {
    uint32_t bound;
    size_t count;
    ru_prime_list base; /* up to the square root of the bound */
    /* The inverse of 2310 modulo each base prime. There are 6541 odd primes of 16 bits. */
    uint16_t inverses[6541];
} ru_prime_parts;

#define RU_PRIME_PART_MAX 32768

typedef struct ru_prime_part {
    size_t count;
    uint32_t primes[RU_PRIME_PART_MAX];
    uint8_t is_prime[RU_PRIME_PART_MAX];
} ru_prime_part;

/* `bound` is at least 13. Clear *parts after a failure too. */
RSAUTL_MUST_CHECK rsautl_status ru_prime_parts_init(ru_prime_parts *parts, uint32_t bound,
                                                    rsautl_error *err);
void ru_prime_parts_get(const ru_prime_parts *parts, size_t index, ru_prime_part *part);
void ru_prime_parts_clear(ru_prime_parts *parts);

#endif
