/*
 * The secret part of a key packet, plain or locked by a passphrase (RFC 9580, 5.5.3).
 *
 *     version 4   usage | lock | fields | check
 *     version 5   usage | length | lock | length (4) | fields | check
 *     version 6   usage | length, if locked | lock | fields | check, if locked
 *     lock        cipher | AEAD algorithm | in version 6, a length | S2K | IV or nonce
 *
 * Usage 0 has no lock. The check is a sum for usages 0 and 255, SHA-1 for 254, and the AEAD tag for
 * 253, which alone names an AEAD algorithm.
 */
#ifndef RU_FORMAT_PGP_KEY_LOCK_H
#define RU_FORMAT_PGP_KEY_LOCK_H

#include "format/pgp/key/key.h"

/* In rising order of usefulness. */
typedef enum ru_pgp_secrecy {
    RU_PGP_SECRET_ABSENT,
    RU_PGP_SECRET_STUB, /* gpg's mark for a secret that is offline or on a smart card */
    RU_PGP_SECRET_LOCKED,
    RU_PGP_SECRET_OPEN /* usable without a passphrase */
} ru_pgp_secrecy;

/* The state of the secret in the key's packet. */
ru_pgp_secrecy ru_pgp_lock_state(const ru_pgp_key *key);

/* Fills an empty buffer with the secret fields, asking the ui of the key's origin if need be. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_lock_open(const ru_pgp_key *key, ru_buffer *fields,
                                                 rsautl_error *err);

/* Appends the secret part of a version 4 or 6 key. `passphrase` may be NULL. Uses up `fields`. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_lock_put(ru_buffer *out, const ru_pgp_key *key,
                                                ru_buffer *fields,
                                                const rsautl_passphrase *passphrase,
                                                rsautl_error *err);

#define RU_PGP_FAIL_DAMAGED_SECRET(err, key)                                                       \
    RU_FAIL(err, RSAUTL_ERR_KEY, "the secret of key %s is damaged", (key)->description)

#endif
