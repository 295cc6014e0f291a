#include "rsa/probe.h"

#include <openssl/rsa.h>

#include "rsa/shared.h"

static bool ask_openssl(const ru_rsa *rsa, const uint8_t *question, uint8_t *answer)
{
    size_t length = rsa->block_size;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, rsa->key->pkey, NULL);
    const bool done = context && EVP_PKEY_encrypt_init(context) > 0 &&
                      EVP_PKEY_CTX_set_rsa_padding(context, RSA_NO_PADDING) > 0 &&
                      EVP_PKEY_encrypt(context, answer, &length, question, rsa->block_size) > 0;
    EVP_PKEY_CTX_free(context);
    return done;
}

static rsautl_status compare(const ru_rsa *rsa, ru_mod *mod, rsautl_error *err)
{
    const size_t size = rsa->block_size;
    const size_t lanes = ru_engine_lanes(rsa->engine);
    uint8_t question[RU_RSA_BLOCK_MAX];
    uint8_t expected[RU_RSA_BLOCK_MAX];
    uint8_t answers[RU_MAX_LANES * RU_RSA_BLOCK_MAX];
    memcpy(question, rsa->modulus, size);
    question[0] = 0;
    if (!ask_openssl(rsa, question, expected)) {
        return RU_FAIL_OPENSSL(err, "cannot encrypt with RSA");
    }
    RU_TRY(ru_mod_set(mod, 1, ru_shared(rsa->modulus, size), err));
    RU_TRY(ru_mod_pow_public(mod, lanes, answers, ru_shared(question, size), rsa->exponent, err));
    for (size_t lane = 0; lane < lanes; lane++) {
        if (memcmp(answers + lane * size, expected, size) != 0) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM, "use --backend openssl",
                                "the %s back end miscalculates with this key",
                                rsautl_backend_name(ru_rsa_backend(rsa)));
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_rsa_probe(const ru_rsa *rsa, rsautl_error *err)
{
    ru_mod *mod = NULL;
    RU_TRY(ru_mod_new(rsa->engine, rsa->block_size, &mod, err));
    const rsautl_status status = compare(rsa, mod, err);
    ru_mod_free(mod);
    return status;
}
