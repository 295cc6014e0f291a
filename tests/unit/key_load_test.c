/* Loading bare keys: what scripts cannot easily make. The forms of a file are in cli/key_forms. */
#include "support/unit.h"

#include <openssl/core_names.h>
#include <openssl/param_build.h>
#include <openssl/pkcs12.h>
#include <openssl/sha.h>

#include "key/key.h"

static rsautl_status parse(ru_span file, ru_key **key)
{
    const rsautl_ui ui = TEST_UI("x");
    return ru_key_parse(file, "file", RSAUTL_KEY_PUBLIC, &ui, key, &err);
}

static void assert_refused(const uint8_t *file, size_t length, const char *text)
{
    ru_key *key = NULL;
    assert_fails(parse((ru_span){file, length}, &key), RSAUTL_ERR_KEY, text);
}

static ru_key *fixture_key(void)
{
    ru_buffer file = test_fixture("wholesale/test2048.der");
    ru_key *key = NULL;
    assert_ok(parse(ru_buffer_span(&file), &key));
    ru_buffer_free(&file);
    return key;
}

/* These keys differ in the padding of their integers and in the sizes of their length fields. */
static void the_digest_is_that_of_openssls_encoding(void **state)
{
    (void)state;
    static const char *const files[] = {"rsa/1024-three.der", "rsa/1025-e3.der", "rsa/1031-e64.der",
                                        "rsa/3072.der", "rsa/8192-five.der"};
    for (size_t i = 0; i < RU_COUNT(files); i++) {
        ru_buffer file = test_fixture(files[i]);
        ru_key *key = NULL;
        assert_ok(parse(ru_buffer_span(&file), &key));
        uint8_t *der = NULL;
        uint8_t expected[RU_KEY_DIGEST_SIZE];
        const int length = i2d_PUBKEY(key->pkey, &der);
        require(length > 0 && SHA256(der, (size_t)length, expected) != NULL);
        assert_memory_equal(key->digest, expected, sizeof expected);
        OPENSSL_free(der);
        ru_key_free(key);
        ru_buffer_free(&file);
    }
}

static void the_digest_is_the_one_in_a_foreign_preamble(void **state)
{
    (void)state;
    ru_key *key = fixture_key();
    ru_buffer message = test_fixture("wholesale/test2048-0.v2");
    assert_memory_equal(key->digest, message.data + 8, 8);
    assert_int_equal(key->bits, 2048);
    assert_int_equal(key->primes, 2);
    assert_true(key->is_private && key->is_der && key->kind == RU_KEY_RSA);
    ru_buffer_free(&message);
    ru_key_free(key);
}

/* Damages each part of a key in turn. Whatever still loads must be the key that it was. */
static void damage_everywhere(const char *fixture)
{
    ru_buffer file = test_fixture(fixture);
    ru_key *sound = NULL;
    assert_ok(parse(ru_buffer_span(&file), &sound));
    test_rng rng = {1};
    size_t refused = 0;
    size_t mended = 0;
    for (size_t at = 40; at < file.length; at += 1 + test_random_below(&rng, 16)) {
        const uint8_t bit = (uint8_t)(1U << test_random_below(&rng, 7));
        ru_key *key = NULL;
        file.data[at] ^= bit;
        if (parse(ru_buffer_span(&file), &key) == RSAUTL_OK) {
            EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key->pkey, NULL);
            assert_memory_equal(key->digest, sound->digest, sizeof key->digest);
            assert_int_equal(key->primes, sound->primes);
            assert_int_equal(EVP_PKEY_pairwise_check(context), 1);
            EVP_PKEY_CTX_free(context);
            mended++;
        } else {
            assert_int_equal(err.status, RSAUTL_ERR_KEY);
            refused += strstr(err.message, "do not fit together") != NULL;
        }
        file.data[at] ^= bit;
        ru_key_free(key);
    }
    assert_true(refused > 5 && mended > 40);
    ru_key_free(sound);
    ru_buffer_free(&file);
}

/* A key that loaded with another public half could write a backup that nothing opens. */
static void a_damaged_private_key_is_mended_or_refused(void **state)
{
    (void)state;
    damage_everywhere("wholesale/test1024.der");
    damage_everywhere("rsa/1024-three.der");
}

/* Nothing tells a damaged modulus for certain, but most have a small factor. */
static void most_damaged_public_keys_are_refused(void **state)
{
    (void)state;
    ru_key *key = fixture_key();
    uint8_t *der = NULL;
    const int length = i2d_PublicKey(key->pkey, &der);
    require(length > 220);
    size_t refused = 0;
    for (size_t at = 20; at < 220; at++) {
        ru_key *damaged = NULL;
        der[at] ^= 4;
        refused += parse((ru_span){der, (size_t)length}, &damaged) == RSAUTL_ERR_KEY &&
                   strstr(err.message, "small factor") != NULL;
        der[at] ^= 4;
        ru_key_free(damaged);
    }
    assert_true(refused > 160);
    OPENSSL_free(der);
    ru_key_free(key);
}

