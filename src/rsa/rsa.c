/* Choosing between OpenSSL and the tuned path. */
#include "rsa/rsa.h"

#include <stdlib.h>

#include "base/memory.h"
#include "rsa/context.h"
#include "rsa/evp.h"
#include "rsa/oaep.h"
#include "rsa/tuned.h"

/*
 * The fewest blocks for which the tuned path beats OpenSSL. A vector costs the same however empty
 * it is, under three of OpenSSL's operations, and the set-up outweighs a few public ones.
 */
#define DECRYPT_TUNED_FROM 3
#define ENCRYPT_TUNED_FROM 32

/* Batches for a two-prime key of 2048 bits, in vectors. */
#define DECRYPT_VECTORS 3
#define ENCRYPT_VECTORS 64

struct ru_rsa_worker {
    const ru_rsa *rsa;
    ru_rsa_evp *evp;
    ru_rsa_tuned *tuned;
};

static rsautl_status choose_backend(ru_rsa *rsa, rsautl_backend id, rsautl_error *err)
{
    const bool decrypts = rsa->direction == RU_RSA_DECRYPT;
    const ru_backend *backend = ru_backend_untested();
    rsa->tuned_from = SIZE_MAX;
    if (id != RSAUTL_BACKEND_AUTO && id != RSAUTL_BACKEND_OPENSSL) {
        RU_TRY(ru_backend_get(id, &backend, err));
    }
    if (backend->is_device && !decrypts) {
        id = RSAUTL_BACKEND_AUTO;
        backend = ru_backend_untested();
    }
    if (id == RSAUTL_BACKEND_OPENSSL || backend->id == RSAUTL_BACKEND_OPENSSL) {
        return RSAUTL_OK;
    }
    if (decrypts && !ru_rsa_read_factors(rsa)) {
        return id == RSAUTL_BACKEND_AUTO
                   ? RSAUTL_OK
                   : RU_FAIL_HINT(
                         err, RSAUTL_ERR_SYSTEM, "use --backend auto",
                         "the %s back end needs a key with 2 to %d primes, none of them tiny",
                         rsautl_backend_name(id), RU_RSA_PRIMES_MAX);
    }
    const size_t worthwhile = decrypts ? DECRYPT_TUNED_FROM : ENCRYPT_TUNED_FROM;
    rsa->backend = backend;
    rsa->tuned_from = id == RSAUTL_BACKEND_AUTO ? worthwhile : 0;
    return RSAUTL_OK;
}

rsautl_status ru_rsa_new(const ru_key *key, ru_rsa_hash hash, ru_rsa_direction direction,
                         rsautl_backend backend, ru_rsa **rsa, rsautl_error *err)
{
    ru_rsa *made = calloc(1, sizeof *made);
    if (!made) {
        return RU_FAIL_MEMORY(err);
    }
    made->key = key;
    made->hash = hash;
    made->direction = direction;
    made->block_size = ru_div_up(key->bits, 8);
    made->payload_size = made->block_size - 2 * ru_oaep_hash_size(hash) - 2;
    rsautl_status status = ru_rsa_read_public(made, err);
    if (status == RSAUTL_OK) {
        status = choose_backend(made, backend, err);
    }
    if (status != RSAUTL_OK) {
        ru_rsa_free(made);
        return status;
    }
    *rsa = made;
    return RSAUTL_OK;
}

void ru_rsa_free(ru_rsa *rsa)
{
    ru_free_wiped(rsa, sizeof *rsa);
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
    const size_t lanes = rsa->backend ? rsa->backend->lanes : 1;
    if (rsa->backend && rsa->backend->is_device) {
        return lanes;
    }
    /* In units of 256 bits, 2048 is 8. A public operation grows with the square of the size. */
    const size_t size = rsa->key->bits / 256;
    if (rsa->direction == RU_RSA_ENCRYPT) {
        const size_t vectors = ru_div_up(ENCRYPT_VECTORS * 8 * 8, size * size);
        return ru_max(lanes * vectors, ENCRYPT_TUNED_FROM);
    }
    /* A private one grows with its cube, and shrinks with the square of the number of primes. */
    const size_t primes = ru_max(rsa->key->primes, 2);
    return lanes * ru_div_up(DECRYPT_VECTORS * 8 * 8 * 8 * primes * primes, 4 * size * size * size);
}

rsautl_backend ru_rsa_backend(const ru_rsa *rsa)
{
    return rsa->backend ? rsa->backend->id : RSAUTL_BACKEND_OPENSSL;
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
        ru_rsa_tuned_free(worker->tuned);
        free(worker);
    }
}

/* Sets up the path that suits `count` blocks, unless an earlier call has. */
static rsautl_status pick_path(ru_rsa_worker *worker, size_t count, bool *tuned, rsautl_error *err)
{
    *tuned = count >= worker->rsa->tuned_from;
    /* Under auto the known-answer test waits until now, so that a short file is spared it. */
    if (*tuned && !worker->tuned && worker->rsa->tuned_from > 0) {
        rsautl_error ignored;
        *tuned = rsautl_backend_check(ru_rsa_backend(worker->rsa), &ignored) == RSAUTL_OK;
    }
    if (*tuned) {
        return worker->tuned ? RSAUTL_OK : ru_rsa_tuned_new(worker->rsa, &worker->tuned, err);
    }
    return worker->evp ? RSAUTL_OK : ru_rsa_evp_new(worker->rsa, &worker->evp, err);
}

rsautl_status ru_rsa_encrypt(ru_rsa_worker *worker, const ru_rsa_message *messages, size_t count,
                             uint8_t *blocks, rsautl_error *err)
{
    const size_t size = worker->rsa->block_size;
    bool tuned = false;
    RU_TRY(pick_path(worker, count, &tuned, err));
    if (tuned) {
        return ru_rsa_tuned_encrypt(worker->tuned, messages, count, blocks, err);
    }
    for (size_t i = 0; i < count; i++) {
        RU_TRY(ru_rsa_evp_encrypt(worker->evp, &messages[i], blocks + i * size, err));
    }
    return RSAUTL_OK;
}

static rsautl_status decrypt(ru_rsa_worker *worker, const uint8_t *blocks, size_t count,
                             ru_rsa_opening *openings, uint8_t *payloads, rsautl_error *err)
{
    const ru_rsa *rsa = worker->rsa;
    bool tuned = false;
    RU_TRY(pick_path(worker, count, &tuned, err));
    if (tuned) {
        return ru_rsa_tuned_decrypt(worker->tuned, blocks, count, openings, payloads, err);
    }
    for (size_t i = 0; i < count; i++) {
        RU_TRY(ru_rsa_evp_decrypt(worker->evp, blocks + i * rsa->block_size, &openings[i],
                                  payloads + i * rsa->payload_size, err));
    }
    return RSAUTL_OK;
}

rsautl_status ru_rsa_decrypt(ru_rsa_worker *worker, const uint8_t *blocks, size_t count,
                             ru_rsa_opening *openings, uint8_t *payloads, rsautl_error *err)
{
    const rsautl_status status = decrypt(worker, blocks, count, openings, payloads, err);
    for (size_t i = 0; status != RSAUTL_OK && i < count; i++) {
        ru_rsa_refuse(&openings[i]);
    }
    return status;
}
