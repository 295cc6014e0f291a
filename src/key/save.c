#include "key/save.h"

#include <openssl/pem.h>
#include <openssl/pkcs12.h>

enum {
    SALT_SIZE = 16
};

/* Frees `text`. */
static rsautl_status collect(BIO *text, bool written, ru_buffer *out, rsautl_error *err)
{
    char *data = NULL;
    const long length = written ? BIO_get_mem_data(text, &data) : 0;
    if (length > 0) {
        ru_buffer_put(out, data, (size_t)length);
    }
    BIO_free(text);
    return length > 0 ? ru_buffer_check(out, err) : RU_FAIL_OPENSSL(err, "cannot encode the key");
}

static bool write_locked(BIO *text, PKCS8_PRIV_KEY_INFO *info, const rsautl_passphrase *passphrase)
{
    X509_SIG *locked =
        PKCS8_encrypt(NID_hmacWithSHA256, EVP_aes_256_cbc(), (const char *)passphrase->bytes,
                      (int)passphrase->length, NULL, SALT_SIZE, RU_KEY_SAVE_ROUNDS, info);
    const bool written = locked != NULL && PEM_write_bio_PKCS8(text, locked) == 1;
    X509_SIG_free(locked);
    return written;
}

rsautl_status ru_key_save_private(const ru_key *key, const rsautl_passphrase *passphrase,
                                  ru_buffer *out, rsautl_error *err)
{
    BIO *text = BIO_new(BIO_s_secmem());
    PKCS8_PRIV_KEY_INFO *info = EVP_PKEY2PKCS8(key->pkey);
    const bool written = text != NULL && info != NULL &&
                         (passphrase != NULL ? write_locked(text, info, passphrase)
                                             : PEM_write_bio_PKCS8_PRIV_KEY_INFO(text, info) == 1);
    PKCS8_PRIV_KEY_INFO_free(info);
    return collect(text, written, out, err);
}

rsautl_status ru_key_save_public(const ru_key *key, ru_buffer *out, rsautl_error *err)
{
    BIO *text = BIO_new(BIO_s_mem());
    const bool written = text != NULL && (key->is_der ? i2d_PUBKEY_bio(text, key->pkey)
                                                      : PEM_write_bio_PUBKEY(text, key->pkey)) == 1;
    return collect(text, written, out, err);
}
