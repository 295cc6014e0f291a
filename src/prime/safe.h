/* The search for safe primes. */
#ifndef RU_PRIME_SAFE_H
#define RU_PRIME_SAFE_H

#include "prime/paramgen.h"

RSAUTL_MUST_CHECK rsautl_status ru_method_safe(ru_paramgen *gen, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_method_naive(ru_paramgen *gen, rsautl_error *err);

/* An interval's steps, and the largest sieving prime. They decide the speed, not the result. */
typedef struct ru_sieve_plan {
    uint32_t length;
    uint32_t depth;
} ru_sieve_plan;

/* Moves p up to the first safe prime that is 23 modulo 24. It must be reached within p's bits. */
RSAUTL_MUST_CHECK rsautl_status ru_next_safe_prime(ru_workers *workers, ru_sieve_plan plan,
                                                   unsigned rounds, BIGNUM *p, rsautl_error *err);

#endif
