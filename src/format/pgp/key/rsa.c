/* RSA with PKCS #1 v1.5. The public fields are n and e, and the secret ones d, p, q and u. */
#include <openssl/rsa.h>

#include "format/pgp/key/pkey.h"
#include "key/import.h"

#define EXPONENT_MAX 8 /* bytes */

static bool accept(ru_pgp_key *key)
{
    const ru_span e = key->numbers[1];
    return ru_pgp_accept_modulus(key, "rsa", RU_RSA_BITS_MAX) &&
           ru_pgp_accept_if(key, ru_pgp_is_proper_element(e, key->numbers[0]) &&
                                     e.length <= EXPONENT_MAX && (e.data[e.length - 1] & 1) != 0);
}

void ru_pgp_key_warn_if_weak(const ru_pgp_key *key, const rsautl_ui *ui)
{
    if (key->kind == &ru_pgp_rsa) {
        ru_warn_if_weak_rsa(ru_pgp_mpi_bits(key->numbers[0]), key->origin.name, ui);
    }
}

static EVP_PKEY *public_key(const ru_pgp_key *key)
{
    ru_pkey_builder b = ru_pkey_builder_start();
    ru_pkey_builder_number(&b, OSSL_PKEY_PARAM_RSA_N, key->numbers[0]);
    ru_pkey_builder_number(&b, OSSL_PKEY_PARAM_RSA_E, key->numbers[1]);
    return ru_pkey_builder_finish(&b, "RSA", EVP_PKEY_PUBLIC_KEY);
}

static void push_crt_exponent(ru_pkey_builder *b, const char *name, const BIGNUM *d,
                              const BIGNUM *prime)
{
    BIGNUM *order = ru_pkey_builder_number(b, NULL, (ru_span){0});
    BIGNUM *exponent = ru_pkey_builder_number(b, NULL, (ru_span){0});
    b->ok = b->ok && BN_sub(order, prime, BN_value_one()) == 1 &&
            BN_mod(exponent, d, order, b->numbers) == 1 &&
            OSSL_PARAM_BLD_push_BN(b->params, name, exponent) == 1;
}

/* OpenPGP's u inverts p modulo q and OpenSSL's coefficient q modulo p, so the primes swap. */
static bool load_secret(ru_pgp_key *key, const ru_span *secrets)
{
    ru_pkey_builder b = ru_pkey_builder_start();
    const BIGNUM *n = ru_pkey_builder_number(&b, OSSL_PKEY_PARAM_RSA_N, key->numbers[0]);
    ru_pkey_builder_number(&b, OSSL_PKEY_PARAM_RSA_E, key->numbers[1]);
    const BIGNUM *d = ru_pkey_builder_number(&b, OSSL_PKEY_PARAM_RSA_D, secrets[0]);
    const BIGNUM *first = ru_pkey_builder_number(&b, OSSL_PKEY_PARAM_RSA_FACTOR1, secrets[2]);
    const BIGNUM *second = ru_pkey_builder_number(&b, OSSL_PKEY_PARAM_RSA_FACTOR2, secrets[1]);
    ru_pkey_builder_number(&b, OSSL_PKEY_PARAM_RSA_COEFFICIENT1, secrets[3]);
    push_crt_exponent(&b, OSSL_PKEY_PARAM_RSA_EXPONENT1, d, first);
    push_crt_exponent(&b, OSSL_PKEY_PARAM_RSA_EXPONENT2, d, second);
    BIGNUM *product = ru_pkey_builder_number(&b, NULL, (ru_span){0});
    b.ok = b.ok && BN_mul(product, first, second, b.numbers) == 1 && BN_cmp(product, n) == 0;
    key->private_key = ru_pkey_builder_finish(&b, "RSA", EVP_PKEY_KEYPAIR);
    return key->private_key != NULL;
}

/* OpenPGP wants p < q. */
static bool put_primes(ru_buffer *out, const EVP_PKEY *pkey)
{
    BN_CTX *numbers = BN_CTX_secure_new();
    BIGNUM *p = NULL;
    BIGNUM *q = NULL;
    BIGNUM *u = NULL;
    if (numbers != NULL && EVP_PKEY_get_bn_param(pkey, OSSL_PKEY_PARAM_RSA_FACTOR1, &p) == 1 &&
        EVP_PKEY_get_bn_param(pkey, OSSL_PKEY_PARAM_RSA_FACTOR2, &q) == 1) {
        if (BN_cmp(p, q) > 0) {
            BN_swap(p, q);
        }
        BN_set_flags(p, BN_FLG_CONSTTIME);
        u = BN_mod_inverse(NULL, p, q, numbers);
    }
    const bool computed = u != NULL;
    if (computed) {
        ru_pgp_bignum_put(out, p);
        ru_pgp_bignum_put(out, q);
        ru_pgp_bignum_put(out, u);
    }
    BN_clear_free(p);
    BN_clear_free(q);
    BN_clear_free(u);
    BN_CTX_free(numbers);
    return computed;
}

