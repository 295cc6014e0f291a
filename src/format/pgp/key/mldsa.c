/*
 * ML-DSA together with EdDSA (RFC 9980, 5), which we only verify. A key and a signature each have
 * the EdDSA part first, and both signatures must be good.
 */
#include "format/pgp/key/curve.h"
#include "format/pgp/key/pkey.h"

static bool accept(ru_pgp_key *key)
{
    const bool is_sound = ru_pgp_accept_native(key);
    key->post_quantum = key->algorithm == RU_PGP_MLDSA65 ? "ML-DSA-65" : "ML-DSA-87";
    key->post_quantum_key = key->numbers[1];
    key->digest_min = 32; /* beside Ed448 too */
    return is_sound && ru_pgp_accept_if(key, key->version == 6);
}

static bool verify(const ru_pgp_key *key, EVP_PKEY *pkey, const ru_span *fields,
                   const ru_pgp_digest *digest)
{
    EVP_PKEY *lattice = ru_pgp_post_quantum_key(key);
    const bool good = lattice != NULL && ru_pgp_pkey_verify_pure(pkey, fields[0], digest) &&
                      ru_pgp_pkey_verify_pure(lattice, fields[1], digest);
    EVP_PKEY_free(lattice);
    return good;
}

const ru_pgp_kind ru_pgp_mldsa65 = {.name = "mldsa65_ed25519",
                                    .curve = &ru_pgp_curve_ed25519,
                                    .public_layout = {32, 1952},
                                    .signature_layout = {64, 3309},
                                    .accept = accept,
                                    .public_key = ru_pgp_curve_public_key,
                                    .verify = verify};

const ru_pgp_kind ru_pgp_mldsa87 = {.name = "mldsa87_ed448",
                                    .curve = &ru_pgp_curve_ed448,
                                    .public_layout = {57, 2592},
                                    .signature_layout = {114, 4627},
                                    .accept = accept,
                                    .public_key = ru_pgp_curve_public_key,
                                    .verify = verify};
