#include "rsa/context.h"

#include <openssl/core_names.h>
#include <openssl/err.h>

/* A blinding factor that a prime divides would spoil the result. At this size none ever is. */
#define PRIME_BYTES_MIN 16

/* Reads a number as `length` big-endian bytes, making no other copy. False if it is longer. */
static bool read_number(const ru_rsa *rsa, const char *name, uint8_t *out, size_t length)
{
    OSSL_PARAM params[] = {OSSL_PARAM_BN(name, out, length), OSSL_PARAM_END};
    if (!EVP_PKEY_get_params(rsa->key->pkey, params) || !OSSL_PARAM_modified(params)) {
        return false;
    }
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    for (size_t i = 0; i < length / 2; i++) {
        const uint8_t low = out[i];
        out[i] = out[length - 1 - i];
        out[length - 1 - i] = low;
    }
#endif
    return true;
}

rsautl_status ru_rsa_read_public(ru_rsa *rsa, rsautl_error *err)
{
    uint8_t exponent[sizeof rsa->exponent];
    if (!read_number(rsa, OSSL_PKEY_PARAM_RSA_N, rsa->modulus, rsa->block_size) ||
        !read_number(rsa, OSSL_PKEY_PARAM_RSA_E, exponent, sizeof exponent)) {
        return RU_FAIL_OPENSSL(err, "cannot read the RSA key");
    }
    rsa->exponent = ru_load_be(exponent, sizeof exponent);
    return RSAUTL_OK;
}

/* Garner's recombination takes the first two primes of PKCS #1 the other way round. */
static bool read_factor(const ru_rsa *rsa, size_t index, ru_rsa_factor *factor)
{
    const ru_prime_names *names = &ru_key_prime_names[index < 2 ? 1 - index : index];
    const char *coefficient = ru_key_prime_names[index].coefficient;
    if (!read_number(rsa, names->prime, factor->prime, rsa->block_size)) {
        return false;
    }
    size_t length = rsa->block_size;
    while (length > 0 && factor->prime[rsa->block_size - length] == 0) {
        length--;
    }
    memmove(factor->prime, factor->prime + rsa->block_size - length, length);
    factor->length = length;
    if (length < PRIME_BYTES_MIN || factor->prime[length - 1] % 2 == 0 ||
        !read_number(rsa, names->exponent, factor->exponent, length)) {
        return false;
    }
    /* A private exponent is odd, so this subtracts 1. */
    factor->exponent[length - 1] &= 0xfe;
    return !coefficient || read_number(rsa, coefficient, factor->coefficient, length);
}

bool ru_rsa_read_factors(ru_rsa *rsa)
{
    const size_t count = rsa->key->primes;
    bool usable = count >= 2 && count <= RU_RSA_PRIMES_MAX;
    for (size_t i = 0; usable && i < count; i++) {
        usable = read_factor(rsa, i, &rsa->factors[i]);
    }
    ERR_clear_error();
    rsa->factor_count = usable ? count : 0;
    return usable;
}
