/* Copying the numbers of a key out of OpenSSL. */
#ifndef RU_RSA_NUMBERS_H
#define RU_RSA_NUMBERS_H

#include "rsa/rsa.h"

/* Fills in the modulus and the exponent. */
RSAUTL_MUST_CHECK rsautl_status ru_rsa_read_public(ru_rsa *rsa, rsautl_error *err);

/* Fills in the factors. False if the tuned path cannot take them. */
bool ru_rsa_read_factors(ru_rsa *rsa);

#endif
