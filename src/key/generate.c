#include "key/generate.h"

#include <openssl/rsa.h>

#include "base/ct.h"
#include "base/memory.h"
#include "key/numbers.h"
#include "key/parts.h"
#include "prime/number.h"
#include "prime/secret.h"

#define PRIMES_MAX 4

static rsautl_status check_request(const ru_rsa_request *request, rsautl_error *err)
{
    if (request->bits < RU_RSA_BITS_MIN || request->bits > RU_RSA_BITS_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "an RSA key has %d to %d bits, not %zu",
                       RU_RSA_BITS_MIN, RU_RSA_BITS_MAX, request->bits);
    }
    if (request->primes < 2 || request->primes > PRIMES_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "an RSA key has 2 to %d primes, not %zu", PRIMES_MAX,
                       request->primes);
    }
    if (request->primes == 4 && request->bits < 4096) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "four primes need a key of at least 4096 bits");
    }
    return RSAUTL_OK;
}

static rsautl_status find_primes(const ru_rsa_request *request, ru_rsa_parts *key,
                                 rsautl_error *err)
{
    /* A batch for a graphics card is many times what a key needs, and secrets stay off it. */
    const bool cuda = request->backend == RSAUTL_BACKEND_CUDA;
    const ru_backend *backend = NULL;
    RU_TRY(ru_backend_get(cuda ? RSAUTL_BACKEND_AUTO : request->backend, &backend, err));
    ru_range range;
    RU_TRY(ru_range_init(&range, request->bits, key->count, err));
    uint8_t primes[RU_RSA_BITS_MAX / 8 + PRIMES_MAX];
    rsautl_status status =
        ru_secret_primes(backend, request->pool, &range, key->count, primes, err);
    RU_DECLASSIFY(primes, sizeof primes);
    for (size_t i = 0; status == RSAUTL_OK && i < key->count; i++) {
        if (BN_bin2bn(primes + i * range.length, (int)range.length, key->primes[i]) == NULL) {
            status = RU_FAIL_MEMORY(err);
        }
    }
    ru_wipe(primes, sizeof primes);
    return status;
}

/* FIPS 186-5: the primes differ within their first 100 bits, and d is above the root of n. */
static rsautl_status check_conditions(ru_rsa_parts *key, bool *met, rsautl_error *err)
{
    BIGNUM *distance = key->temporary[0];
    *met = BN_num_bits(key->d) > BN_num_bits(key->n) / 2 + 1;
    for (size_t i = 0; i < key->count; i++) {
        for (size_t j = 0; j < i; j++) {
            RU_TRY_BN(BN_sub(distance, key->primes[i], key->primes[j]), err);
            *met = *met && BN_num_bits(distance) > BN_num_bits(key->primes[i]) - 99;
        }
    }
    return RSAUTL_OK;
}

/* The pairwise test: OpenSSL undoes with the private key what it did with the public one. */
static bool works(EVP_PKEY *pkey)
{
    const ru_span message = RU_SPAN_LITERAL("pairwise consistency");
    uint8_t block[RU_RSA_BITS_MAX / 8];
    uint8_t back[sizeof block];
    size_t block_length = sizeof block;
    size_t back_length = sizeof back;
    EVP_PKEY_CTX *use = EVP_PKEY_CTX_new_from_pkey(NULL, pkey, NULL);
    const bool done =
        use != NULL && EVP_PKEY_encrypt_init(use) > 0 &&
        EVP_PKEY_CTX_set_rsa_padding(use, RSA_PKCS1_OAEP_PADDING) > 0 &&
        EVP_PKEY_encrypt(use, block, &block_length, message.data, message.length) > 0 &&
        EVP_PKEY_decrypt_init(use) > 0 &&
        EVP_PKEY_CTX_set_rsa_padding(use, RSA_PKCS1_OAEP_PADDING) > 0 &&
        EVP_PKEY_decrypt(use, back, &back_length, block, block_length) > 0;
    EVP_PKEY_CTX_free(use);
    return done && ru_span_equal((ru_span){back, back_length}, message);
}

static rsautl_status generate(const ru_rsa_request *request, ru_rsa_parts *key, EVP_PKEY **pkey,
                              rsautl_error *err)
{
    RU_TRY_BN(ru_rsa_parts_init(key) && BN_set_word(key->e, RU_RSA_EXPONENT), err);
    for (bool met = false; !met;) {
        RU_TRY(find_primes(request, key, err));
        RU_TRY_BN(ru_rsa_parts_derive(key), err);
        RU_TRY(check_conditions(key, &met, err));
    }
    if (!ru_rsa_parts_assemble(key, pkey)) {
        return RU_FAIL_OPENSSL(err, "cannot assemble the new key");
    }
    return works(*pkey) ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "the new key failed its self-test");
}

rsautl_status ru_rsa_generate(const ru_rsa_request *request, EVP_PKEY **pkey, rsautl_error *err)
{
    *pkey = NULL;
    RU_TRY(check_request(request, err));
    ru_rsa_parts key = {.count = request->primes};
    const rsautl_status status = generate(request, &key, pkey, err);
    BN_CTX_free(key.scratch);
    if (status != RSAUTL_OK) {
        EVP_PKEY_free(*pkey);
        *pkey = NULL;
    }
    return status;
}
