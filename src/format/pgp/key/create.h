/* Making OpenPGP keys. The result is a binary certificate, which ru_pgp_ring_add reads. */
#ifndef RU_FORMAT_PGP_KEY_CREATE_H
#define RU_FORMAT_PGP_KEY_CREATE_H

#include "base/buffer.h"
#include "format/pgp/key/ring.h"
#include "rsautl/ui.h"

/* The first two fields are needed. For each of the others, zero is the default. */
typedef struct ru_pgp_blueprint {
    const ru_key *primary; /* private; RSA certifies, signs and encrypts, Ed25519 the first two */
    const char *user_id;   /* may be NULL in version 6 */
    bool is_v6;            /* and not version 4 */
    bool secret;           /* with the secrets, not just the public certificate */
    bool is_bare; /* dated 2000-01-01 and not now, so that it is the key of ru_pgp_ring_add_bare */
    const rsautl_passphrase *passphrase;   /* locks the secrets */
    const ru_pgp_preferences *preferences; /* its first hash also makes the self-signatures */
    ru_pgp_algorithm subkey;               /* of a new encryption subkey; ECDH means Cv25519 */
    uint64_t expires; /* when the keys expire; 0 and RU_PGP_NEVER both mean never */
    ru_span p, g;     /* for ElGamal: a safe prime and a generator, without leading zeros */
} ru_pgp_blueprint;

/* Checks the length of a user ID, so that a bad one can be refused before a key is made. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_check_user_id(const char *user_id, rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_pgp_create(const ru_pgp_blueprint *blueprint, ru_buffer *out,
                                              rsautl_error *err);

/*
 * Appends a signature by a primary key over itself, and over a subkey or user ID if one is given.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_self_signature_put(ru_buffer *out,
                                                          ru_pgp_statement *statement,
                                                          const ru_pgp_key *subkey, ru_span user_id,
                                                          rsautl_error *err);

/* Appends the subpacket that makes `key` expire at that time, unless that is RU_PGP_NEVER. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_lifetime_put(ru_buffer *out, const ru_pgp_key *key,
                                                    uint64_t expires, rsautl_error *err);

#endif
