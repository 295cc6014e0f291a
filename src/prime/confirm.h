/* The last word on whether a public number is prime. It rests on OpenSSL alone. */
#ifndef RU_PRIME_CONFIRM_H
#define RU_PRIME_CONFIRM_H

#include <openssl/bn.h>

#include "prime/crew.h"

/*
 * BN_check_prime, with its Miller-Rabin rounds shared out among the threads: 64 in all, 128 above
 * 2048 bits, or `rounds` if that is more.
 */
RSAUTL_MUST_CHECK rsautl_status ru_confirm_prime(ru_crew *crew, const BIGNUM *n, unsigned rounds,
                                                 bool *prime, rsautl_error *err);

/* Confirms q = (p - 1) / 2 in that way, and proves p from it. */
RSAUTL_MUST_CHECK rsautl_status ru_confirm_safe(ru_crew *crew, const BIGNUM *p, unsigned rounds,
                                                bool *safe, rsautl_error *err);

#endif
