#include "rsa/rsa.h"

#include <openssl/core_names.h>
#include <stdlib.h>

#include "rsa/evp.h"
#include "rsa/shared.h"

struct ru_rsa_worker {
    const ru_rsa *rsa;
    ru_rsa_evp *evp;
};

static rsautl_status describe(ru_rsa *rsa, rsautl_error *err)
{
    const size_t hash_size = rsa->hash == RU_RSA_SHA1 ? 20 : 32;
    rsa->block_size = ru_div_up(rsa->key->bits, 8);
    rsa->payload_size = rsa->block_size - 2 * hash_size - 2;
    rsa->batch_size = rsa->direction == RU_RSA_ENCRYPT ? 128 : 8;

    BIGNUM *n = NULL;
    const bool read = EVP_PKEY_get_bn_param(rsa->key->pkey, OSSL_PKEY_PARAM_RSA_N, &n) &&
                      BN_bn2binpad(n, rsa->modulus, (int)rsa->block_size) > 0;
    BN_free(n);
    return read ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot read the RSA key");
}

rsautl_status ru_rsa_new(const ru_key *key, ru_rsa_hash hash, ru_rsa_direction direction,
                         rsautl_backend backend, ru_rsa **rsa, rsautl_error *err)
{
    if (backend != RSAUTL_BACKEND_AUTO && backend != RSAUTL_BACKEND_OPENSSL) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "this build has only the openssl back end");
    }
    ru_rsa *made = malloc(sizeof *made);
    if (!made) {
        return RU_FAIL_MEMORY(err);
    }
    *made = (ru_rsa){
        .key = key, .hash = hash, .direction = direction, .backend = RSAUTL_BACKEND_OPENSSL};
    const rsautl_status status = describe(made, err);
    if (status != RSAUTL_OK) {
        ru_rsa_free(made);
        return status;
    }
    *rsa = made;
    return RSAUTL_OK;
}

void ru_rsa_free(ru_rsa *rsa)
{
    free(rsa);
}

size_t ru_rsa_block_size(const ru_rsa *rsa)
{
    return rsa->block_size;
}

size_t ru_rsa_payload_size(const ru_rsa *rsa)
{
    return rsa->payload_size;
}

size_t ru_rsa_batch_size(const ru_rsa *rsa)
{
    return rsa->batch_size;
}

rsautl_backend ru_rsa_backend(const ru_rsa *rsa)
{
    return rsa->backend;
}

rsautl_status ru_rsa_worker_new(const ru_rsa *rsa, ru_rsa_worker **worker, rsautl_error *err)
{
    *worker = calloc(1, sizeof **worker);
    if (!*worker) {
        return RU_FAIL_MEMORY(err);
    }
    (*worker)->rsa = rsa;
    return RSAUTL_OK;
}

void ru_rsa_worker_free(ru_rsa_worker *worker)
{
    if (worker) {
        ru_rsa_evp_free(worker->evp);
        free(worker);
    }
}

rsautl_status ru_rsa_encrypt(ru_rsa_worker *worker, const ru_rsa_message *messages, size_t count,
                             uint8_t *blocks, rsautl_error *err)
{
    const ru_rsa *rsa = worker->rsa;
    if (!worker->evp) {
        RU_TRY(ru_rsa_evp_new(rsa, &worker->evp, err));
    }
    for (size_t i = 0; i < count; i++) {
        RU_TRY(ru_rsa_evp_encrypt(worker->evp, &messages[i], blocks + i * rsa->block_size, err));
    }
    return RSAUTL_OK;
}

rsautl_status ru_rsa_decrypt(ru_rsa_worker *worker, const uint8_t *blocks, size_t count,
                             ru_rsa_opening *openings, uint8_t *payloads, rsautl_error *err)
{
    const ru_rsa *rsa = worker->rsa;
    if (!worker->evp) {
        RU_TRY(ru_rsa_evp_new(rsa, &worker->evp, err));
    }
    for (size_t i = 0; i < count; i++) {
        RU_TRY(ru_rsa_evp_decrypt(worker->evp, blocks + i * rsa->block_size, &openings[i],
                                  payloads + i * rsa->payload_size, err));
    }
    return RSAUTL_OK;
}
