#include "key/numbers.h"

#include <openssl/core_names.h>

#include "prime/trial.h"

#define EXPONENT_BITS_MAX 64

/* A public key has no checksum, but of 100 damaged moduli 88 have a factor up to this. */
#define TRIAL_BOUND 16384

const ru_prime_names ru_key_prime_names[RU_RSA_PRIMES_MAX] = {
    {OSSL_PKEY_PARAM_RSA_FACTOR1, OSSL_PKEY_PARAM_RSA_EXPONENT1, NULL},
    {OSSL_PKEY_PARAM_RSA_FACTOR2, OSSL_PKEY_PARAM_RSA_EXPONENT2, OSSL_PKEY_PARAM_RSA_COEFFICIENT1},
    {OSSL_PKEY_PARAM_RSA_FACTOR3, OSSL_PKEY_PARAM_RSA_EXPONENT3, OSSL_PKEY_PARAM_RSA_COEFFICIENT2},
    {OSSL_PKEY_PARAM_RSA_FACTOR4, OSSL_PKEY_PARAM_RSA_EXPONENT4, OSSL_PKEY_PARAM_RSA_COEFFICIENT3},
    {OSSL_PKEY_PARAM_RSA_FACTOR5, OSSL_PKEY_PARAM_RSA_EXPONENT5, OSSL_PKEY_PARAM_RSA_COEFFICIENT4},
};

typedef struct numbers {
    const EVP_PKEY *pkey;
    BN_CTX *pool; /* wipes its numbers when it is freed */
    bool failed;  /* an allocation or a calculation did, so no verdict counts */
} numbers;

/* Zero where the key lacks it or `name` is NULL. NULL after a failure. */
static BIGNUM *fetch(numbers *key, const char *name)
{
    BIGNUM *number = BN_CTX_get(key->pool);
    if (number == NULL) {
        key->failed = true;
        return NULL;
    }
    if (name == NULL || EVP_PKEY_get_bn_param(key->pkey, name, &number) != 1) {
        BN_zero(number);
    }
    BN_set_flags(number, BN_FLG_CONSTTIME);
    return number;
}

/* Whether a * b is 1 modulo m. */
static bool are_inverse(numbers *key, const BIGNUM *a, const BIGNUM *b, const BIGNUM *m)
{
    BIGNUM *product = BN_CTX_get(key->pool);
    if (BN_num_bits(a) > RU_RSA_BITS_MAX || BN_num_bits(b) > RU_RSA_BITS_MAX) {
        return false;
    }
    key->failed |= product == NULL || BN_mod_mul(product, a, b, m, key->pool) != 1;
    return !key->failed && BN_is_one(product);
}

/* Counts the primes, and says whether they and their CRT values belong to n, e and d. */
static bool primes_fit(numbers *key, const BIGNUM *n, const BIGNUM *e, const BIGNUM *d,
                       size_t *count)
{
    BIGNUM *product = BN_CTX_get(key->pool);
    BIGNUM *order = BN_CTX_get(key->pool);
    key->failed |= order == NULL || BN_one(product) != 1;
    for (*count = 0; *count < RU_RSA_PRIMES_MAX; ++*count) {
        const ru_prime_names *names = &ru_key_prime_names[*count];
        const BIGNUM *prime = fetch(key, names->prime);
        const BIGNUM *exponent = fetch(key, names->exponent);
        const BIGNUM *coefficient = fetch(key, names->coefficient);
        if (key->failed || BN_num_bits(prime) < 2 || BN_cmp(prime, n) >= 0) {
            break;
        }
        key->failed |= BN_sub(order, prime, BN_value_one()) != 1;
        BN_set_flags(order, BN_FLG_CONSTTIME);
        /* PKCS #1 inverts the second prime modulo the first, and later ones the other way round. */
        const bool fits =
            !key->failed && are_inverse(key, e, d, order) && are_inverse(key, e, exponent, order) &&
            (*count == 0 || (*count == 1 ? are_inverse(key, coefficient, prime, product)
                                         : are_inverse(key, coefficient, product, prime)));
        if (!fits) {
            return false;
        }
        key->failed |= BN_mul(product, product, prime, key->pool) != 1;
        BN_set_flags(product, BN_FLG_CONSTTIME);
    }
    return !key->failed && BN_cmp(product, n) == 0;
}

/* Diffie-Hellman parameters in DER look just like a public key: a prime and a small generator. */
static bool is_group(numbers *key, const BIGNUM *n, const BIGNUM *e)
{
    if (BN_num_bits(e) < 2 || BN_num_bits(e) > 8) {
        return false;
    }
    BIGNUM *power = BN_CTX_get(key->pool);
    key->failed |= power == NULL || BN_mod_exp(power, e, n, n, key->pool) != 1;
    return !key->failed && BN_cmp(power, e) == 0;
}

static bool has_small_factor(numbers *key, const BIGNUM *n)
{
    uint8_t bytes[RU_RSA_BITS_MAX / 8];
    const ru_span modulus = {bytes, (size_t)BN_bn2bin(n, bytes)};
    ru_trial *trial = NULL;
    rsautl_error no_memory;
    key->failed |= ru_trial_new(TRIAL_BOUND, &trial, &no_memory) != RSAUTL_OK;
    const bool found = !key->failed && !ru_trial_passes(trial, modulus);
    ru_trial_free(trial);
    return found;
}

/* What is wrong with the key, or NULL. */
static const char *find_flaw(numbers *key, ru_key *facts)
{
    const BIGNUM *n = fetch(key, OSSL_PKEY_PARAM_RSA_N);
    const BIGNUM *e = fetch(key, OSSL_PKEY_PARAM_RSA_E);
    const BIGNUM *d = fetch(key, OSSL_PKEY_PARAM_RSA_D);
    if (key->failed) {
        return NULL;
    }
    facts->is_private = !BN_is_zero(d);
    if (!BN_is_odd(n)) {
        return "the key is damaged: its modulus is even";
    }
    if (!facts->is_private && is_group(key, n, e)) {
        return "these are Diffie-Hellman parameters, not a key";
    }
    if (!BN_is_odd(e) || BN_is_one(e) || BN_num_bits(e) > EXPONENT_BITS_MAX) {
        return "the public exponent must be odd, at least 3 and at most 64 bits long";
    }
    if (facts->is_private && !primes_fit(key, n, e, d, &facts->primes)) {
        return "the private key is damaged: its numbers do not fit together";
    }
    if (!facts->is_private && has_small_factor(key, n)) {
        return "the key is damaged: its modulus has a small factor";
    }
    return NULL;
}

rsautl_status ru_key_check_numbers(ru_key *key, rsautl_error *err)
{
    const int bits = EVP_PKEY_get_bits(key->pkey);
    if (bits < RU_RSA_BITS_MIN || bits > RU_RSA_BITS_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "the RSA key has %d bits; it must have %d to %d", bits,
                       RU_RSA_BITS_MIN, RU_RSA_BITS_MAX);
    }
    key->bits = (size_t)bits;
    numbers checked = {key->pkey, BN_CTX_new(), false};
    if (checked.pool == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    BN_CTX_start(checked.pool);
    const char *flaw = find_flaw(&checked, key);
    BN_CTX_end(checked.pool);
    BN_CTX_free(checked.pool);
    if (checked.failed) {
        return RU_FAIL_OPENSSL(err, "cannot check the key");
    }
    return flaw == NULL ? RSAUTL_OK : RU_FAIL(err, RSAUTL_ERR_KEY, "%s", flaw);
}
