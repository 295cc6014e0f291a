/*
 * The numbers of a private RSA key. Those that follow from the primes are derived with OpenSSL's
 * arithmetic, in the constant-time mode that its own key generation uses. Each function returns
 * false if OpenSSL failed.
 */
#ifndef RU_KEY_PARTS_H
#define RU_KEY_PARTS_H

#include <openssl/bn.h>
#include <openssl/evp.h>
#include <stdbool.h>

#define RU_RSA_PRIMES_MAX 5 /* OpenSSL's limit */

/* The numbers belong to `scratch`, and BN_CTX_free wipes and frees them all. */
typedef struct ru_rsa_parts {
    size_t count; /* of primes */
    BN_CTX *scratch;
    BIGNUM *n;
    BIGNUM *e;
    BIGNUM *d;
    BIGNUM *primes[RU_RSA_PRIMES_MAX];
    BIGNUM *exponents[RU_RSA_PRIMES_MAX];
    BIGNUM *coefficients[RU_RSA_PRIMES_MAX]; /* the first prime has none */
    BIGNUM *temporary[3];
} ru_rsa_parts;

/* Allocates `scratch` and the numbers. The caller frees `scratch` after a failure too. */
bool ru_rsa_parts_init(ru_rsa_parts *key);

/* Computes n, d, the exponents and the coefficients from e and the primes. */
bool ru_rsa_parts_derive(ru_rsa_parts *key);

/* Makes an OpenSSL key of the numbers. *pkey is NULL after a failure. */
bool ru_rsa_parts_assemble(const ru_rsa_parts *key, EVP_PKEY **pkey);

#endif
