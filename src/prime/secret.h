/* The secret primes of an RSA key. */
#ifndef RU_PRIME_SECRET_H
#define RU_PRIME_SECRET_H

#include "modexp/modexp.h"
#include "prime/range.h"
#include "rsautl/pool.h"

#define RU_RSA_EXPONENT 65537

/* Whether n is not 1 modulo RU_RSA_EXPONENT, as a prime of the key must be. Constant-time. */
bool ru_suits_rsa_exponent(ru_span n);

/*
 * Writes `count` independent primes of the range, range->length bytes each, that suit the
 * exponent. Every candidate is drawn afresh and only its rejection is revealed, so what the
 * time tells is about numbers that are thrown away.
 */
RSAUTL_MUST_CHECK rsautl_status ru_secret_primes(const ru_backend *backend, rsautl_pool *pool,
                                                 const ru_range *range, size_t count,
                                                 uint8_t *primes, rsautl_error *err);

#endif
