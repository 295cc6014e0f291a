/*
 * The primes come from our own search. The rest of the key is derived once, with OpenSSL's
 * arithmetic in the constant-time mode that its own key generation uses.
 */
#include "key/generate.h"

#include <openssl/asn1.h>
#include <openssl/rsa.h>

#include "base/buffer.h"
#include "base/ct.h"
#include "base/memory.h"
#include "key/key.h"
#include "prime/number.h"
#include "prime/secret.h"

#define PRIMES_MAX 4

typedef struct parts {
    size_t count;
    BN_CTX *scratch;
    BIGNUM *n;
    BIGNUM *e;
    BIGNUM *d;
    BIGNUM *primes[PRIMES_MAX];
    BIGNUM *exponents[PRIMES_MAX];
    BIGNUM *coefficients[PRIMES_MAX]; /* the first prime has none */
    BIGNUM *temporary[3];
} parts;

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

/* NULL from the first failure on. */
static BIGNUM *take_secret(BN_CTX *scratch)
{
    BIGNUM *number = BN_CTX_get(scratch);
    if (number != NULL) {
        BN_set_flags(number, BN_FLG_CONSTTIME);
    }
    return number;
}

static bool take_numbers(parts *key)
{
    BN_CTX_start(key->scratch);
    key->n = BN_CTX_get(key->scratch);
    key->e = BN_CTX_get(key->scratch);
    for (size_t i = 0; i < key->count; i++) {
        key->primes[i] = take_secret(key->scratch);
        key->exponents[i] = take_secret(key->scratch);
        key->coefficients[i] = take_secret(key->scratch);
    }
    for (size_t i = 0; i < RU_COUNT(key->temporary); i++) {
        key->temporary[i] = take_secret(key->scratch);
    }
    key->d = take_secret(key->scratch);
    return key->d != NULL && BN_set_word(key->e, RU_RSA_EXPONENT);
}

static rsautl_status find_primes(const ru_rsa_request *request, parts *key, rsautl_error *err)
{
    /* A batch for a graphics card is many times what a key needs, and secrets stay off it. */
    const bool cuda = request->backend == RSAUTL_BACKEND_CUDA;
    const ru_engine *engine = NULL;
    RU_TRY(ru_engine_get(cuda ? RSAUTL_BACKEND_AUTO : request->backend, &engine, err));
    ru_range range;
    RU_TRY(ru_range_init(&range, request->bits, key->count, err));
    uint8_t primes[RU_RSA_BITS_MAX / 8 + PRIMES_MAX];
    rsautl_status status = ru_secret_primes(engine, request->pool, &range, key->count, primes, err);
    RU_DECLASSIFY(primes, sizeof primes);
    for (size_t i = 0; status == RSAUTL_OK && i < key->count; i++) {
        if (BN_bin2bn(primes + i * range.length, (int)range.length, key->primes[i]) == NULL) {
            status = RU_FAIL_MEMORY(err);
        }
    }
    ru_wipe(primes, sizeof primes);
    return status;
}

/* d is the inverse of e modulo the least common multiple of all p - 1. */
static bool derive_exponents(parts *key)
{
    BIGNUM *multiple = key->temporary[0];
    BIGNUM *divisor = key->temporary[1];
    BIGNUM *product = key->temporary[2];
    bool derived = true;
    for (size_t i = 0; derived && i < key->count; i++) {
        BIGNUM *order = key->exponents[i];
        derived = BN_sub(order, key->primes[i], BN_value_one()) &&
                  (i == 0 ? BN_copy(multiple, order) != NULL
                          : BN_gcd(divisor, multiple, order, key->scratch) &&
                                BN_mul(product, multiple, order, key->scratch) &&
                                BN_div(multiple, NULL, product, divisor, key->scratch));
    }
    derived = derived && BN_mod_inverse(key->d, key->e, multiple, key->scratch);
    for (size_t i = 0; derived && i < key->count; i++) {
        derived = BN_mod(divisor, key->d, key->exponents[i], key->scratch) &&
                  BN_copy(key->exponents[i], divisor);
    }
    return derived;
}

/* By Fermat's little theorem: the steps of Euclid's algorithm would depend on the primes. */
static bool invert(parts *key, BIGNUM *out, const BIGNUM *value, const BIGNUM *prime)
{
    BIGNUM *base = key->temporary[0];
    BIGNUM *exponent = key->temporary[1];
    return BN_mod(base, value, prime, key->scratch) && BN_copy(exponent, prime) &&
           BN_sub_word(exponent, 2) &&
           BN_mod_exp_mont_consttime(out, base, exponent, prime, key->scratch, NULL);
}

