/* Raw RSA, since OpenSSL 3.0 tells its caller whether PKCS #1 padding was right. */
#include <openssl/rsa.h>

#include "format/pgp/key/scheme.h"

rsautl_status ru_pgp_rsa_encrypt(const ru_pgp_key *key, const ru_pgp_padded *in, ru_buffer *out,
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

rsautl_status ru_pgp_rsa_decrypt(const ru_pgp_key *key, const ru_span *fields, ru_pgp_padded *out,
                                 rsautl_error *err)
{
    const ru_span n = key->numbers[0];
    uint8_t number[RU_PGP_MODULUS_MAX];
    /* Newer versions of OpenSSL refuse 0, 1 and n - 1, none of which can hold a frame. */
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
