#include "key/key.h"

#include <openssl/asn1t.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/x509.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/ui.h"
#include "key/import.h"

#define RSA_BITS_ADVISED 2048

static int import_as_rsa(const OSSL_PARAM numbers[], void *result)
{
    EVP_PKEY **pkey = result;
    OSSL_PARAM *copy = OSSL_PARAM_merge(numbers, NULL); /* a shallow copy that is not const */
    *pkey = copy != NULL ? ru_pkey_import("RSA", OSSL_KEYMGMT_SELECT_KEYPAIR, copy) : NULL;
    OSSL_PARAM_free(copy);
    return *pkey != NULL;
}

/* OpenSSL will not encrypt with a key of the type RSA-PSS, so that is converted to plain RSA. */
static rsautl_status take_pkey(ru_key *key, EVP_PKEY *pkey, rsautl_error *err)
{
    if (EVP_PKEY_is_a(pkey, "RSA-PSS")) {
        return EVP_PKEY_export(pkey, OSSL_KEYMGMT_SELECT_KEYPAIR, import_as_rsa, &key->pkey) > 0
                   ? RSAUTL_OK
                   : RU_FAIL_OPENSSL(err, "cannot convert the RSA-PSS key");
    }
    if (EVP_PKEY_up_ref(pkey) != 1) {
        return RU_FAIL_OPENSSL(err, "cannot share the key");
    }
    key->pkey = pkey;
    return RSAUTL_OK;
}

static rsautl_status classify(ru_key *key, rsautl_error *err)
{
    if (EVP_PKEY_is_a(key->pkey, "RSA")) {
        key->kind = RU_KEY_RSA;
        RU_TRY(ru_key_check_numbers(&key->pkey, &key->primes, err));
        key->bits = (size_t)EVP_PKEY_get_bits(key->pkey);
        key->is_private = key->primes > 0;
        return RSAUTL_OK;
    }
    if (EVP_PKEY_is_a(key->pkey, "ED25519")) {
        uint8_t secret[32];
        size_t length = sizeof secret;
        key->kind = RU_KEY_ED25519;
        key->bits = 255;
        key->is_private = EVP_PKEY_get_raw_private_key(key->pkey, secret, &length) == 1;
        ru_wipe(secret, sizeof secret);
        return RSAUTL_OK;
    }
    const char *type = EVP_PKEY_get0_type_name(key->pkey);
    return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                        "'rsakey generate rsa' makes one; curves work as OpenPGP keys",
                        "the key's type is %s, not RSA", type != NULL ? type : "unknown");
}

/* RSAPublicKey of RFC 8017, A.1.1. */
typedef struct rsa_public {
    BIGNUM *n, *e;
} rsa_public;

/* clang-format off */
ASN1_SEQUENCE(rsa_public) = {
    ASN1_SIMPLE(rsa_public, n, BIGNUM),
    ASN1_SIMPLE(rsa_public, e, BIGNUM),
} static_ASN1_SEQUENCE_END(rsa_public)

/*
 * Does what i2d_PUBKEY does, for an RSA key. That call first loads all of OpenSSL's encoders, which
 * would be a tenth of the time that a small file takes.
 */
static int encode_rsa_public(const EVP_PKEY *pkey, uint8_t **der)
/* clang-format on */
{
    rsa_public numbers = {0};
    uint8_t *inner = NULL;
    int length = 0;
    if (EVP_PKEY_get_bn_param(pkey, OSSL_PKEY_PARAM_RSA_N, &numbers.n) == 1 &&
        EVP_PKEY_get_bn_param(pkey, OSSL_PKEY_PARAM_RSA_E, &numbers.e) == 1) {
        length = ASN1_item_i2d((const ASN1_VALUE *)&numbers, &inner, ASN1_ITEM_rptr(rsa_public));
    }
    X509_PUBKEY *info = length > 0 ? X509_PUBKEY_new() : NULL;
    if (info != NULL && X509_PUBKEY_set0_param(info, OBJ_nid2obj(NID_rsaEncryption), V_ASN1_NULL,
                                               NULL, inner, length) == 1) {
        length = i2d_X509_PUBKEY(info, der);
    } else {
        OPENSSL_free(inner);
        length = 0;
    }
    X509_PUBKEY_free(info);
    BN_free(numbers.n);
    BN_free(numbers.e);
    return length;
}

static rsautl_status compute_digest(ru_key *key, rsautl_error *err)
{
    uint8_t *der = NULL;
    const int length =
        key->kind == RU_KEY_RSA ? encode_rsa_public(key->pkey, &der) : i2d_PUBKEY(key->pkey, &der);
    const bool done =
        length > 0 && EVP_Digest(der, (size_t)length, key->digest, NULL, EVP_sha256(), NULL) == 1;
    OPENSSL_free(der);
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot encode the public key");
}

static rsautl_status fill(ru_key *key, EVP_PKEY *pkey, const char *name, rsautl_error *err)
{
    key->name = strdup(name != NULL ? name : "");
    if (key->name == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    RU_TRY(take_pkey(key, pkey, err));
    RU_TRY(classify(key, err));
    return compute_digest(key, err);
}

rsautl_status ru_key_from_pkey(EVP_PKEY *pkey, const char *name, ru_key **key, rsautl_error *err)
{
    ru_key *made = calloc(1, sizeof *made);
    const rsautl_status status = made != NULL ? fill(made, pkey, name, err) : RU_FAIL_MEMORY(err);
    ERR_clear_error();
    if (status != RSAUTL_OK) {
        ru_key_free(made);
        return ru_about(name, status, err);
    }
    *key = made;
    return RSAUTL_OK;
}

void ru_warn_if_weak_rsa(size_t bits, const char *name, const rsautl_ui *ui)
{
    if (bits < RSA_BITS_ADVISED) {
        ru_warn(ui, name, "a key of %zu bits is weak; use %d bits or more", bits, RSA_BITS_ADVISED);
    }
}

void ru_key_warn_if_weak(const ru_key *key, const rsautl_ui *ui)
{
    if (key->kind == RU_KEY_RSA) {
        ru_warn_if_weak_rsa(key->bits, key->name, ui);
    }
}

void ru_key_free(ru_key *key)
{
    if (key != NULL) {
        EVP_PKEY_free(key->pkey);
        free(key->name);
        free(key->comment);
        free(key);
    }
}
