/*
 * EdDSA in versions 4 and 5. A key is an OID and a point, and a signature is R and S as integers.
 */
#include "format/pgp/key/curve.h"
#include "format/pgp/key/pkey.h"

static bool accept(ru_pgp_key *key)
{
    return ru_pgp_accept_curve(key, RU_PGP_EDWARDS);
}

static bool encode(EVP_PKEY *pkey, bool with_secret, ru_pgp_material *out)
{
    return ru_pgp_curve_encode(&ru_pgp_curve_ed25519_legacy, pkey, with_secret, out);
}

static bool verify(const ru_pgp_key *key, EVP_PKEY *pkey, const ru_span *fields,
                   const ru_pgp_digest *digest)
{
    const size_t half = key->curve->size;
    uint8_t signature[RU_PGP_POINT_MAX];
    return ru_pgp_mpi_pad(fields[0], signature, half) &&
           ru_pgp_mpi_pad(fields[1], signature + half, half) &&
           ru_pgp_pkey_verify_pure(pkey, (ru_span){signature, 2 * half}, digest);
}

/* The halves lose their leading zeros on the curve of RFC 9580, and keep them on LibrePGP's. */
static bool sign(const ru_pgp_key *key, const ru_pgp_digest *digest, ru_buffer *fields)
{
    const size_t half = key->curve->size;
    uint8_t signature[RU_PGP_POINT_MAX];
    if (!ru_pgp_pkey_sign_pure(key->private_key, digest, signature, 2 * half)) {
        return false;
    }
    const ru_span halves[RU_PGP_FIELDS_MAX] = {{signature, half}, {signature + half, half}};
    if (key->curve->is_baseline) {
        ru_pgp_mpi_put(fields, halves[0]);
        ru_pgp_mpi_put(fields, halves[1]);
    } else {
        ru_pgp_fields_put(fields, key->kind->signature_layout, halves);
    }
    return true;
}

const ru_pgp_kind ru_pgp_eddsa = {.is_baseline = true,
                                  .public_layout = {RU_PGP_SHORT, RU_PGP_MPI},
                                  .secret_layout = {RU_PGP_MPI},
                                  .signature_layout = {RU_PGP_MPI, RU_PGP_MPI},
                                  .accept = accept,
                                  .public_key = ru_pgp_curve_public_key,
                                  .load_secret = ru_pgp_curve_load_secret,
                                  .encode = encode,
                                  .verify = verify,
                                  .sign = sign};
