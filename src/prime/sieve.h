/* Wiener's combined sieve: it strikes out p when p or q = (p - 1) / 2 has a small factor. */
#ifndef RU_PRIME_SIEVE_H
#define RU_PRIME_SIEVE_H

#include <openssl/bn.h>

#include "prime/workers.h"

/* Every safe prime above 7 that has 2 as a square is 23 modulo 24. */
#define RU_SIEVE_STEP 24

typedef struct ru_survivors {
    uint32_t *steps; /* ascending; the caller frees them */
    size_t count;
} ru_survivors;

/*
 * Sieves p = start + RU_SIEVE_STEP * k for k below `length`, by all primes up to `depth`, which is
 * at least 13. `start` is 23 modulo 24, and its half is above `depth`.
 */
RSAUTL_MUST_CHECK rsautl_status ru_sieve(ru_workers *workers, const BIGNUM *start, uint32_t length,
                                         uint32_t depth, ru_survivors *survivors,
                                         rsautl_error *err);

#endif
