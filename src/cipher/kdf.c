#include "cipher/kdf.h"

#include <openssl/kdf.h>

#include "base/libgcrypt.h"

rsautl_status ru_hkdf(const EVP_MD *hash, ru_span secret, ru_span salt, ru_span info, uint8_t *out,
                      size_t length, rsautl_error *err)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "HKDF", NULL);
    const bool derived =
        context != NULL && EVP_PKEY_derive_init(context) == 1 &&
        EVP_PKEY_CTX_set_hkdf_md(context, hash) == 1 &&
        EVP_PKEY_CTX_set1_hkdf_key(context, secret.data, (int)secret.length) == 1 &&
        (salt.length == 0 ||
         EVP_PKEY_CTX_set1_hkdf_salt(context, salt.data, (int)salt.length) == 1) &&
        (info.length == 0 ||
         EVP_PKEY_CTX_add1_hkdf_info(context, info.data, (int)info.length) == 1) &&
        EVP_PKEY_derive(context, out, &length) == 1;
    EVP_PKEY_CTX_free(context);
    return derived ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot derive a key");
}

rsautl_status ru_argon2id(ru_argon2_cost cost, ru_span passphrase, ru_span salt, uint8_t *out,
                          size_t length, rsautl_error *err)
{
    RU_TRY(ru_gcrypt_start(err));
    const unsigned long parameters[] = {length, cost.passes, 1UL << cost.memory_log, cost.lanes};
    gcry_kdf_hd_t kdf = NULL;
    gcry_error_t code =
        gcry_kdf_open(&kdf, GCRY_KDF_ARGON2, GCRY_KDF_ARGON2ID, parameters, RU_COUNT(parameters),
                      passphrase.data, passphrase.length, salt.data, salt.length, NULL, 0, NULL, 0);
    if (code == 0) {
        code = gcry_kdf_compute(kdf, NULL);
        code = code == 0 ? gcry_kdf_final(kdf, length, out) : code;
        gcry_kdf_close(kdf);
    }
    if (code != 0) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "cannot run Argon2 over %lu MiB: %s",
                       parameters[2] / RU_KIB, gcry_strerror(code));
    }
    return RSAUTL_OK;
}