/* RFC 8017: the second prime modulo the first, and then all earlier primes modulo the next. */
static bool derive_coefficients(parts *key)
{
    BIGNUM *product = key->temporary[2];
    bool derived = invert(key, key->coefficients[1], key->primes[1], key->primes[0]) &&
                   BN_mul(product, key->primes[0], key->primes[1], key->scratch);
    for (size_t i = 2; derived && i < key->count; i++) {
        derived = invert(key, key->coefficients[i], product, key->primes[i]) &&
                  BN_mul(product, product, key->primes[i], key->scratch);
    }
    return derived && BN_copy(key->n, product);
}

/* FIPS 186-5: the primes differ within their first 100 bits, and d is above the root of n. */
static rsautl_status check_conditions(parts *key, bool *met, rsautl_error *err)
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

/* Appends a DER element, and gives the room for its content or NULL. */
static uint8_t *put_element(ru_buffer *der, int tag, int length)
{
    const int constructed = tag == V_ASN1_SEQUENCE;
    uint8_t *room = ru_buffer_extend(der, (size_t)ASN1_object_size(constructed, length, tag));
    if (room != NULL) {
        ASN1_put_object(&room, constructed, length, tag, V_ASN1_UNIVERSAL);
    }
    return room;
}

static void put_integers(ru_buffer *der, BIGNUM *const *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const int length = BN_num_bits(numbers[i]) / 8 + 1;
        uint8_t *room = put_element(der, V_ASN1_INTEGER, length);
        der->failed |= room == NULL || BN_bn2binpad(numbers[i], room, length) < 0;
    }
}

/* Frees `content`. */
static void put_sequence(ru_buffer *der, ru_buffer *content)
{
    uint8_t *room = put_element(der, V_ASN1_SEQUENCE, (int)content->length);
    der->failed |= content->failed;
    if (room != NULL && content->length > 0) {
        memcpy(room, content->data, content->length);
    }
    ru_buffer_free(content);
}

/*
 * By way of RFC 8017's RSAPrivateKey. EVP_PKEY_fromdata would be shorter, but in OpenSSL 4.0 the
 * key that it makes of four primes has the wrong coefficients.
 */
static bool assemble(const parts *key, EVP_PKEY **pkey)
{
    ru_buffer fields = {0};
    ru_buffer others = {0};
    const uint8_t version[] = {V_ASN1_INTEGER, 1, key->count > 2};
    BIGNUM *const numbers[] = {key->n,
                               key->e,
                               key->d,
                               key->primes[0],
                               key->primes[1],
                               key->exponents[0],
                               key->exponents[1],
                               key->coefficients[1]};
    ru_buffer_put(&fields, version, sizeof version);
    put_integers(&fields, numbers, RU_COUNT(numbers));
    for (size_t i = 2; i < key->count; i++) {
        ru_buffer other = {0};
        BIGNUM *const triple[] = {key->primes[i], key->exponents[i], key->coefficients[i]};
        put_integers(&other, triple, RU_COUNT(triple));
        put_sequence(&others, &other);
    }
    if (key->count > 2) {
        put_sequence(&fields, &others);
    }
    ru_buffer der = {0};
    put_sequence(&der, &fields);
    const uint8_t *next = der.data;
    *pkey = der.failed ? NULL : d2i_PrivateKey(EVP_PKEY_RSA, NULL, &next, (long)der.length);
    ru_buffer_free(&der);
    return *pkey != NULL;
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

static rsautl_status generate(const ru_rsa_request *request, parts *key, EVP_PKEY **pkey,
                              rsautl_error *err)
{
    RU_TRY_BN(key->scratch != NULL && take_numbers(key), err);
    for (bool met = false; !met;) {
        RU_TRY(find_primes(request, key, err));
        RU_TRY_BN(derive_exponents(key) && derive_coefficients(key), err);
        RU_TRY(check_conditions(key, &met, err));
    }
    if (!assemble(key, pkey)) {
        return RU_FAIL_OPENSSL(err, "cannot assemble the new key");
    }
    return works(*pkey) ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "the new key failed its self-test");
}

rsautl_status ru_rsa_generate(const ru_rsa_request *request, EVP_PKEY **pkey, rsautl_error *err)
{
    *pkey = NULL;
    RU_TRY(check_request(request, err));
    parts key = {.count = request->primes, .scratch = BN_CTX_secure_new()};
    const rsautl_status status = generate(request, &key, pkey, err);
    BN_CTX_free(key.scratch);
    if (status != RSAUTL_OK) {
        EVP_PKEY_free(*pkey);
        *pkey = NULL;
    }
    return status;
}