static bool encode(EVP_PKEY *pkey, bool with_secret, ru_pgp_material *out)
{
    return ru_pgp_parameter_put(&out->public_fields, pkey, OSSL_PKEY_PARAM_RSA_N) &&
           ru_pgp_parameter_put(&out->public_fields, pkey, OSSL_PKEY_PARAM_RSA_E) &&
           (!with_secret ||
            (ru_pgp_parameter_put(&out->secret_fields, pkey, OSSL_PKEY_PARAM_RSA_D) &&
             put_primes(&out->secret_fields, pkey)));
}

static bool verify(const ru_pgp_key *key, EVP_PKEY *pkey, const ru_span *fields,
                   const ru_pgp_digest *digest)
{
    uint8_t number[RU_PGP_MODULUS_MAX];
    const size_t size = key->numbers[0].length;
    return ru_pgp_mpi_pad(fields[0], number, size) &&
           ru_pgp_pkey_verify(pkey, digest->md, (ru_span){number, size}, digest);
}

static bool sign(const ru_pgp_key *key, const ru_pgp_digest *digest, ru_buffer *fields)
{
    uint8_t number[RU_PGP_MODULUS_MAX];
    size_t length = sizeof number;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key->private_key, NULL);
    const bool done = context != NULL && EVP_PKEY_sign_init(context) == 1 &&
                      EVP_PKEY_CTX_set_signature_md(context, digest->md) == 1 &&
                      EVP_PKEY_sign(context, number, &length, digest->bytes, digest->size) == 1;
    EVP_PKEY_CTX_free(context);
    if (done) {
        ru_pgp_mpi_put(fields, (ru_span){number, length});
    }
    return done;
}

/* Raw RSA in both directions, since OpenSSL 3.0 tells its caller whether the padding was right. */
static rsautl_status encrypt(const ru_pgp_key *key, const ru_pgp_padded *in, ru_buffer *out,
                             rsautl_error *err)
{
    uint8_t number[RU_PGP_MODULUS_MAX];
    size_t length = sizeof number;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key->recipient_key, NULL);
    const bool done = context != NULL && EVP_PKEY_encrypt_init(context) == 1 &&
                      EVP_PKEY_CTX_set_rsa_padding(context, RSA_NO_PADDING) == 1 &&
                      EVP_PKEY_encrypt(context, number, &length, in->bytes, in->length) == 1;
    EVP_PKEY_CTX_free(context);
    if (!done) {
        return RU_FAIL_OPENSSL(err, "cannot encrypt the session key");
    }
    ru_pgp_mpi_put(out, (ru_span){number, length});
    return RSAUTL_OK;
}

static rsautl_status decrypt(const ru_pgp_key *key, const ru_span *fields, ru_pgp_padded *out,
                             rsautl_error *err)
{
    const ru_span n = key->numbers[0];
    uint8_t number[RU_PGP_MODULUS_MAX];
    /* Newer versions of OpenSSL refuse 0, 1 and n - 1, none of which can be padded rightly. */
    if (!ru_pgp_is_proper_element(fields[0], n) || !ru_pgp_mpi_pad(fields[0], number, n.length)) {
        return RSAUTL_OK;
    }
    out->length = sizeof out->bytes;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key->private_key, NULL);
    const bool done = context != NULL && EVP_PKEY_decrypt_init(context) == 1 &&
                      EVP_PKEY_CTX_set_rsa_padding(context, RSA_NO_PADDING) == 1 &&
                      EVP_PKEY_decrypt(context, out->bytes, &out->length, number, n.length) == 1;
    EVP_PKEY_CTX_free(context);
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot decrypt the session key");
}

const ru_pgp_kind ru_pgp_rsa = {.is_baseline = true,
                                .public_layout = {RU_PGP_MPI, RU_PGP_MPI},
                                .secret_layout = {RU_PGP_MPI, RU_PGP_MPI, RU_PGP_MPI, RU_PGP_MPI},
                                .signature_layout = {RU_PGP_MPI},
                                .session_layout = {RU_PGP_MPI},
                                .accept = accept,
                                .public_key = public_key,
                                .load_secret = load_secret,
                                .encode = encode,
                                .verify = verify,
                                .sign = sign,
                                .padding = RU_PGP_PADDING_PKCS1,
                                .encrypt = encrypt,
                                .decrypt = decrypt};
