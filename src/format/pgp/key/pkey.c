#include "format/pgp/key/pkey.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/param_build.h>

#include "base/memory.h"

enum {
    POINT_MAX = 1 + 2 * 66
};

/* Collects the parameters of a key. After a failure every further step does nothing. */
typedef struct builder {
    OSSL_PARAM_BLD *params;
    BN_CTX *numbers;
    bool ok;
} builder;

static builder builder_start(void)
{
    builder b = {OSSL_PARAM_BLD_new(), BN_CTX_secure_new(), false};
    b.ok = b.params != NULL && b.numbers != NULL;
    if (b.numbers != NULL) {
        BN_CTX_start(b.numbers);
    }
    return b;
}

static BIGNUM *new_number(builder *b)
{
    BIGNUM *number = b->ok ? BN_CTX_get(b->numbers) : NULL;
    b->ok = number != NULL;
    if (b->ok) {
        BN_set_flags(number, BN_FLG_CONSTTIME);
    }
    return number;
}

static BIGNUM *push_number(builder *b, const char *name, ru_span value)
{
    BIGNUM *number = new_number(b);
    b->ok = b->ok && BN_bin2bn(value.data, (int)value.length, number) != NULL &&
            OSSL_PARAM_BLD_push_BN(b->params, name, number) == 1;
    return number;
}

static void push_point(builder *b, const ru_pgp_key *key, ru_span point)
{
    b->ok = b->ok && point.length > 1 &&
            OSSL_PARAM_BLD_push_utf8_string(b->params, OSSL_PKEY_PARAM_GROUP_NAME,
                                            key->curve->openssl, 0) == 1 &&
            OSSL_PARAM_BLD_push_octet_string(b->params, OSSL_PKEY_PARAM_PUB_KEY, point.data,
                                             point.length) == 1;
}

static EVP_PKEY *builder_finish(builder *b, const char *type, int selection)
{
    OSSL_PARAM *params = b->ok ? OSSL_PARAM_BLD_to_param(b->params) : NULL;
    EVP_PKEY_CTX *context = params != NULL ? EVP_PKEY_CTX_new_from_name(NULL, type, NULL) : NULL;
    EVP_PKEY *pkey = NULL;
    if (context == NULL || EVP_PKEY_fromdata_init(context) != 1 ||
        EVP_PKEY_fromdata(context, &pkey, selection, params) != 1) {
        ERR_clear_error();
    }
    EVP_PKEY_CTX_free(context);
    OSSL_PARAM_free(params);
    OSSL_PARAM_BLD_free(b->params);
    BN_CTX_free(b->numbers);
    return pkey;
}

static bool is_25519(const ru_pgp_key *key)
{
    return key->kind == RU_PGP_KIND_ED25519 || key->kind == RU_PGP_KIND_CV25519;
}

EVP_PKEY *ru_pgp_point_pkey(const ru_pgp_key *key, ru_span point)
{
    if (is_25519(key)) {
        if (point.length != 1 + RU_PGP_25519_SIZE || point.data[0] != RU_PGP_NATIVE_POINT) {
            return NULL;
        }
        return EVP_PKEY_new_raw_public_key_ex(NULL, key->curve->openssl, NULL, point.data + 1,
                                              RU_PGP_25519_SIZE);
    }
    /* OpenSSL refuses a point that is not on the curve. */
    builder b = builder_start();
    push_point(&b, key, point);
    return builder_finish(&b, "EC", EVP_PKEY_PUBLIC_KEY);
}

EVP_PKEY *ru_pgp_public_pkey(const ru_pgp_key *key)
{
    if (key->curve != NULL) {
        return ru_pgp_point_pkey(key, key->numbers[0]);
    }
    builder b = builder_start();
    push_number(&b, OSSL_PKEY_PARAM_RSA_N, key->numbers[0]);
    push_number(&b, OSSL_PKEY_PARAM_RSA_E, key->numbers[1]);
    return builder_finish(&b, "RSA", EVP_PKEY_PUBLIC_KEY);
}

