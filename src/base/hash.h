/* OpenSSL's hashes, with its failures as our errors. */
#ifndef RU_BASE_HASH_H
#define RU_BASE_HASH_H

#include <openssl/evp.h>

#include "base/bytes.h"
#include "base/error.h"

/* Starts a running hash. Free it with EVP_MD_CTX_free. After a failure *state is NULL. */
RSAUTL_MUST_CHECK rsautl_status ru_hash_start(const EVP_MD *md, EVP_MD_CTX **state,
                                              rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_hash_add(EVP_MD_CTX *state, ru_span data, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_hash_end(EVP_MD_CTX *state, uint8_t *digest, rsautl_error *err);

/* Hashes the parts, one after another. `digest` must have room for the result. */
RSAUTL_MUST_CHECK rsautl_status ru_hash_parts(const EVP_MD *md, const ru_span *parts, size_t count,
                                              uint8_t *digest, rsautl_error *err);

/* The same with SHAKE256, which gives any number of bytes. */
RSAUTL_MUST_CHECK rsautl_status ru_shake256(const ru_span *parts, size_t count, uint8_t *out,
                                            size_t length, rsautl_error *err);

#endif
