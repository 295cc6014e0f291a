/*
 * Encryption by key agreement. The sender makes an ephemeral key on the recipient's curve, both
 * sides reach a shared secret, the kind derives a key-encryption key from it, and AES key wrap
 * (RFC 3394) carries the session key.
 */
#ifndef RU_FORMAT_PGP_KEY_EXCHANGE_H
#define RU_FORMAT_PGP_KEY_EXCHANGE_H

#include "format/pgp/key/curve.h"

/* All of it is wiped after use. */
struct ru_pgp_exchange {
    ru_pgp_point shared; /* the x coordinate */
    uint8_t kek[EVP_MAX_MD_SIZE];
    size_t kek_size; /* 16, 24 or 32 */
};

/* These serve as a kind's `encrypt` and `decrypt`. The fields are the point and the wrapped key. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_exchange_encrypt(const ru_pgp_key *key,
                                                        const ru_pgp_padded *in, ru_buffer *fields,
                                                        rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_pgp_exchange_decrypt(const ru_pgp_key *key,
                                                        const ru_span *fields, ru_pgp_padded *out,
                                                        rsautl_error *err);

#endif
