#include "key/import.h"

#include <openssl/err.h>

rsautl_status ru_check_memory(rsautl_error *err)
{
    const bool ran_out = errno == ENOMEM;
    ERR_clear_error();
    return ran_out ? RU_FAIL_MEMORY(err) : RSAUTL_OK;
}

rsautl_status ru_check_algorithm(const char *algorithm, const char *kind, rsautl_error *err)
{
    errno = 0;
    EVP_KEYMGMT *found = EVP_KEYMGMT_fetch(NULL, algorithm, NULL);
    if (found != NULL) {
        EVP_KEYMGMT_free(found);
        return RSAUTL_OK;
    }
    RU_TRY(ru_check_memory(err));
    return RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM,
                        "run this program with OpenSSL 3.5 or later, as install.md shows",
                        "%s keys need %s, which this OpenSSL (%s) lacks", kind, algorithm,
                        OpenSSL_version(OPENSSL_VERSION_STRING));
}

EVP_PKEY *ru_pkey_import(const char *type, int selection, OSSL_PARAM *params)
{
    EVP_PKEY *pkey = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, type, NULL);
    const bool done = context != NULL && EVP_PKEY_fromdata_init(context) == 1 &&
                      EVP_PKEY_fromdata(context, &pkey, selection, params) == 1;
    EVP_PKEY_CTX_free(context);
    return done ? pkey : NULL;
}

EVP_PKEY *ru_pkey_import_ec(const char *group, ru_span point, const ru_span *secret)
{
    ru_pkey_builder b = ru_pkey_builder_start();
    b.ok = b.ok && point.length > 1 &&
           OSSL_PARAM_BLD_push_utf8_string(b.params, OSSL_PKEY_PARAM_GROUP_NAME, group, 0) == 1 &&
           OSSL_PARAM_BLD_push_octet_string(b.params, OSSL_PKEY_PARAM_PUB_KEY, point.data,
                                            point.length) == 1;
    if (secret != NULL) {
        ru_pkey_builder_number(&b, OSSL_PKEY_PARAM_PRIV_KEY, *secret);
    }
    return ru_pkey_builder_finish(&b, "EC",
                                  secret != NULL ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY);
}

ru_pkey_builder ru_pkey_builder_start(void)
{
    ru_pkey_builder b = {OSSL_PARAM_BLD_new(), BN_CTX_secure_new(), false};
    b.ok = b.params != NULL && b.numbers != NULL;
    if (b.numbers != NULL) {
        BN_CTX_start(b.numbers);
    }
    return b;
}

BIGNUM *ru_pkey_builder_number(ru_pkey_builder *b, const char *name, ru_span value)
{
    BIGNUM *number = b->ok ? BN_CTX_get(b->numbers) : NULL;
    if (number != NULL) {
        BN_set_flags(number, BN_FLG_CONSTTIME);
    }
    b->ok = number != NULL && BN_bin2bn(value.data, (int)value.length, number) != NULL &&
            (name == NULL || OSSL_PARAM_BLD_push_BN(b->params, name, number) == 1);
    return number;
}

EVP_PKEY *ru_pkey_builder_finish(ru_pkey_builder *b, const char *type, int selection)
{
    OSSL_PARAM *params = b->ok ? OSSL_PARAM_BLD_to_param(b->params) : NULL;
    EVP_PKEY *pkey = params != NULL ? ru_pkey_import(type, selection, params) : NULL;
    ERR_clear_error();
    OSSL_PARAM_free(params);
    OSSL_PARAM_BLD_free(b->params);
    BN_CTX_free(b->numbers);
    return pkey;
}
