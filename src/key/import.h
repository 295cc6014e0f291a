/* Making OpenSSL's keys from numbers and points, and telling why that has failed. */
#ifndef RU_KEY_IMPORT_H
#define RU_KEY_IMPORT_H

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

#include "base/bytes.h"
#include "base/error.h"

/*
 * OpenSSL fails in the same way for bad numbers and for lack of memory, which must not be reported
 * as forgery or damage. Clear errno before such a call, and call this after it has failed. It
 * empties OpenSSL's error queue.
 */
RSAUTL_MUST_CHECK rsautl_status ru_check_memory(rsautl_error *err);

/* RSAUTL_ERR_SYSTEM if this OpenSSL lacks a post-quantum algorithm, which `kind` keys need. */
RSAUTL_MUST_CHECK rsautl_status ru_check_algorithm(const char *algorithm, const char *kind,
                                                   rsautl_error *err);

/* NULL if the parameters make no key of that type. */
EVP_PKEY *ru_pkey_import(const char *type, int selection, OSSL_PARAM *params);

/* A key on a Weierstrass curve, or NULL if the point is not on it. `secret` may be NULL. */
EVP_PKEY *ru_pkey_import_ec(const char *group, ru_span point, const ru_span *secret);

/* Collects the parameters of a key. After a failure every further step does nothing. */
typedef struct ru_pkey_builder {
    OSSL_PARAM_BLD *params;
    BN_CTX *numbers;
    bool ok;
} ru_pkey_builder;

ru_pkey_builder ru_pkey_builder_start(void);

/* Makes a number that the builder owns. It becomes a parameter unless `name` is NULL. */
BIGNUM *ru_pkey_builder_number(ru_pkey_builder *b, const char *name, ru_span value);

/* Frees the builder. NULL if a step has failed or the parameters make no key. */
EVP_PKEY *ru_pkey_builder_finish(ru_pkey_builder *b, const char *type, int selection);

#endif
