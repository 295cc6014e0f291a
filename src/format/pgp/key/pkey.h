/* Signing and verifying with OpenSSL's keys, and writing their numbers into packets. */
#ifndef RU_FORMAT_PGP_KEY_PKEY_H
#define RU_FORMAT_PGP_KEY_PKEY_H

#include "format/pgp/key/kind.h"

/* Checks a signature over a digest. `md` is for RSA, whose padding names the hash, or NULL. */
bool ru_pgp_pkey_verify(EVP_PKEY *pkey, const EVP_MD *md, ru_span signature,
                        const ru_pgp_digest *digest);

/* EdDSA, ML-DSA and SLH-DSA take the digest as their message. */
bool ru_pgp_pkey_verify_pure(EVP_PKEY *pkey, ru_span signature, const ru_pgp_digest *digest);
bool ru_pgp_pkey_sign_pure(EVP_PKEY *pkey, const ru_pgp_digest *digest, uint8_t *signature,
                           size_t size);

/* The key's post-quantum part, or NULL. */
EVP_PKEY *ru_pgp_post_quantum_key(const ru_pgp_key *key);

/* Appends a number, or the one of that name in a key, as an integer. */
void ru_pgp_bignum_put(ru_buffer *out, const BIGNUM *value);
bool ru_pgp_parameter_put(ru_buffer *out, const EVP_PKEY *pkey, const char *name);

#endif
