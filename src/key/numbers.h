/* Checks on the numbers of an RSA key, none of which OpenSSL makes when it loads one. */
#ifndef RU_KEY_NUMBERS_H
#define RU_KEY_NUMBERS_H

#include "key/key.h"

#define RU_RSA_PRIMES_MAX 5 /* OpenSSL's */

/* What OpenSSL calls the numbers of each prime, in the order of PKCS #1. */
typedef struct ru_prime_names {
    const char *prime;
    const char *exponent;
    const char *coefficient; /* NULL for the first */
} ru_prime_names;

extern const ru_prime_names ru_key_prime_names[RU_RSA_PRIMES_MAX];

/*
 * Refuses a key past our limits, a private one whose numbers do not fit together, and a public one
 * with a small factor: what was encrypted to a damaged modulus is lost. Fills `bits`, `primes` and
 * `is_private`.
 */
RSAUTL_MUST_CHECK rsautl_status ru_key_check_numbers(ru_key *key, rsautl_error *err);

#endif
