/* The search for safe primes, from a start of the caller's choice. */
#ifndef RU_PRIME_SAFE_H
#define RU_PRIME_SAFE_H

#include <openssl/bn.h>

#include "prime/crew.h"

/* How to sieve. It decides the speed, never the result. */
typedef struct ru_sieve_plan {
    uint32_t length;
    uint32_t depth;
} ru_sieve_plan;

ru_sieve_plan ru_sieve_plan_for(size_t bits, rsautl_backend backend);

/* Moves p up to the first safe prime that is 23 modulo 24. It must be reached within p's bits. */
RSAUTL_MUST_CHECK rsautl_status ru_next_safe_prime(ru_crew *crew, ru_sieve_plan plan,
                                                   unsigned rounds, BIGNUM *p, rsautl_error *err);

#endif
