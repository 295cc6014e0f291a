#include "rsa/tuned.h"

#include <openssl/rsa.h>
#include <stdlib.h>

#include "base/memory.h"
#include "rsa/context.h"
#include "rsa/oaep.h"
#include "rsa/private.h"

/* A call of the generator costs as much as padding a block, so it serves many. */
#define SEEDS_AT_ONCE 128

struct ru_rsa_tuned {
    const ru_rsa *rsa;
    size_t lanes;
    ru_rng *rng;
    ru_oaep *oaep;
    ru_mod *public_op;
    ru_rsa_private *private_op;
    uint8_t seeds[SEEDS_AT_ONCE * RU_OAEP_HASH_MAX];
    uint8_t padded[]; /* a block for each lane */
};

/*
 * Nothing can check an encrypted block without the private key, and a kernel's loops differ with
 * the size of the key. So every lane must first agree with OpenSSL on one block for this very key.
 */
static rsautl_status compare_with_openssl(ru_rsa_tuned *tuned, rsautl_error *err)
{
    const ru_rsa *rsa = tuned->rsa;
    const size_t size = rsa->block_size;
    uint8_t block[RU_RSA_BLOCK_MAX] = {0};
    uint8_t expected[RU_RSA_BLOCK_MAX];
    size_t length = size;
    memcpy(block + 1, rsa->modulus + 1, size - 1);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, rsa->key->pkey, NULL);
    const bool done = context && EVP_PKEY_encrypt_init(context) > 0 &&
                      EVP_PKEY_CTX_set_rsa_padding(context, RSA_NO_PADDING) > 0 &&
                      EVP_PKEY_encrypt(context, expected, &length, block, size) > 0;
    EVP_PKEY_CTX_free(context);
    if (!done) {
        return RU_FAIL_OPENSSL(err, "cannot encrypt with RSA");
    }
    RU_TRY(ru_mod_pow_public(tuned->public_op, tuned->lanes, tuned->padded, ru_shared(block, size),
                             rsa->exponent, err));
    for (size_t lane = 0; lane < tuned->lanes; lane++) {
        if (memcmp(tuned->padded + lane * size, expected, size) != 0) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM, "use --backend openssl",
                                "the %s back end miscalculates with this key",
                                rsautl_backend_name(rsa->backend->id));
        }
    }
    return RSAUTL_OK;
}

static rsautl_status prepare(ru_rsa_tuned *tuned, rsautl_error *err)
{
    const ru_rsa *rsa = tuned->rsa;
    RU_TRY(ru_rng_new(&tuned->rng, err));
    RU_TRY(ru_oaep_new(rsa->hash, rsa->block_size, &tuned->oaep, err));
    if (rsa->direction == RU_RSA_DECRYPT) {
        return ru_rsa_private_new(rsa, &tuned->private_op, err);
    }
    RU_TRY(ru_mod_new(rsa->backend, rsa->block_size, &tuned->public_op, err));
    RU_TRY(ru_mod_set(tuned->public_op, 1, ru_shared(rsa->modulus, rsa->block_size), err));
    return compare_with_openssl(tuned, err);
}

rsautl_status ru_rsa_tuned_new(const ru_rsa *rsa, ru_rsa_tuned **tuned, rsautl_error *err)
{
    const size_t lanes = rsa->backend->lanes;
    ru_rsa_tuned *made = calloc(1, sizeof *made + lanes * rsa->block_size);
    if (!made) {
        return RU_FAIL_MEMORY(err);
    }
    made->rsa = rsa;
    made->lanes = lanes;
    const rsautl_status status = prepare(made, err);
    if (status != RSAUTL_OK) {
        ru_rsa_tuned_free(made);
        return status;
    }
    *tuned = made;
    return RSAUTL_OK;
}

void ru_rsa_tuned_free(ru_rsa_tuned *tuned)
{
    if (tuned) {
        ru_rng_free(tuned->rng);
        ru_oaep_free(tuned->oaep);
        ru_mod_free(tuned->public_op);
        ru_rsa_private_free(tuned->private_op);
        ru_free_wiped(tuned, sizeof *tuned + tuned->lanes * tuned->rsa->block_size);
    }
}

rsautl_status ru_rsa_tuned_encrypt(ru_rsa_tuned *tuned, const ru_rsa_message *messages,
                                   size_t count, uint8_t *blocks, rsautl_error *err)
{
    const size_t size = tuned->rsa->block_size;
    const size_t seed_size = ru_oaep_hash_size(tuned->rsa->hash);
    for (size_t i = 0; i < count; i++) {
        const size_t seed = i % SEEDS_AT_ONCE;
        const size_t lane = i % tuned->lanes;
        if (seed == 0) {
            const size_t length = ru_min(count - i, SEEDS_AT_ONCE) * seed_size;
            RU_TRY(ru_rng_fill(tuned->rng, tuned->seeds, length, err));
            RU_CLASSIFY(tuned->seeds, length);
        }
        ru_oaep_encode(tuned->oaep, &messages[i], tuned->seeds + seed * seed_size,
                       tuned->padded + lane * size);
        if (lane + 1 == tuned->lanes || i + 1 == count) {
            RU_TRY(ru_mod_pow_public(tuned->public_op, lane + 1, blocks + (i - lane) * size,
                                     ru_each(tuned->padded, size), tuned->rsa->exponent, err));
        }
    }
    RU_DECLASSIFY(blocks, count * size);
    return RSAUTL_OK;
}

rsautl_status ru_rsa_tuned_decrypt(ru_rsa_tuned *tuned, const uint8_t *blocks, size_t count,
                                   ru_rsa_opening *openings, uint8_t *payloads, rsautl_error *err)
{
    const ru_rsa *rsa = tuned->rsa;
    const size_t size = rsa->block_size;
    for (size_t first = 0; first < count; first += tuned->lanes) {
        const size_t used = ru_min(tuned->lanes, count - first);
        for (size_t lane = 0; lane < used; lane++) {
            ru_rsa_admit(rsa, blocks + (first + lane) * size, tuned->padded + lane * size);
        }
        RU_TRY(ru_rsa_private_apply(tuned->private_op, tuned->rng, tuned->padded, used, err));
        for (size_t lane = 0, i = first; lane < used; lane++, i++) {
            ru_oaep_decode(tuned->oaep, tuned->padded + lane * size,
                           ru_rsa_in_range(rsa, blocks + i * size), &openings[i],
                           payloads + i * rsa->payload_size);
        }
    }
    return RSAUTL_OK;
}
