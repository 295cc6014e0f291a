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
    ru_rsa_parts parts;
    bool failed; /* an allocation or a calculation failed, so no verdict counts */
} numbers;

/* Which of a private key's numbers agree with its primes and its public exponent. */
typedef struct agreement {
    bool d;
    bool exponents;
    bool coefficients;
} agreement;

/* A number that the key lacks, or whose `name` is NULL, becomes zero. */
static void fetch(const EVP_PKEY *pkey, const char *name, BIGNUM *number)
{
    if (name == NULL || EVP_PKEY_get_bn_param(pkey, name, &number) != 1) {
        BN_zero(number);
    }
}

static void fetch_all(const EVP_PKEY *pkey, ru_rsa_parts *parts)
{
    fetch(pkey, OSSL_PKEY_PARAM_RSA_N, parts->n);
    fetch(pkey, OSSL_PKEY_PARAM_RSA_E, parts->e);
    fetch(pkey, OSSL_PKEY_PARAM_RSA_D, parts->d);
    for (size_t i = 0; i < RU_RSA_PRIMES_MAX; i++) {
        fetch(pkey, ru_key_prime_names[i].prime, parts->primes[i]);
        fetch(pkey, ru_key_prime_names[i].exponent, parts->exponents[i]);
        fetch(pkey, ru_key_prime_names[i].coefficient, parts->coefficients[i]);
        parts->count = BN_is_zero(parts->primes[i]) ? parts->count : i + 1;
    }
}

/* Whether a * b is 1 modulo m. */
static bool are_inverse(numbers *key, const BIGNUM *a, const BIGNUM *b, const BIGNUM *m)
{
    BIGNUM *product = key->parts.temporary[2];
    if (BN_num_bits(a) > RU_RSA_BITS_MAX || BN_num_bits(b) > RU_RSA_BITS_MAX) {
        return false;
    }
    key->failed |= BN_mod_mul(product, a, b, m, key->parts.scratch) != 1;
    return !key->failed && BN_is_one(product);
}

/*
 * Whether the primes other than the one at `place` divide n. If so, that one is set to the
 * quotient, and *changed says whether it had another value.
 */
static bool complete_primes(numbers *key, size_t place, bool *changed)
{
    ru_rsa_parts *parts = &key->parts;
    BIGNUM *quotient = parts->temporary[0];
    BIGNUM *remainder = parts->temporary[1];
    key->failed |= BN_copy(quotient, parts->n) == NULL;
    for (size_t i = 0; i < parts->count; i++) {
        if (i == place) {
            continue;
        }
        if (BN_num_bits(parts->primes[i]) < 2 || BN_cmp(parts->primes[i], quotient) >= 0) {
            return false;
        }
        key->failed |= BN_div(quotient, remainder, quotient, parts->primes[i], parts->scratch) != 1;
        if (key->failed || !BN_is_zero(remainder)) {
            return false;
        }
    }
    *changed = BN_cmp(parts->primes[place], quotient) != 0;
    key->failed |= BN_copy(parts->primes[place], quotient) == NULL;
    return !key->failed;
}

static agreement compare_with_primes(numbers *key)
{
    const ru_rsa_parts *parts = &key->parts;
    BIGNUM *earlier = parts->temporary[0]; /* the product of the primes before this one */
    BIGNUM *order = parts->temporary[1];
    agreement agrees = {true, true, true};
    key->failed |= BN_one(earlier) != 1;
    for (size_t i = 0; i < parts->count && !key->failed; i++) {
        const BIGNUM *prime = parts->primes[i];
        key->failed |= BN_sub(order, prime, BN_value_one()) != 1;
        agrees.d &= are_inverse(key, parts->e, parts->d, order);
        agrees.exponents &= are_inverse(key, parts->e, parts->exponents[i], order);
        /* PKCS #1 inverts the second prime modulo the first, and later ones the other way round. */
        const BIGNUM *modulus = i == 1 ? earlier : prime;
        agrees.coefficients &=
            i == 0 || (BN_cmp(parts->coefficients[i], modulus) < 0 &&
                       are_inverse(key, parts->coefficients[i], i == 1 ? prime : earlier, modulus));
        key->failed |= BN_mul(earlier, earlier, prime, parts->scratch) != 1;
    }
    return agrees;
}

