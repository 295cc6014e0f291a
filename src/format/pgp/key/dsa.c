/* DSA, which we only verify. A key is p, q, g and y, and a signature is r and s. */
#include <openssl/bn.h>

#include "format/pgp/key/kind.h"

enum {
    P_BITS_MAX = 4096,
    Q_BITS_MIN = 160,
    Q_BITS_MAX = 512
};

static bool accept(ru_pgp_key *key)
{
    return ru_pgp_accept_modulus(key, "dsa", P_BITS_MAX);
}

/*
 * FIPS 186-4, 4.7. OpenSSL's own DSA refuses a q of more than 256 bits, which OpenPGP allows. Every
 * number here is public.
 */
static bool verify(const ru_pgp_key *key, EVP_PKEY *pkey, const ru_span *fields,
                   const ru_pgp_digest *digest)
{
    (void)pkey;
    const ru_span *numbers = key->numbers;
    enum {
        P,
        Q,
        G,
        Y,
        R,
        S,
        Z,
        W,
        V,
        COUNT
    };
    const ru_span given[COUNT] = {numbers[0],
                                  numbers[1],
                                  numbers[2],
                                  numbers[3],
                                  fields[0],
                                  fields[1],
                                  {digest->bytes, digest->size}};
    const size_t q_bits = ru_pgp_mpi_bits(given[Q]);
    BIGNUM *n[COUNT] = {0};
    BN_CTX *context = BN_CTX_new();
    bool good = context != NULL && q_bits >= Q_BITS_MIN && q_bits <= Q_BITS_MAX &&
                given[R].length > 0 && ru_pgp_mpi_less(given[R], given[Q]) &&
                ru_pgp_mpi_less(given[S], given[Q]);
    for (size_t i = 0; good && i < COUNT; i++) {
        n[i] = BN_bin2bn(given[i].data, (int)given[i].length, NULL);
        good = n[i] != NULL;
    }
    good = good && BN_rshift(n[Z], n[Z], (int)(ru_max(8 * digest->size, q_bits) - q_bits)) == 1 &&
           BN_mod_inverse(n[W], n[S], n[Q], context) != NULL &&
           BN_mod_mul(n[Z], n[Z], n[W], n[Q], context) == 1 &&
           BN_mod_mul(n[W], n[R], n[W], n[Q], context) == 1 &&
           BN_mod_exp2_mont(n[V], n[G], n[Z], n[Y], n[W], n[P], context, NULL) == 1 &&
           BN_mod(n[V], n[V], n[Q], context) == 1 && BN_cmp(n[V], n[R]) == 0;
    for (size_t i = 0; i < COUNT; i++) {
        BN_free(n[i]);
    }
    BN_CTX_free(context);
    return good;
}

const ru_pgp_kind ru_pgp_dsa = {.is_baseline = true,
                                .public_layout = {RU_PGP_MPI, RU_PGP_MPI, RU_PGP_MPI, RU_PGP_MPI},
                                .signature_layout = {RU_PGP_MPI, RU_PGP_MPI},
                                .accept = accept,
                                .verify = verify};
