/* Making a key's secret usable. */
#ifndef RU_FORMAT_PGP_KEY_SECRET_H
#define RU_FORMAT_PGP_KEY_SECRET_H

#include "format/pgp/key/lock.h"

ru_pgp_secrecy ru_pgp_key_secrecy(const ru_pgp_key *key);

static inline bool ru_pgp_key_has_secret(const ru_pgp_key *key)
{
    return ru_pgp_key_secrecy(key) >= RU_PGP_SECRET_LOCKED;
}

/*
 * Makes the secret of a key that can sign or decrypt usable. If it is locked, the ui of the key's
 * origin is asked for the passphrase.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_key_unlock(ru_pgp_key *key, rsautl_error *err);

/* Gives `key` the secret of a bare key, which may have more primes than a packet can hold. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_key_adopt(ru_pgp_key *key, EVP_PKEY *pkey,
                                                 rsautl_error *err);

#endif