static void push_crt_exponent(builder *b, const char *name, const BIGNUM *d, const BIGNUM *prime)
{
    BIGNUM *order = new_number(b);
    BIGNUM *exponent = new_number(b);
    b->ok = b->ok && BN_sub(order, prime, BN_value_one()) == 1 &&
            BN_mod(exponent, d, order, b->numbers) == 1 &&
            OSSL_PARAM_BLD_push_BN(b->params, name, exponent) == 1;
}

/* OpenPGP's u inverts p modulo q and OpenSSL's coefficient q modulo p, so the primes swap. */
static EVP_PKEY *private_rsa(const ru_pgp_key *key, const ru_span *secrets)
{
    builder b = builder_start();
    const BIGNUM *n = push_number(&b, OSSL_PKEY_PARAM_RSA_N, key->numbers[0]);
    push_number(&b, OSSL_PKEY_PARAM_RSA_E, key->numbers[1]);
    const BIGNUM *d = push_number(&b, OSSL_PKEY_PARAM_RSA_D, secrets[0]);
    const BIGNUM *first = push_number(&b, OSSL_PKEY_PARAM_RSA_FACTOR1, secrets[2]);
    const BIGNUM *second = push_number(&b, OSSL_PKEY_PARAM_RSA_FACTOR2, secrets[1]);
    push_number(&b, OSSL_PKEY_PARAM_RSA_COEFFICIENT1, secrets[3]);
    push_crt_exponent(&b, OSSL_PKEY_PARAM_RSA_EXPONENT1, d, first);
    push_crt_exponent(&b, OSSL_PKEY_PARAM_RSA_EXPONENT2, d, second);
    BIGNUM *product = new_number(&b);
    b.ok = b.ok && BN_mul(product, first, second, b.numbers) == 1 && BN_cmp(product, n) == 0;
    return builder_finish(&b, "RSA", EVP_PKEY_KEYPAIR);
}

/* A Cv25519 secret is stored as a big-endian number, and X25519 takes it little-endian. */
static void reverse(uint8_t bytes[RU_PGP_25519_SIZE])
{
    for (size_t low = 0, high = RU_PGP_25519_SIZE - 1; low < high; low++, high--) {
        const uint8_t held = bytes[low];
        bytes[low] = bytes[high];
        bytes[high] = held;
    }
}

static EVP_PKEY *private_25519(const ru_pgp_key *key, ru_span secret)
{
    uint8_t raw[RU_PGP_25519_SIZE];
    if (!ru_pgp_mpi_pad(secret, raw, sizeof raw)) {
        return NULL;
    }
    if (key->kind == RU_PGP_KIND_CV25519) {
        reverse(raw);
    }
    EVP_PKEY *pkey =
        EVP_PKEY_new_raw_private_key_ex(NULL, key->curve->openssl, NULL, raw, sizeof raw);
    ru_wipe(raw, sizeof raw);
    size_t length = sizeof raw;
    if (pkey != NULL && (EVP_PKEY_get_raw_public_key(pkey, raw, &length) != 1 ||
                         memcmp(raw, key->numbers[0].data + 1, sizeof raw) != 0)) {
        EVP_PKEY_free(pkey);
        return NULL;
    }
    return pkey;
}

EVP_PKEY *ru_pgp_private_pkey(const ru_pgp_key *key, const ru_span *secrets)
{
    if (key->kind == RU_PGP_KIND_RSA) {
        return private_rsa(key, secrets);
    }
    if (is_25519(key)) {
        return private_25519(key, secrets[0]);
    }
    builder b = builder_start();
    push_point(&b, key, key->numbers[0]);
    push_number(&b, OSSL_PKEY_PARAM_PRIV_KEY, secrets[0]);
    return builder_finish(&b, "EC", EVP_PKEY_KEYPAIR);
}

static void put_bignum(ru_buffer *out, const BIGNUM *value)
{
    ru_buffer_put_be(out, (uint64_t)BN_num_bits(value), 2);
    uint8_t *bytes = ru_buffer_extend(out, (size_t)BN_num_bytes(value));
    if (bytes != NULL) {
        BN_bn2bin(value, bytes);
    }
}

rsautl_status ru_pgp_parameter_put(ru_buffer *out, const EVP_PKEY *pkey, const char *name,
                                   rsautl_error *err)
{
    BIGNUM *value = NULL;
    if (EVP_PKEY_get_bn_param(pkey, name, &value) != 1) {
        return RU_FAIL_OPENSSL(err, "cannot read the RSA key");
    }
    put_bignum(out, value);
    BN_clear_free(value);
    return ru_buffer_check(out, err);
}

