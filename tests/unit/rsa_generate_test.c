/* New RSA keys, judged by OpenSSL. Runs under ThreadSanitizer. */
#include "support/unit.h"

#include <openssl/core_names.h>
#include <stdio.h>

#include "key/generate.h"
#include "prime/secret.h"

static BIGNUM *part_of(const EVP_PKEY *pkey, const char *name)
{
    BIGNUM *part = NULL;
    require(EVP_PKEY_get_bn_param(pkey, name, &part));
    return part;
}

static void expect_valid_key(ru_rsa_request request)
{
    EVP_PKEY *pkey = NULL;
    assert_ok(ru_rsa_generate(&request, &pkey, &err));
    assert_int_equal(EVP_PKEY_get_bits(pkey), request.bits);
    EVP_PKEY_CTX *checker = EVP_PKEY_CTX_new_from_pkey(NULL, pkey, NULL);
    assert_int_equal(EVP_PKEY_check(checker), 1);
    EVP_PKEY_CTX_free(checker);
    for (size_t i = 1; i <= request.primes; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%zu", OSSL_PKEY_PARAM_RSA_FACTOR, i);
        BIGNUM *prime = part_of(pkey, name);
        assert_int_equal(BN_num_bits(prime), ru_div_up(request.bits, request.primes));
        BN_free(prime);
    }
    BIGNUM *e = part_of(pkey, OSSL_PKEY_PARAM_RSA_E);
    require(BN_is_word(e, 65537));
    BN_free(e);
    EVP_PKEY_free(pkey);
}

static void keys_pass_openssl_with_exactly_the_bits_asked_for(void **state)
{
    (void)state;
    static const size_t shapes[][2] = {{1024, 2}, {1025, 2}, {1039, 2}, {2048, 2}, {1024, 3},
                                       {1025, 3}, {1026, 3}, {4096, 4}, {4099, 4}};
    rsautl_pool *pool = NULL;
    assert_ok(rsautl_pool_new(3, &pool, &err));
    for (size_t i = 0; i < RU_COUNT(shapes); i++) {
        expect_valid_key((ru_rsa_request){shapes[i][0], shapes[i][1], RSAUTL_BACKEND_AUTO, pool});
    }
    rsautl_pool_free(pool);
}

static void every_back_end_makes_keys(void **state)
{
    (void)state;
    for (rsautl_backend backend = 0; rsautl_backend_name(backend) != NULL; backend++) {
        if (rsautl_backend_check(backend, &err) == RSAUTL_OK) {
            expect_valid_key((ru_rsa_request){1024, 2, backend, NULL});
        }
    }
}

static void requests_outside_the_limits_are_refused(void **state)
{
    (void)state;
    static const struct {
        ru_rsa_request request;
        const char *message;
    } cases[] = {
        {{.bits = 1023, .primes = 2}, "1024 to 16384 bits"},
        {{.bits = 16385, .primes = 2}, "1024 to 16384 bits"},
        {{.bits = 4096, .primes = 1}, "2 to 4 primes"},
        {{.bits = 8192, .primes = 5}, "2 to 4 primes"},
        {{.bits = 4095, .primes = 4}, "at least 4096 bits"},
    };
    for (size_t i = 0; i < RU_COUNT(cases); i++) {
        EVP_PKEY *pkey = NULL;
        assert_fails(ru_rsa_generate(&cases[i].request, &pkey, &err), RSAUTL_ERR_USAGE,
                     cases[i].message);
    }
}

static void primes_that_the_exponent_cannot_serve_are_known(void **state)
{
    (void)state;
    test_rng rng = {1};
    BIGNUM *n = BN_new();
    for (size_t round = 0; round < 2000; round++) {
        uint8_t bytes[41];
        const size_t length = 8 + round % 33;
        test_random_fill(&rng, bytes, length);
        bytes[0] = 0x7F;
        require(BN_bin2bn(bytes, (int)length, n));
        const BN_ULONG residue = (RU_RSA_EXPONENT - 1 + round % 4) % RU_RSA_EXPONENT;
        require(BN_sub_word(n, BN_mod_word(n, RU_RSA_EXPONENT)) && BN_add_word(n, residue));
        require(BN_bn2binpad(n, bytes, (int)length) > 0);
        assert_int_equal(ru_suits_rsa_exponent((ru_span){bytes, length}), residue != 1);
    }
    BN_free(n);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_pass_openssl_with_exactly_the_bits_asked_for),
        cmocka_unit_test(every_back_end_makes_keys),
        cmocka_unit_test(requests_outside_the_limits_are_refused),
        cmocka_unit_test(primes_that_the_exponent_cannot_serve_are_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
