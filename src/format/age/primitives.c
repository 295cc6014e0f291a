#include "format/age/primitives.h"

#include <openssl/hmac.h>

#include "base/text.h"
#include "cipher/kdf.h"

rsautl_status ru_age_hkdf(ru_span secret, ru_span salt, const char *info,
                          uint8_t out[RU_AGE_KEY_SIZE], rsautl_error *err)
{
    return ru_hkdf(EVP_sha256(), secret, salt, ru_span_of(info), out, RU_AGE_KEY_SIZE, err);
}

rsautl_status ru_age_hmac(ru_span key, ru_span message, uint8_t out[RU_AGE_KEY_SIZE],
                          rsautl_error *err)
{
    const uint8_t *mac =
        HMAC(EVP_sha256(), key.data, (int)key.length, message.data, message.length, out, NULL);
    return mac != NULL ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot compute a MAC");
}

/* Looking a cipher up takes a lock, so it is named only when the context is first made. */
static bool run(EVP_CIPHER_CTX **cipher, const ru_age_cipher_key *key, bool encrypting, ru_span in,
                uint8_t *out)
{
    const EVP_CIPHER *type = NULL;
    if (*cipher == NULL) {
        *cipher = EVP_CIPHER_CTX_new();
        type = EVP_chacha20_poly1305();
    }
    int length = 0;
    return *cipher != NULL &&
           EVP_CipherInit_ex(*cipher, type, NULL, key->key, key->nonce, encrypting) == 1 &&
           (in.length == 0 ||
            EVP_CipherUpdate(*cipher, out, &length, in.data, (int)in.length) == 1);
}

rsautl_status ru_age_seal(EVP_CIPHER_CTX **cipher, const ru_age_cipher_key *key, ru_span plain,
                          uint8_t *out, rsautl_error *err)
{
    int length = 0;
    const bool done = run(cipher, key, true, plain, out) &&
                      EVP_CipherFinal_ex(*cipher, out + plain.length, &length) == 1 &&
                      EVP_CIPHER_CTX_ctrl(*cipher, EVP_CTRL_AEAD_GET_TAG, RU_AGE_TAG_SIZE,
                                          out + plain.length) == 1;
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot encrypt with ChaCha20-Poly1305");
}

rsautl_status ru_age_open(EVP_CIPHER_CTX **cipher, const ru_age_cipher_key *key, ru_span sealed,
                          uint8_t *out, bool *authentic, rsautl_error *err)
{
    *authentic = false;
    if (sealed.length < RU_AGE_TAG_SIZE) {
        return RSAUTL_OK;
    }
    const ru_span ciphertext = {sealed.data, sealed.length - RU_AGE_TAG_SIZE};
    uint8_t tag[RU_AGE_TAG_SIZE];
    memcpy(tag, sealed.data + ciphertext.length, sizeof tag);
    if (!run(cipher, key, false, ciphertext, out) ||
        EVP_CIPHER_CTX_ctrl(*cipher, EVP_CTRL_AEAD_SET_TAG, sizeof tag, tag) != 1) {
        return RU_FAIL_OPENSSL(err, "cannot decrypt with ChaCha20-Poly1305");
    }
    int length = 0;
    *authentic = EVP_CipherFinal_ex(*cipher, out + ciphertext.length, &length) == 1;
    return RSAUTL_OK;
}

rsautl_status ru_age_wrap(const ru_age_cipher_key *key, const ru_age_file_key *file_key,
                          uint8_t wrapped[RU_AGE_WRAPPED_SIZE], rsautl_error *err)
{
    EVP_CIPHER_CTX *cipher = NULL;
    const rsautl_status status =
        ru_age_seal(&cipher, key, RU_SPAN_ARRAY(file_key->bytes), wrapped, err);
    EVP_CIPHER_CTX_free(cipher);
    return status;
}

rsautl_status ru_age_unwrap(const ru_age_cipher_key *key,
                            const uint8_t wrapped[RU_AGE_WRAPPED_SIZE], ru_age_file_key *file_key,
                            bool *authentic, rsautl_error *err)
{
    EVP_CIPHER_CTX *cipher = NULL;
    const rsautl_status status = ru_age_open(&cipher, key, (ru_span){wrapped, RU_AGE_WRAPPED_SIZE},
                                             file_key->bytes, authentic, err);
    EVP_CIPHER_CTX_free(cipher);
    return status;
}
