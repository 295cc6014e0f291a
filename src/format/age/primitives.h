/*
 * The cipher and the hash of every part of age. ChaCha20-Poly1305 comes from OpenSSL, where it is
 * faster than in libgcrypt (docs/performance.md).
 */
#ifndef RU_FORMAT_AGE_PRIMITIVES_H
#define RU_FORMAT_AGE_PRIMITIVES_H

#include <openssl/evp.h>

#include "base/bytes.h"
#include "base/error.h"

#define RU_SPAN_ARRAY(array) ((ru_span){array, sizeof(array)})

#define RU_AGE_FILE_KEY_SIZE 16
#define RU_AGE_KEY_SIZE 32 /* of a cipher key, a hash and a MAC */
#define RU_AGE_NONCE_SIZE 12
#define RU_AGE_TAG_SIZE 16
#define RU_AGE_WRAPPED_SIZE (RU_AGE_FILE_KEY_SIZE + RU_AGE_TAG_SIZE)

typedef struct ru_age_file_key {
    uint8_t bytes[RU_AGE_FILE_KEY_SIZE];
} ru_age_file_key;

/* What one message is sealed with. */
typedef struct ru_age_cipher_key {
    uint8_t key[RU_AGE_KEY_SIZE];
    uint8_t nonce[RU_AGE_NONCE_SIZE];
} ru_age_cipher_key;

/* HKDF-SHA-256. */
RSAUTL_MUST_CHECK rsautl_status ru_age_hkdf(ru_span secret, ru_span salt, const char *info,
                                            uint8_t out[RU_AGE_KEY_SIZE], rsautl_error *err);

/* HMAC-SHA-256, which is also HKDF's first half with the salt as the key. */
RSAUTL_MUST_CHECK rsautl_status ru_age_hmac(ru_span key, ru_span message,
                                            uint8_t out[RU_AGE_KEY_SIZE], rsautl_error *err);

/*
 * Writes the ciphertext and then the tag. *cipher starts as NULL and is kept from call to call on
 * one thread; the caller frees it.
 */
RSAUTL_MUST_CHECK rsautl_status ru_age_seal(EVP_CIPHER_CTX **cipher, const ru_age_cipher_key *key,
                                            ru_span plain, uint8_t *out, rsautl_error *err);

/* `sealed` ends with its tag. A wrong tag is no error, but then `out` must not be used. */
RSAUTL_MUST_CHECK rsautl_status ru_age_open(EVP_CIPHER_CTX **cipher, const ru_age_cipher_key *key,
                                            ru_span sealed, uint8_t *out, bool *authentic,
                                            rsautl_error *err);

/* The same two for a file key. */
RSAUTL_MUST_CHECK rsautl_status ru_age_wrap(const ru_age_cipher_key *key,
                                            const ru_age_file_key *file_key,
                                            uint8_t wrapped[RU_AGE_WRAPPED_SIZE],
                                            rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_age_unwrap(const ru_age_cipher_key *key,
                                              const uint8_t wrapped[RU_AGE_WRAPPED_SIZE],
                                              ru_age_file_key *file_key, bool *authentic,
                                              rsautl_error *err);

#endif
