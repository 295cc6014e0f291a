/* Checks on the numbers of an RSA key, none of which OpenSSL makes when it loads one. */
#ifndef RU_KEY_NUMBERS_H
#define RU_KEY_NUMBERS_H

#include "key/key.h"

/*
 * Refuses a key past our limits, and a private one whose numbers do not fit together: what was
 * encrypted to a damaged modulus is lost. Fills `bits`, `primes` and `is_private`.
 */
RSAUTL_MUST_CHECK rsautl_status ru_key_check_numbers(ru_key *key, rsautl_error *err);

#endif
