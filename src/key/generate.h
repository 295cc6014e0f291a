/* New RSA keys, with e = 65537 and primes that meet the conditions of FIPS 186-5, A.1.3. */
#ifndef RU_KEY_GENERATE_H
#define RU_KEY_GENERATE_H

#include <openssl/evp.h>

#include "base/error.h"
#include "rsautl/backend.h"
#include "rsautl/pool.h"

typedef struct ru_rsa_request {
    size_t bits;   /* RU_RSA_BITS_MIN to RU_RSA_BITS_MAX */
    size_t primes; /* 2 to 4; four need 4096 bits */
    rsautl_backend backend;
    rsautl_pool *pool;
} ru_rsa_request;

/* RSAUTL_ERR_USAGE for a request outside the limits. */
RSAUTL_MUST_CHECK rsautl_status ru_rsa_generate(const ru_rsa_request *request, EVP_PKEY **pkey,
                                                rsautl_error *err);

#endif
