/* Between the numbers in key packets and OpenSSL's keys. Not for ElGamal or DSA. */
#ifndef RU_FORMAT_PGP_KEY_PKEY_H
#define RU_FORMAT_PGP_KEY_PKEY_H

#include <errno.h>

#include "format/pgp/key/key.h"

/*
 * OpenSSL fails alike for bad numbers and for want of memory, which must not pass for a forgery or
 * for damage. Clear errno before such a call, and ask this after it has failed.
 */
static inline rsautl_status ru_pgp_check_memory(rsautl_error *err)
{
    return errno == ENOMEM ? RU_FAIL_MEMORY(err) : RSAUTL_OK;
}

/* These three give NULL for numbers that make no key. */

EVP_PKEY *ru_pgp_public_pkey(const ru_pgp_key *key);

/* Another point on the curve of `key`. */
EVP_PKEY *ru_pgp_point_pkey(const ru_pgp_key *key, ru_span point);

/* From the packet's secret numbers (RSA: d, p, q, u), which must match the public ones. */
EVP_PKEY *ru_pgp_private_pkey(const ru_pgp_key *key, const ru_span *secrets);

/* Appends the point of a key on any of our curves as an integer. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_point_put(ru_buffer *out, EVP_PKEY *pkey, rsautl_error *err);

/* For RSA, Ed25519 and X25519: the body of a public key packet, and the secret numbers. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_public_put(ru_buffer *out, EVP_PKEY *pkey, uint32_t created,
                                                  rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_pgp_secrets_put(ru_buffer *out, const EVP_PKEY *pkey,
                                                   rsautl_error *err);

/* What stands before the numbers in a key packet. */
void ru_pgp_key_head_put(ru_buffer *out, uint32_t created, ru_pgp_algorithm algorithm);

/* Appends the named number of an RSA key. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_parameter_put(ru_buffer *out, const EVP_PKEY *pkey,
                                                     const char *name, rsautl_error *err);

#endif