static void a_cut_key_is_refused(void **state)
{
    (void)state;
    ru_buffer file = test_fixture("wholesale/test1024.der");
    for (size_t length = 0; length < file.length; length += 37) {
        assert_refused(file.data, length, "not a key");
    }
    ru_buffer_free(&file);
}

/* Tries the public key with the modulus 2^(bits - 1) + `low` and the exponent `e_hex`. */
static rsautl_status try_public(int bits, unsigned low, const char *e_hex)
{
    BIGNUM *n = BN_new();
    BIGNUM *e = NULL;
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    require(BN_set_word(n, low) && BN_set_bit(n, bits - 1) && BN_hex2bn(&e, e_hex));
    require(OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_N, n) &&
            OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_E, e));
    OSSL_PARAM *params = OSSL_PARAM_BLD_to_param(builder);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);
    EVP_PKEY *pkey = NULL;
    require(EVP_PKEY_fromdata_init(context) > 0 &&
            EVP_PKEY_fromdata(context, &pkey, EVP_PKEY_PUBLIC_KEY, params) > 0);
    ru_key *key = NULL;
    const rsautl_status status = ru_key_from_pkey(pkey, "made", &key, &err);
    require(status != RSAUTL_OK || (key->bits == (size_t)bits && !key->is_private));
    ru_key_free(key);
    EVP_PKEY_free(pkey);
    EVP_PKEY_CTX_free(context);
    OSSL_PARAM_free(params);
    OSSL_PARAM_BLD_free(builder);
    BN_free(e);
    BN_free(n);
    return status;
}

static void the_limits_hold_on_both_sides(void **state)
{
    (void)state;
    assert_ok(try_public(1024, 29, "3"));
    assert_ok(try_public(16384, 9, "FFFFFFFFFFFFFFFF"));
    assert_fails(try_public(1023, 3, "10001"), RSAUTL_ERR_KEY, "1023 bits");
    assert_fails(try_public(16385, 3, "10001"), RSAUTL_ERR_KEY, "16385 bits");
    assert_fails(try_public(2048, 2, "10001"), RSAUTL_ERR_KEY, "even");
    assert_fails(try_public(2048, 3, "1"), RSAUTL_ERR_KEY, "exponent");
    assert_fails(try_public(2048, 3, "10000"), RSAUTL_ERR_KEY, "exponent");
    assert_fails(try_public(2048, 3, "10000000000000001"), RSAUTL_ERR_KEY, "exponent");
}

/* A key file with this scheme and no ciphertext, which costs nothing to make. */
static void assert_too_costly(X509_ALGOR *scheme)
{
    X509_SIG *locked = X509_SIG_new();
    X509_ALGOR *place = NULL;
    X509_SIG_getm(locked, &place, NULL);
    require(scheme != NULL && X509_ALGOR_copy(place, scheme));
    uint8_t *der = NULL;
    const int length = i2d_X509_SIG(locked, &der);
    assert_refused(der, (size_t)length, "rounds");
    OPENSSL_free(der);
    X509_SIG_free(locked);
    X509_ALGOR_free(scheme);
}

static void an_absurd_passphrase_cost_is_refused(void **state)
{
    (void)state;
    const EVP_CIPHER *aes = EVP_aes_256_cbc();
    assert_too_costly(PKCS5_pbe2_set(aes, INT32_MAX, NULL, 0));
    assert_too_costly(PKCS5_pbe_set(NID_pbe_WithSHA1And3_Key_TripleDES_CBC, INT32_MAX, NULL, 0));
    assert_too_costly(PKCS5_pbe2_set_scrypt(aes, NULL, 0, NULL, 16384, 8, 10000));

    ru_key *key = fixture_key();
    PKCS12 *pkcs12 = PKCS12_create("x", NULL, key->pkey, NULL, NULL, -1, -1, 1, -1, 0);
    require(PKCS12_setup_mac(pkcs12, INT32_MAX, NULL, 0, EVP_sha256()));
    uint8_t *der = NULL;
    const int length = i2d_PKCS12(pkcs12, &der);
    assert_refused(der, (size_t)length, "rounds");
    OPENSSL_free(der);
    PKCS12_free(pkcs12);
    ru_key_free(key);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_digest_is_that_of_openssls_encoding),
        cmocka_unit_test(the_digest_is_the_one_in_a_foreign_preamble),
        cmocka_unit_test(a_damaged_private_key_is_mended_or_refused),
        cmocka_unit_test(most_damaged_public_keys_are_refused),
        cmocka_unit_test(a_cut_key_is_refused),
        cmocka_unit_test(the_limits_hold_on_both_sides),
        cmocka_unit_test(an_absurd_passphrase_cost_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
