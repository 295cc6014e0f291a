/*
 * The blinding needs no inverse, so it is constant-time and cheap to start. With a random r,
 *
 *     cofactor = c r^(e-1)        blinded = cofactor r = c r^e
 *     blinded^(d-1) cofactor = (c^d r) / (c r^e) * c r^(e-1) = c^d
 *
 * The secret primes and exponents meet only `blinded`, which is uniform whatever c was chosen.
 * Each lane has its own r, squared after each use and drawn anew after BLINDING_USES of them.
 */
#include "rsa/private.h"

#include <openssl/err.h>
#include <stdlib.h>

#include "base/ct.h"
#include "base/memory.h"
#include "rsa/context.h"

#define BLINDING_USES 32

/* Arrays with a number as long as a block for each lane. */
enum array {
    R,       /* kept scaled, like the next */
    R_POWER, /* r^(e-1) */
    COFACTOR,
    BLINDED,
    ROOT,
    SCRATCH,
    ARRAY_COUNT
};

struct ru_rsa_private {
    const ru_rsa *rsa;
    ru_mod *mod_n;
    ru_mod *mod_prime[RU_RSA_PRIMES_MAX];
    uint8_t product[RU_RSA_PRIMES_MAX][RU_RSA_BLOCK_MAX]; /* of the primes before each */
    size_t blinded_lanes;                                 /* those that have an r */
    unsigned uses;
    size_t array_size;
    uint8_t arrays[];
};

static uint8_t *array(ru_rsa_private *op, enum array which)
{
    return op->arrays + which * op->array_size;
}

static ru_numbers numbers(ru_rsa_private *op, enum array which)
{
    return ru_each(array(op, which), op->rsa->block_size);
}

