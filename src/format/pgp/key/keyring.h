/* OpenPGP's certificates as an entry of a set of keys. */
#ifndef RU_FORMAT_PGP_KEY_KEYRING_H
#define RU_FORMAT_PGP_KEY_KEYRING_H

#include "format/pgp/key/ring.h"
#include "key/set.h"

extern const ru_key_loader ru_pgp_key_loader;
extern const ru_signature_ops ru_pgp_signature_ops;

/*
 * The set's OpenPGP keys as one ring, to which its bare keys are added now. *ring is NULL for no
 * set or an empty one.
 */
RSAUTL_MUST_CHECK rsautl_status ru_keys_as_ring(rsautl_keys *keys, const ru_pgp_ring **ring,
                                                rsautl_error *err);

#endif
