/*
 * Ed25519 and Ed448 over the digest (RFC 9580, 5.2.3.4 and 5.2.3.5), whose fields are plain bytes.
 */
#include "format/pgp/key/curve.h"
#include "format/pgp/key/pkey.h"

static bool encode(EVP_PKEY *pkey, bool with_secret, ru_pgp_material *out)
{
    return ru_pgp_native_encode(&ru_pgp_curve_ed25519, pkey, with_secret, out);
}

static bool verify(const ru_pgp_key *key, EVP_PKEY *pkey, const ru_span *fields,
                   const ru_pgp_digest *digest)
{
    (void)key;
    return ru_pgp_pkey_verify_pure(pkey, fields[0], digest);
}

static bool sign(const ru_pgp_key *key, const ru_pgp_digest *digest, ru_buffer *fields)
{
    const size_t size = 2 * key->curve->size;
    uint8_t *signature = ru_buffer_extend(fields, size);
    return signature != NULL && ru_pgp_pkey_sign_pure(key->private_key, digest, signature, size);
}

const ru_pgp_kind ru_pgp_ed25519 = {.name = "ed25519",
                                    .curve = &ru_pgp_curve_ed25519,
                                    .public_layout = {32},
                                    .secret_layout = {32},
                                    .signature_layout = {64},
                                    .accept = ru_pgp_accept_native,
                                    .public_key = ru_pgp_curve_public_key,
                                    .load_secret = ru_pgp_curve_load_secret,
                                    .encode = encode,
                                    .verify = verify,
                                    .sign = sign};

const ru_pgp_kind ru_pgp_ed448 = {.name = "ed448",
                                  .curve = &ru_pgp_curve_ed448,
                                  .public_layout = {57},
                                  .secret_layout = {57},
                                  .signature_layout = {114},
                                  .accept = ru_pgp_accept_native,
                                  .public_key = ru_pgp_curve_public_key,
                                  .load_secret = ru_pgp_curve_load_secret,
                                  .verify = verify,
                                  .sign = sign};
