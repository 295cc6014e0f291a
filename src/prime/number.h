/* Conversion between the public form of a number and OpenSSL's. */
#ifndef RU_PRIME_NUMBER_H
#define RU_PRIME_NUMBER_H

#include <openssl/bn.h>

#include "base/error.h"
#include "rsautl/prime.h"

size_t ru_number_bits(const rsautl_number *number);

bool ru_number_equal(const rsautl_number *a, const rsautl_number *b);

/* Fills `out`, or a new BIGNUM if that is NULL. It returns NULL if memory ran out. */
BIGNUM *ru_number_to_bn(const rsautl_number *number, BIGNUM *out);

/* Returns false if the value is negative or has more than RSAUTL_PRIME_BITS_MAX bits. */
bool ru_number_from_bn(rsautl_number *number, const BIGNUM *value);

/* Rounds down, so an odd p gives (p - 1) / 2. */
void ru_number_halve(rsautl_number *half, const rsautl_number *number);

/* Whether q is (p - 1) / 2. */
bool ru_group_is_safe_form(const rsautl_group *group);

/* Makes a context with `count` numbers, or returns NULL. BN_CTX_free wipes and frees them all. */
BN_CTX *ru_scratch_new(BIGNUM **numbers, size_t count);

/* Returns an error from the calling function if a chain of OpenSSL's arithmetic calls failed. */
#define RU_TRY_BN(succeeded, err)                                                                  \
    RU_TRY((succeeded) ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot compute with big numbers"))

#endif
