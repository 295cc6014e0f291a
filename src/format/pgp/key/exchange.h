/*
 * Encryption by key agreement. The sender makes an ephemeral key on the recipient's curve, both
 * sides reach a shared secret, the kind derives a key-encryption key from it, and AES key wrap
 * (RFC 3394) carries the session key. A hybrid kind also mixes in a secret from ML-KEM. The fields
 * are
 *
 *     ephemeral point | for a hybrid, the ML-KEM ciphertext | length | wrapped key
 *
 * Without padding, a version 3 packet has the cipher in the clear: after the length, or for Kyber
 * in a field of its own before it.
 */
#ifndef RU_FORMAT_PGP_KEY_EXCHANGE_H
#define RU_FORMAT_PGP_KEY_EXCHANGE_H

#include "format/pgp/key/curve.h"

/* All of it is wiped after use. */
struct ru_pgp_exchange {
    EVP_PKEY *own, *peer;
    ru_pgp_point ephemeral, recipient; /* without a prefix */
    ru_pgp_point shared;               /* the x coordinate */
    ru_span mlkem_ciphertext;
    uint8_t sent_ciphertext[RU_MLKEM1024_CIPHERTEXT_SIZE]; /* the sender keeps it here */
    uint8_t mlkem_secret[RU_MLKEM_SECRET_SIZE];
    ru_span cipher; /* its byte, if that is in the clear */
    uint8_t kek[EVP_MAX_MD_SIZE];
    size_t kek_size; /* 16, 24 or 32 */
};

/* These serve as a kind's `encrypt` and `decrypt`. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_exchange_encrypt(const ru_pgp_key *key,
                                                        const ru_pgp_padded *in, ru_buffer *fields,
                                                        rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_pgp_exchange_decrypt(const ru_pgp_key *key,
                                                        const ru_span *fields, ru_pgp_padded *out,
                                                        rsautl_error *err);

/* Serves as a hybrid's `load_secret`. The fields are the scalar and the private ML-KEM key. */
bool ru_pgp_hybrid_load_secret(ru_pgp_key *key, const ru_span *secrets);

#endif
