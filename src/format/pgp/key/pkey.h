/* Between the numbers in packets and OpenSSL's keys. */
#ifndef RU_FORMAT_PGP_KEY_PKEY_H
#define RU_FORMAT_PGP_KEY_PKEY_H

#include <errno.h>
#include <openssl/core_names.h>
#include <openssl/param_build.h>

#include "format/pgp/key/kind.h"

/*
 * OpenSSL fails alike for bad numbers and for want of memory, which must not pass for a forgery or
 * for damage. Clear errno before such a call, and ask this after it has failed.
 */
static inline rsautl_status ru_pgp_check_memory(rsautl_error *err)
{
    return errno == ENOMEM ? RU_FAIL_MEMORY(err) : RSAUTL_OK;
}

/* Collects the parameters of a key. After a failure every further step does nothing. */
typedef struct ru_pgp_builder {
    OSSL_PARAM_BLD *params;
    BN_CTX *numbers;
    bool ok;
} ru_pgp_builder;

ru_pgp_builder ru_pgp_builder_start(void);

/* A number that lives until the end. It becomes a parameter unless `name` is NULL. */
BIGNUM *ru_pgp_builder_number(ru_pgp_builder *b, const char *name, ru_span value);

/* Frees the builder. NULL if a step has failed or the parameters make no key. */
EVP_PKEY *ru_pgp_builder_finish(ru_pgp_builder *b, const char *type, int selection);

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
