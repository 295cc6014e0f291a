/* A session key inside its padding, and the constant-time way out of it. */
#ifndef RU_FORMAT_PGP_KEY_FRAME_H
#define RU_FORMAT_PGP_KEY_FRAME_H

#include "base/ct.h"
#include "format/pgp/key/scheme.h"
#include "format/pgp/key/session.h"

/* As the scheme of `key` wants it. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_frame_pad(const ru_pgp_key *key,
                                                 const ru_pgp_session_key *session,
                                                 ru_pgp_padded *out, rsautl_error *err);

/* The session key so far. Every field is secret. */
typedef struct ru_pgp_candidate {
    ru_mask genuine;
    size_t cipher;
    uint8_t key[RU_CIPHER_KEY_MAX];
} ru_pgp_candidate;

/*
 * The key that stands in for a frame that is wrong: a function of the private key and the packet's
 * two fields that nobody else can compute. `cipher` is the one that the data must use, or 0.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_frame_stand_in(const ru_pgp_key *key, const ru_span *fields,
                                                      rsautl_cipher cipher, ru_pgp_candidate *out,
                                                      rsautl_error *err);

/*
 * Replaces a candidate that is not genuine if padding, length, cipher and checksum are all right.
 * Neither time nor addresses depend on that.
 */
void ru_pgp_frame_take(const ru_pgp_key *key, const ru_pgp_padded *padded, rsautl_cipher cipher,
                       ru_pgp_candidate *candidate);

#endif
