/* The final test of whether a public number is prime. It uses only OpenSSL's arithmetic. */
#ifndef RU_PRIME_CONFIRM_H
#define RU_PRIME_CONFIRM_H

#include <openssl/bn.h>

#include "prime/workers.h"

/*
 * Runs BN_check_prime, and shares its Miller-Rabin rounds out among the threads: 64 in all, 128
 * above 2048 bits, or `rounds` if that is more.
 */
RSAUTL_MUST_CHECK rsautl_status ru_confirm_prime(ru_workers *workers, const BIGNUM *n,
                                                 unsigned rounds, bool *prime, rsautl_error *err);

/* Confirms q = (p - 1) / 2 in that way, and proves p from it. */
RSAUTL_MUST_CHECK rsautl_status ru_confirm_safe(ru_workers *workers, const BIGNUM *p,
                                                unsigned rounds, bool *safe, rsautl_error *err);

#endif
