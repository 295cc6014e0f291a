/*
 * A session key inside its padding, and the constant-time way out of it (RFC 9580, 5.1.3 and 11.5).
 *
 *     payload  in a version 3 packet, the cipher | session key | checksum (2)
 *     PKCS1    00 02 | random bytes, none zero | 00 | payload          as long as the modulus
 *     PKCS5    payload | n bytes of the value n                        a multiple of 8 bytes
 *     none     the payload without its checksum
 */
#ifndef RU_FORMAT_PGP_KEY_PADDING_H
#define RU_FORMAT_PGP_KEY_PADDING_H

#include "base/ct.h"
#include "cipher/cipher.h"
#include "format/pgp/key/kind.h"

typedef struct ru_pgp_session_key {
    rsautl_cipher cipher; /* which gives the length */
    uint8_t bytes[RU_CIPHER_KEY_MAX];
} ru_pgp_session_key;

/* Pads as the kind of `key` wants it in a packet of version 3 or 6. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_pad(const ru_pgp_key *key, unsigned version,
                                           const ru_pgp_session_key *session, ru_pgp_padded *out,
                                           rsautl_error *err);

/* The session key so far. Every field is secret. */
typedef struct ru_pgp_candidate {
    ru_mask genuine;
    size_t cipher;
    uint8_t key[RU_CIPHER_KEY_MAX];
} ru_pgp_candidate;

/*
 * The key that stands in for one that is padded wrongly: a function of the private key and the
 * packet's fields that nobody else can compute. `cipher` is the one that the data must use, or 0.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_stand_in(const ru_pgp_key *key, const ru_span *fields,
                                                rsautl_cipher cipher, ru_pgp_candidate *out,
                                                rsautl_error *err);

/*
 * Replaces a candidate that is not genuine if padding, length, cipher and checksum are all right.
 * Neither time nor addresses depend on that.
 */
void ru_pgp_unpad(const ru_pgp_key *key, unsigned version, const ru_pgp_padded *padded,
                  rsautl_cipher cipher, ru_pgp_candidate *candidate);

#endif