/*
 * The primes confirm n, and either d or the CRT exponents confirm e. All other numbers follow from
 * these, so they are derived again if one is wrong. OpenSSL decrypts with such keys too: it checks
 * each result, and falls back on d.
 */
static bool check_private(numbers *key, EVP_PKEY **pkey)
{
    bool factored = false;
    bool changed = false;
    key->parts.count = ru_max(key->parts.count, 2);
    for (size_t place = 0; !factored && place < key->parts.count; place++) {
        factored = complete_primes(key, place, &changed);
    }
    const agreement agrees = factored ? compare_with_primes(key) : (agreement){0};
    if (!changed && agrees.d && agrees.exponents && agrees.coefficients) {
        return true;
    }
    if (!agrees.d && !agrees.exponents) {
        return false;
    }
    key->failed |= !ru_rsa_parts_derive(&key->parts);
    if (!compare_with_primes(key).coefficients) {
        return false; /* a factor is repeated, or is not prime */
    }
    EVP_PKEY_free(*pkey);
    key->failed |= !ru_rsa_parts_assemble(&key->parts, pkey);
    return true;
}

/* Diffie-Hellman parameters in DER look just like a public key: a prime and a small generator. */
static bool is_group(numbers *key, const BIGNUM *n, const BIGNUM *e)
{
    if (BN_num_bits(e) < 2 || BN_num_bits(e) > 8) {
        return false;
    }
    BIGNUM *power = key->parts.temporary[0];
    key->failed |= BN_mod_exp(power, e, n, n, key->parts.scratch) != 1;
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
static const char *find_flaw(numbers *key, EVP_PKEY **pkey, size_t *primes)
{
    const BIGNUM *n = key->parts.n;
    const BIGNUM *e = key->parts.e;
    fetch_all(*pkey, &key->parts);
    const bool is_private = !BN_is_zero(key->parts.d);
    if (!BN_is_odd(n)) {
        return "the key is damaged: its modulus is even";
    }
    if (!is_private && is_group(key, n, e)) {
        return "these are Diffie-Hellman parameters, not a key";
    }
    if (!BN_is_odd(e) || BN_is_one(e) || BN_num_bits(e) > EXPONENT_BITS_MAX) {
        return "the public exponent must be odd, at least 3 and at most 64 bits long";
    }
    if (is_private && !check_private(key, pkey)) {
        return "the private key is damaged: its numbers do not fit together";
    }
    if (!is_private && has_small_factor(key, n)) {
        return "the key is damaged: its modulus has a small factor";
    }
    *primes = is_private ? key->parts.count : 0;
    return NULL;
}

rsautl_status ru_key_check_numbers(EVP_PKEY **pkey, size_t *primes, rsautl_error *err)
{
    const int bits = EVP_PKEY_get_bits(*pkey);
    if (bits < RU_RSA_BITS_MIN || bits > RU_RSA_BITS_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "the RSA key has %d bits; it must have %d to %d", bits,
                       RU_RSA_BITS_MIN, RU_RSA_BITS_MAX);
    }
    numbers checked = {0};
    checked.failed = !ru_rsa_parts_init(&checked.parts);
    const char *flaw = checked.failed ? NULL : find_flaw(&checked, pkey, primes);
    BN_CTX_free(checked.parts.scratch);
    if (checked.failed) {
        return RU_FAIL_OPENSSL(err, "cannot check the key");
    }
    return flaw == NULL ? RSAUTL_OK : RU_FAIL(err, RSAUTL_ERR_KEY, "%s", flaw);
}
