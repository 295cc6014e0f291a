/* Key derivation functions, from OpenSSL and libgcrypt. */
#ifndef RU_CIPHER_KDF_H
#define RU_CIPHER_KDF_H

#include <openssl/evp.h>

#include "base/bytes.h"
#include "base/error.h"

/* HKDF (RFC 5869). `salt` may be empty, and `out` may be where `secret` is. */
RSAUTL_MUST_CHECK rsautl_status ru_hkdf(const EVP_MD *hash, ru_span secret, ru_span salt,
                                        ru_span info, uint8_t *out, size_t length,
                                        rsautl_error *err);

typedef struct ru_argon2_cost {
    uint8_t passes;
    uint8_t lanes;
    uint8_t memory_log; /* it takes 2^memory_log KiB */
} ru_argon2_cost;

/* 2 GiB. Before version 1.11.1, libgcrypt miscounts 4 GiB and more. */
#define RU_ARGON2_MEMORY_LOG_MAX 21

/* Argon2id (RFC 9106) on the calling thread. libgcrypt 1.10 refuses an empty passphrase. */
RSAUTL_MUST_CHECK rsautl_status ru_argon2id(ru_argon2_cost cost, ru_span passphrase, ru_span salt,
                                            uint8_t *out, size_t length, rsautl_error *err);

#endif
