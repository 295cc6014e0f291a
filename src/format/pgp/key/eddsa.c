/* EdDSA over the digest. A key is an OID and a point, and a signature is R and S as integers. */
#include "format/pgp/key/curve.h"

static bool accept(ru_pgp_key *key)
{
    key->digest_min = 32;
    return ru_pgp_accept_curve(key, RU_PGP_EDWARDS);
}

static bool encode(EVP_PKEY *pkey, bool with_secret, ru_pgp_material *out)
{
    return ru_pgp_curve_encode(&ru_pgp_curve_ed25519, pkey, with_secret, out);
}

static bool verify(const ru_pgp_key *key, EVP_PKEY *pkey, const ru_span *fields,
                   const ru_pgp_digest *digest)
{
    const size_t half = key->curve->size;
    uint8_t signature[RU_PGP_POINT_MAX];
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const bool good =
        context != NULL && ru_pgp_mpi_pad(fields[0], signature, half) &&
        ru_pgp_mpi_pad(fields[1], signature + half, half) &&
        EVP_DigestVerifyInit(context, NULL, NULL, NULL, pkey) == 1 &&
        EVP_DigestVerify(context, signature, 2 * half, digest->bytes, digest->size) == 1;
    EVP_MD_CTX_free(context);
    return good;
}

static bool sign(const ru_pgp_key *key, const ru_pgp_digest *digest, ru_buffer *fields)
{
    const size_t half = key->curve->size;
    uint8_t signature[RU_PGP_POINT_MAX];
    size_t length = sizeof signature;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const bool done = context != NULL &&
                      EVP_DigestSignInit(context, NULL, NULL, NULL, key->private_key) == 1 &&
                      EVP_DigestSign(context, signature, &length, digest->bytes, digest->size) == 1;
    EVP_MD_CTX_free(context);
    if (done) {
        const ru_span halves[RU_PGP_FIELDS_MAX] = {{signature, half}, {signature + half, half}};
        ru_pgp_fields_put(fields, key->kind->signature_layout, halves);
    }
    return done;
}

const ru_pgp_kind ru_pgp_eddsa = {.public_layout = {RU_PGP_SHORT, RU_PGP_MPI},
                                  .secret_layout = {RU_PGP_MPI},
                                  .signature_layout = {RU_PGP_MPI, RU_PGP_MPI},
                                  .accept = accept,
                                  .public_key = ru_pgp_curve_public_key,
                                  .load_secret = ru_pgp_curve_load_secret,
                                  .encode = encode,
                                  .verify = verify,
                                  .sign = sign};
