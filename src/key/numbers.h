/* Checks on the numbers of an RSA key, none of which OpenSSL makes when it loads one. */
#ifndef RU_KEY_NUMBERS_H
#define RU_KEY_NUMBERS_H

#include "base/error.h"
#include "key/parts.h"

#define RU_RSA_BITS_MIN 1024
#define RU_RSA_BITS_MAX 16384

/* What OpenSSL calls the numbers of each prime, in the order of PKCS #1. */
typedef struct ru_prime_names {
    const char *prime;
    const char *exponent;
    const char *coefficient; /* NULL for the first */
} ru_prime_names;

extern const ru_prime_names ru_key_prime_names[RU_RSA_PRIMES_MAX];

/*
 * Checks *pkey and counts its primes, of which a public key has none. It refuses a key past our
 * limits and one whose modulus or public exponent shows damage, since whatever is encrypted to such
 * a key is lost. A private key repeats its secret in several numbers. If some are wrong but the
 * others confirm the public half, *pkey is replaced by a key in which all are right.
 */
RSAUTL_MUST_CHECK rsautl_status ru_key_check_numbers(EVP_PKEY **pkey, size_t *primes,
                                                     rsautl_error *err);

#endif