static rsautl_status prepare(ru_rsa_private *op, rsautl_error *err)
{
    const ru_rsa *rsa = op->rsa;
    const size_t size = rsa->block_size;
    RU_TRY(ru_mod_new(rsa->backend, size, &op->mod_n, err));
    RU_TRY(ru_mod_set(op->mod_n, 1, ru_shared(rsa->modulus, size), err));
    op->product[0][size - 1] = 1;
    for (size_t i = 0; i < rsa->factor_count; i++) {
        const ru_numbers prime = ru_shared(rsa->factors[i].prime, rsa->factors[i].length);
        RU_TRY(ru_mod_new(rsa->backend, prime.length, &op->mod_prime[i], err));
        RU_TRY(ru_mod_set(op->mod_prime[i], 1, prime, err));
        if (i + 1 < rsa->factor_count) {
            RU_TRY(ru_mod_mul(op->mod_n, 1, op->product[i + 1], ru_shared(op->product[i], size),
                              prime, err));
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_rsa_private_new(const ru_rsa *rsa, ru_rsa_private **op, rsautl_error *err)
{
    const size_t array_size = rsa->backend->lanes * rsa->block_size;
    ru_rsa_private *made = calloc(1, sizeof *made + ARRAY_COUNT * array_size);
    if (!made) {
        return RU_FAIL_MEMORY(err);
    }
    made->rsa = rsa;
    made->array_size = array_size;
    const rsautl_status status = prepare(made, err);
    if (status != RSAUTL_OK) {
        ru_rsa_private_free(made);
        return status;
    }
    *op = made;
    return RSAUTL_OK;
}

void ru_rsa_private_free(ru_rsa_private *op)
{
    if (op) {
        ru_mod_free(op->mod_n);
        for (size_t i = 0; i < RU_RSA_PRIMES_MAX; i++) {
            ru_mod_free(op->mod_prime[i]);
        }
        ru_free_wiped(op, sizeof *op + ARRAY_COUNT * op->array_size);
    }
}

/* out = a * b, where b is scaled. The product is scaled if a is. */
static rsautl_status multiply(ru_rsa_private *op, size_t count, enum array out, ru_numbers a,
                              enum array b, rsautl_error *err)
{
    return ru_mod_mul_scaled(op->mod_n, count, array(op, out), a, numbers(op, b), err);
}

static rsautl_status draw_factors(ru_rsa_private *op, ru_rng *rng, size_t count, rsautl_error *err)
{
    /* Two arrays side by side make numbers long enough to be uniform once they are reduced. */
    const ru_numbers random = ru_each(array(op, ROOT), op->rsa->block_size + sizeof(uint64_t));
    op->blinded_lanes = 0;
    RU_TRY(ru_rng_fill(rng, array(op, ROOT), count * random.length, err));
    RU_CLASSIFY(random.data, count * random.length);
    RU_TRY(ru_mod_scale(op->mod_n, count, array(op, R), random, err));
    RU_TRY(ru_mod_pow_public(op->mod_n, count, array(op, R_POWER), random, op->rsa->exponent - 1,
                             err));
    RU_TRY(ru_mod_scale(op->mod_n, count, array(op, R_POWER), numbers(op, R_POWER), err));
    op->blinded_lanes = count;
    op->uses = 0;
    return RSAUTL_OK;
}

static rsautl_status blind(ru_rsa_private *op, ru_rng *rng, const uint8_t *blocks, size_t count,
                           rsautl_error *err)
{
    if (count > op->blinded_lanes || op->uses == BLINDING_USES) {
        RU_TRY(draw_factors(op, rng, count, err));
    } else {
        RU_TRY(multiply(op, count, R, numbers(op, R), R, err));
        RU_TRY(multiply(op, count, R_POWER, numbers(op, R_POWER), R_POWER, err));
    }
    op->uses++;
    RU_TRY(multiply(op, count, COFACTOR, ru_each(blocks, op->rsa->block_size), R_POWER, err));
    return multiply(op, count, BLINDED, numbers(op, COFACTOR), R, err);
}

/* ROOT = BLINDED^(d-1), a prime at a time, by Garner's recombination. */
static rsautl_status exponentiate(ru_rsa_private *op, size_t count, rsautl_error *err)
{
    const ru_rsa *rsa = op->rsa;
    ru_numbers root = ru_each(array(op, ROOT), rsa->factors[0].length);
    for (size_t i = 0; i < rsa->factor_count; i++) {
        const ru_rsa_factor *factor = &rsa->factors[i];
        uint8_t *part = array(op, i == 0 ? ROOT : SCRATCH);
        RU_TRY(ru_mod_pow(op->mod_prime[i], count, part, numbers(op, BLINDED),
                          ru_shared(factor->exponent, factor->length), err));
        if (i > 0) {
            const ru_numbers parts = ru_each(part, factor->length);
            RU_TRY(ru_mod_sub_mul(op->mod_prime[i], count, part, parts, root,
                                  ru_shared(factor->coefficient, factor->length), err));
            RU_TRY(ru_mod_mul_add(op->mod_n, count, array(op, ROOT), parts,
                                  ru_shared(op->product[i], rsa->block_size), root, err));
            root = numbers(op, ROOT);
        }
    }
    return RSAUTL_OK;
}

/* A wrong root can give the key away, so it is dropped. This finds out where the fault lies. */
static rsautl_status blame(const ru_key *key, rsautl_error *err)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key->pkey, NULL);
    const bool inconsistent = context && EVP_PKEY_pairwise_check(context) == 0;
    EVP_PKEY_CTX_free(context);
    ERR_clear_error();
    if (inconsistent) {
        return ru_about(key->name,
                        RU_FAIL(err, RSAUTL_ERR_KEY,
                                "the private key is damaged: its numbers do not fit together"),
                        err);
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM,
                        "the file may well be sound; try --backend openssl or another machine",
                        "a decryption failed its own check: this machine miscalculates");
}

rsautl_status ru_rsa_private_apply(ru_rsa_private *op, ru_rng *rng, uint8_t *blocks, size_t count,
                                   rsautl_error *err)
{
    const size_t length = count * op->rsa->block_size;
    RU_TRY(blind(op, rng, blocks, count, err));
    RU_TRY(exponentiate(op, count, err));
    RU_TRY(ru_mod_mul(op->mod_n, count, array(op, ROOT), numbers(op, ROOT), numbers(op, COFACTOR),
                      err));
    RU_TRY(ru_mod_pow_public(op->mod_n, count, array(op, SCRATCH), numbers(op, ROOT),
                             op->rsa->exponent, err));
    if (!ru_ct_reveal(ru_ct_bytes_equal(array(op, SCRATCH), blocks, length))) {
        op->blinded_lanes = 0; /* the fault may lie in them */
        return blame(op->rsa->key, err);
    }
    memcpy(blocks, array(op, ROOT), length);
    return RSAUTL_OK;
}
