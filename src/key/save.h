/* Writing bare keys. Each call appends a whole file. */
#ifndef RU_KEY_SAVE_H
#define RU_KEY_SAVE_H

#include "base/buffer.h"
#include "key/key.h"

/* The rounds of PBKDF2-HMAC-SHA-256 for a locked key. OpenSSL's default is 2048. */
#define RU_KEY_SAVE_ROUNDS 600000

/* PKCS #8 in PEM, under AES-256-CBC unless `passphrase` is NULL. */
RSAUTL_MUST_CHECK rsautl_status ru_key_save_private(const ru_key *key,
                                                    const rsautl_passphrase *passphrase,
                                                    ru_buffer *out, rsautl_error *err);

/* A SubjectPublicKeyInfo: DER if the key came as DER, else PEM. */
RSAUTL_MUST_CHECK rsautl_status ru_key_save_public(const ru_key *key, ru_buffer *out,
                                                   rsautl_error *err);

#endif
