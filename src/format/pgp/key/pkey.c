#include "format/pgp/key/pkey.h"

bool ru_pgp_pkey_verify(EVP_PKEY *pkey, const EVP_MD *md, ru_span signature,
                        const ru_pgp_digest *digest)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, pkey, NULL);
    const bool good = context != NULL && EVP_PKEY_verify_init(context) == 1 &&
                      (md == NULL || EVP_PKEY_CTX_set_signature_md(context, md) == 1) &&
                      EVP_PKEY_verify(context, signature.data, signature.length, digest->bytes,
                                      digest->size) == 1;
    EVP_PKEY_CTX_free(context);
    return good;
}

bool ru_pgp_pkey_verify_pure(EVP_PKEY *pkey, ru_span signature, const ru_pgp_digest *digest)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const bool good =
        context != NULL && EVP_DigestVerifyInit(context, NULL, NULL, NULL, pkey) == 1 &&
        EVP_DigestVerify(context, signature.data, signature.length, digest->bytes, digest->size) ==
            1;
    EVP_MD_CTX_free(context);
    return good;
}

bool ru_pgp_pkey_sign_pure(EVP_PKEY *pkey, const ru_pgp_digest *digest, uint8_t *signature,
                           size_t size)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const bool done = context != NULL && EVP_DigestSignInit(context, NULL, NULL, NULL, pkey) == 1 &&
                      EVP_DigestSign(context, signature, &size, digest->bytes, digest->size) == 1;
    EVP_MD_CTX_free(context);
    return done;
}

EVP_PKEY *ru_pgp_post_quantum_key(const ru_pgp_key *key)
{
    return EVP_PKEY_new_raw_public_key_ex(NULL, key->post_quantum, NULL, key->post_quantum_key.data,
                                          key->post_quantum_key.length);
}

void ru_pgp_bignum_put(ru_buffer *out, const BIGNUM *value)
{
    ru_buffer_put_be(out, (uint64_t)BN_num_bits(value), 2);
    uint8_t *bytes = ru_buffer_extend(out, (size_t)BN_num_bytes(value));
    if (bytes != NULL) {
        BN_bn2bin(value, bytes);
    }
}

bool ru_pgp_parameter_put(ru_buffer *out, const EVP_PKEY *pkey, const char *name)
{
    BIGNUM *value = NULL;
    const bool found = EVP_PKEY_get_bn_param(pkey, name, &value) == 1;
    if (found) {
        ru_pgp_bignum_put(out, value);
    }
    BN_clear_free(value);
    return found;
}
