/* ECDSA, which we only verify. A key is an OID and a point, and a signature is r and s. */
#include <openssl/ec.h>

#include "format/pgp/key/curve.h"
#include "format/pgp/key/pkey.h"

static bool accept(ru_pgp_key *key)
{
    return ru_pgp_accept_curve(key, RU_PGP_WEIERSTRASS);
}

static bool verify(const ru_pgp_key *key, EVP_PKEY *pkey, const ru_span *fields,
                   const ru_pgp_digest *digest)
{
    (void)key;
    ECDSA_SIG *pair = ECDSA_SIG_new();
    BIGNUM *r = BN_bin2bn(fields[0].data, (int)fields[0].length, NULL);
    BIGNUM *s = BN_bin2bn(fields[1].data, (int)fields[1].length, NULL);
    uint8_t *der = NULL;
    int length = 0;
    if (pair != NULL && ECDSA_SIG_set0(pair, r, s) == 1) {
        length = i2d_ECDSA_SIG(pair, &der);
    } else {
        BN_free(r);
        BN_free(s);
    }
    const bool good =
        length > 0 && ru_pgp_pkey_verify(pkey, NULL, (ru_span){der, (size_t)length}, digest);
    OPENSSL_free(der);
    ECDSA_SIG_free(pair);
    return good;
}

const ru_pgp_kind ru_pgp_ecdsa = {.is_baseline = true,
                                  .public_layout = {RU_PGP_SHORT, RU_PGP_MPI},
                                  .signature_layout = {RU_PGP_MPI, RU_PGP_MPI},
                                  .accept = accept,
                                  .public_key = ru_pgp_curve_public_key,
                                  .verify = verify};
