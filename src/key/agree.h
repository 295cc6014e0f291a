/* Diffie-Hellman on elliptic curves, from OpenSSL. */
#ifndef RU_KEY_AGREE_H
#define RU_KEY_AGREE_H

#include <openssl/evp.h>

#include "base/bytes.h"
#include "base/error.h"

#define RU_X25519_SIZE 32
#define RU_P256_POINT_SIZE 65 /* uncompressed */

/*
 * Computes the shared secret. *length gives the room in `shared`, and gets the secret's size. False
 * if `peer` is NULL, is not on the curve or has a small order. The calls below do the same with
 * keys that are plain bytes.
 */
bool ru_agree_pkeys(EVP_PKEY *own, EVP_PKEY *peer, uint8_t *shared, size_t *length);

typedef struct ru_curve {
    const char *type;   /* OpenSSL's name for the type of key */
    const char *group;  /* and for the curve, where the type has several */
    size_t public_size; /* of a public key that is written here */
    size_t secret_size; /* of a private key, and of a shared secret */
} ru_curve;

extern const ru_curve ru_x25519;
/* P-256 serves only the sender. A point may be compressed, and the secret is an x coordinate. */
extern const ru_curve ru_p256;

RSAUTL_MUST_CHECK rsautl_status ru_curve_public(const ru_curve *curve, const uint8_t *private_key,
                                                uint8_t *public_key, rsautl_error *err);

/*
 * The recipient's side. *agreed is false, which is no error, if `peer` has the wrong size or a
 * small order, so that the secret would be all zeros. The caller wipes `shared`.
 */
RSAUTL_MUST_CHECK rsautl_status ru_agree(const ru_curve *curve, const uint8_t *private_key,
                                         ru_span peer, uint8_t *shared, bool *agreed,
                                         rsautl_error *err);

/*
 * The sender's side, with a fresh key whose public half goes to `ephemeral`. RSAUTL_ERR_KEY if
 * `recipient` is no usable point. The caller wipes `shared`.
 */
RSAUTL_MUST_CHECK rsautl_status ru_agree_ephemeral(const ru_curve *curve, ru_span recipient,
                                                   uint8_t *ephemeral, uint8_t *shared,
                                                   rsautl_error *err);

/* Rewrites a public key in the form of `public_size` bytes. RSAUTL_ERR_KEY if it is no point. */
RSAUTL_MUST_CHECK rsautl_status ru_curve_uncompress(const ru_curve *curve, ru_span point,
                                                    uint8_t *public_key, rsautl_error *err);

#endif