rsautl_status ru_pgp_point_put(ru_buffer *out, EVP_PKEY *pkey, rsautl_error *err)
{
    uint8_t point[POINT_MAX] = {RU_PGP_NATIVE_POINT};
    const size_t prefix = EVP_PKEY_is_a(pkey, "EC") == 1 ? 0 : 1;
    const char *name = prefix == 0 ? OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY : OSSL_PKEY_PARAM_PUB_KEY;
    size_t length = 0;
    if (EVP_PKEY_get_octet_string_param(pkey, name, point + prefix, sizeof point - prefix,
                                        &length) != 1) {
        return RU_FAIL_OPENSSL(err, "cannot read a public point");
    }
    ru_pgp_mpi_put(out, (ru_span){point, prefix + length});
    return ru_buffer_check(out, err);
}

void ru_pgp_key_head_put(ru_buffer *out, uint32_t created, ru_pgp_algorithm algorithm)
{
    ru_buffer_put_be(out, RU_PGP_KEY_VERSION, 1);
    ru_buffer_put_be(out, created, 4);
    ru_buffer_put_be(out, algorithm, 1);
}

rsautl_status ru_pgp_public_put(ru_buffer *out, EVP_PKEY *pkey, uint32_t created, rsautl_error *err)
{
    static const uint8_t kdf[] = {3, 1, RU_PGP_SHA256, RSAUTL_CIPHER_AES128};
    if (EVP_PKEY_is_a(pkey, "RSA") == 1) {
        ru_pgp_key_head_put(out, created, RU_PGP_RSA);
        RU_TRY(ru_pgp_parameter_put(out, pkey, OSSL_PKEY_PARAM_RSA_N, err));
        return ru_pgp_parameter_put(out, pkey, OSSL_PKEY_PARAM_RSA_E, err);
    }
    const bool encrypts = EVP_PKEY_is_a(pkey, "X25519") == 1;
    const ru_span oid = ru_pgp_curve_of(encrypts ? RU_PGP_KIND_CV25519 : RU_PGP_KIND_ED25519)->oid;
    ru_pgp_key_head_put(out, created, encrypts ? RU_PGP_ECDH : RU_PGP_EDDSA);
    ru_buffer_put_be(out, oid.length, 1);
    ru_buffer_put_span(out, oid);
    RU_TRY(ru_pgp_point_put(out, pkey, err));
    if (encrypts) {
        ru_buffer_put(out, kdf, sizeof kdf);
    }
    return ru_buffer_check(out, err);
}

/* OpenPGP wants p < q. */
static rsautl_status put_rsa_secrets(ru_buffer *out, const EVP_PKEY *pkey, rsautl_error *err)
{
    RU_TRY(ru_pgp_parameter_put(out, pkey, OSSL_PKEY_PARAM_RSA_D, err));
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
        put_bignum(out, p);
        put_bignum(out, q);
        put_bignum(out, u);
    }
    BN_clear_free(p);
    BN_clear_free(q);
    BN_clear_free(u);
    BN_CTX_free(numbers);
    return computed ? ru_buffer_check(out, err) : RU_FAIL_OPENSSL(err, "cannot read the RSA key");
}

rsautl_status ru_pgp_secrets_put(ru_buffer *out, const EVP_PKEY *pkey, rsautl_error *err)
{
    if (EVP_PKEY_is_a(pkey, "RSA") == 1) {
        return put_rsa_secrets(out, pkey, err);
    }
    uint8_t raw[RU_PGP_25519_SIZE];
    size_t length = sizeof raw;
    if (EVP_PKEY_get_raw_private_key(pkey, raw, &length) != 1) {
        return RU_FAIL_OPENSSL(err, "cannot read the private key");
    }
    if (EVP_PKEY_is_a(pkey, "X25519") == 1) {
        reverse(raw);
    }
    ru_pgp_mpi_put(out, (ru_span){raw, sizeof raw});
    ru_wipe(raw, sizeof raw);
    return ru_buffer_check(out, err);
}
