#include "key/mlkem.h"

#include "base/memory.h"
#include "key/import.h"

/* OSSL_PKEY_PARAM_ML_KEM_SEED, which the headers of OpenSSL 3.0 lack. */
#define PARAM_SEED "seed"
#define MLKEM1024_EXPANDED_SIZE 3168

const ru_mlkem ru_mlkem768 = {"ML-KEM-768", RU_MLKEM768_PUBLIC_SIZE, 2400,
                              RU_MLKEM768_CIPHERTEXT_SIZE};
const ru_mlkem ru_mlkem1024 = {"ML-KEM-1024", RU_MLKEM1024_PUBLIC_SIZE, MLKEM1024_EXPANDED_SIZE,
                               RU_MLKEM1024_CIPHERTEXT_SIZE};

rsautl_status ru_mlkem_check(const ru_mlkem *kem, rsautl_error *err)
{
    return ru_check_algorithm(kem->name, "post-quantum", err);
}

/* Makes a context for the key whose parameter `name` is `bytes`. */
static rsautl_status import(const ru_mlkem *kem, const char *name, ru_span bytes, int selection,
                            EVP_PKEY_CTX **made, rsautl_error *err)
{
    RU_TRY(ru_mlkem_check(kem, err));
    uint8_t copy[MLKEM1024_EXPANDED_SIZE]; /* since OSSL_PARAM does not take constant bytes */
    const size_t length = ru_min(bytes.length, sizeof copy);
    memcpy(copy, bytes.data, length);
    OSSL_PARAM params[] = {OSSL_PARAM_octet_string(name, copy, length), OSSL_PARAM_END};
    errno = 0;
    EVP_PKEY *pkey = length == bytes.length ? ru_pkey_import(kem->name, selection, params) : NULL;
    *made = pkey != NULL ? EVP_PKEY_CTX_new_from_pkey(NULL, pkey, NULL) : NULL;
    ru_wipe(copy, length);
    EVP_PKEY_free(pkey);
    if (*made != NULL) {
        return RSAUTL_OK;
    }
    RU_TRY(ru_check_memory(err));
    return RU_FAIL(err, RSAUTL_ERR_KEY, "the %s key is damaged", kem->name);
}

static rsautl_status import_private(const ru_mlkem *kem, ru_span key, EVP_PKEY_CTX **context,
                                    rsautl_error *err)
{
    const char *name = key.length == RU_MLKEM_SEED_SIZE ? PARAM_SEED : OSSL_PKEY_PARAM_PRIV_KEY;
    return import(kem, name, key, OSSL_KEYMGMT_SELECT_KEYPAIR, context, err);
}

rsautl_status ru_mlkem_public(const ru_mlkem *kem, ru_span private_key, uint8_t *public_key,
                              rsautl_error *err)
{
    EVP_PKEY_CTX *context = NULL;
    RU_TRY(import_private(kem, private_key, &context, err));
    size_t length = 0;
    const bool done =
        EVP_PKEY_get_octet_string_param(EVP_PKEY_CTX_get0_pkey(context), OSSL_PKEY_PARAM_PUB_KEY,
                                        public_key, kem->public_size, &length) == 1 &&
        length == kem->public_size;
    EVP_PKEY_CTX_free(context);
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot compute the ML-KEM public key");
}

rsautl_status ru_mlkem_encapsulate(const ru_mlkem *kem, ru_span public_key, uint8_t *ciphertext,
                                   uint8_t secret[RU_MLKEM_SECRET_SIZE], rsautl_error *err)
{
    EVP_PKEY_CTX *context = NULL;
    RU_TRY(import(kem, OSSL_PKEY_PARAM_PUB_KEY, public_key, OSSL_KEYMGMT_SELECT_PUBLIC_KEY,
                  &context, err));
    size_t ciphertext_size = kem->ciphertext_size;
    size_t secret_size = RU_MLKEM_SECRET_SIZE;
    const bool done =
        EVP_PKEY_encapsulate_init(context, NULL) == 1 &&
        EVP_PKEY_encapsulate(context, ciphertext, &ciphertext_size, secret, &secret_size) == 1;
    EVP_PKEY_CTX_free(context);
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot encapsulate with ML-KEM");
}

rsautl_status ru_mlkem_decapsulate(const ru_mlkem *kem, ru_span private_key,
                                   const uint8_t *ciphertext, uint8_t secret[RU_MLKEM_SECRET_SIZE],
                                   rsautl_error *err)
{
    EVP_PKEY_CTX *context = NULL;
    RU_TRY(import_private(kem, private_key, &context, err));
    size_t size = RU_MLKEM_SECRET_SIZE;
    const bool done =
        EVP_PKEY_decapsulate_init(context, NULL) == 1 &&
        EVP_PKEY_decapsulate(context, secret, &size, ciphertext, kem->ciphertext_size) == 1;
    EVP_PKEY_CTX_free(context);
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot decapsulate with ML-KEM");
}
