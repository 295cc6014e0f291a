#include "base/random.h"

#include <stdlib.h>

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

enum {
    STRENGTH_BITS = 256
};

struct ru_rng {
    EVP_RAND_CTX *drbg;
};

rsautl_status ru_random(void *out, size_t length, rsautl_error *err)
{
    if (RAND_priv_bytes_ex(NULL, out, length, 0) != 1) {
        return RU_FAIL_OPENSSL(err, "cannot get random numbers");
    }
    return RSAUTL_OK;
}

rsautl_status ru_rng_new(ru_rng **rng, rsautl_error *err)
{
    ru_rng *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    char cipher[] = "AES-256-CTR";
    const OSSL_PARAM params[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_DRBG_PARAM_CIPHER, cipher, 0),
        OSSL_PARAM_construct_end(),
    };
    EVP_RAND *kind = EVP_RAND_fetch(NULL, "CTR-DRBG", NULL);
    made->drbg = kind != NULL ? EVP_RAND_CTX_new(kind, NULL) : NULL;
    EVP_RAND_free(kind);
    if (made->drbg == NULL ||
        EVP_RAND_instantiate(made->drbg, STRENGTH_BITS, 0, NULL, 0, params) != 1) {
        ru_rng_free(made);
        return RU_FAIL_OPENSSL(err, "cannot start a random generator");
    }
    *rng = made;
    return RSAUTL_OK;
}

rsautl_status ru_rng_fill(ru_rng *rng, void *out, size_t length, rsautl_error *err)
{
    if (EVP_RAND_generate(rng->drbg, out, length, STRENGTH_BITS, 0, NULL, 0) != 1) {
        return RU_FAIL_OPENSSL(err, "cannot get random numbers");
    }
    return RSAUTL_OK;
}

void ru_rng_free(ru_rng *rng)
{
    if (rng != NULL) {
        EVP_RAND_CTX_free(rng->drbg);
        free(rng);
    }
}
