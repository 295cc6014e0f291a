#include "key/parts.h"

#include <openssl/asn1.h>

#include "base/buffer.h"

/* Once BN_CTX_get has failed it always fails, so only the last result needs a check. */
static BIGNUM *take_secret(BN_CTX *scratch)
{
    BIGNUM *number = BN_CTX_get(scratch);
    if (number != NULL) {
        BN_set_flags(number, BN_FLG_CONSTTIME);
    }
    return number;
}

bool ru_rsa_parts_init(ru_rsa_parts *key)
{
    key->scratch = BN_CTX_secure_new();
    if (key->scratch == NULL) {
        return false;
    }
    BN_CTX_start(key->scratch);
    key->n = BN_CTX_get(key->scratch);
    key->e = BN_CTX_get(key->scratch);
    for (size_t i = 0; i < RU_RSA_PRIMES_MAX; i++) {
        key->primes[i] = take_secret(key->scratch);
        key->exponents[i] = take_secret(key->scratch);
        key->coefficients[i] = take_secret(key->scratch);
    }
    for (size_t i = 0; i < RU_COUNT(key->temporary); i++) {
        key->temporary[i] = take_secret(key->scratch);
    }
    key->d = take_secret(key->scratch);
    return key->d != NULL;
}

/* d is the inverse of e modulo the least common multiple of all p - 1. */
static bool derive_exponents(ru_rsa_parts *key)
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

/*
 * Inverts by Fermat's little theorem, since the steps of Euclid's algorithm would leak the primes.
 */
static bool invert(ru_rsa_parts *key, BIGNUM *out, const BIGNUM *value, const BIGNUM *prime)
{
    BIGNUM *base = key->temporary[0];
    BIGNUM *exponent = key->temporary[1];
    return BN_mod(base, value, prime, key->scratch) && BN_copy(exponent, prime) &&
           BN_sub_word(exponent, 2) &&
           BN_mod_exp_mont_consttime(out, base, exponent, prime, key->scratch, NULL);
}

/*
 * As RFC 8017 defines them: the inverse of the second prime modulo the first, and for each further
 * prime the inverse of the product of the earlier ones.
 */
static bool derive_coefficients(ru_rsa_parts *key)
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

bool ru_rsa_parts_derive(ru_rsa_parts *key)
{
    return derive_exponents(key) && derive_coefficients(key);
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
bool ru_rsa_parts_assemble(const ru_rsa_parts *key, EVP_PKEY **pkey)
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
