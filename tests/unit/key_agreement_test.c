/* cli/age_post_quantum runs this again with an OpenSSL that has ML-KEM. */
#include "support/unit.h"

#include <openssl/crypto.h>

#include "key/agree.h"
#include "key/mlkem.h"

static ru_span from_hex(const char *hex, uint8_t *out)
{
    size_t length = 0;
    require(OPENSSL_hexstr2buf_ex(out, strlen(hex) / 2, &length, hex, '\0') == 1);
    return (ru_span){out, length};
}

/* RFC 7748, section 6.1. */
static void x25519_gives_the_known_secret(void **state)
{
    (void)state;
    uint8_t secret[RU_X25519_SIZE];
    uint8_t peer[RU_X25519_SIZE];
    uint8_t wanted[RU_X25519_SIZE];
    uint8_t shared[RU_X25519_SIZE];
    bool agreed = false;
    from_hex("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a", secret);
    from_hex("4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742", wanted);
    assert_ok(
        ru_agree(&ru_x25519, secret,
                 from_hex("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f", peer),
                 shared, &agreed, &err));
    assert_true(agreed);
    assert_memory_equal(shared, wanted, sizeof shared);
}

static void both_sides_agree_except_on_points_of_small_order(void **state)
{
    (void)state;
    const ru_curve *curve = &ru_x25519;
    test_rng rng = {1};
    for (int round = 0; round < 4; round++) {
        uint8_t secret[RU_X25519_SIZE];
        uint8_t public_key[RU_X25519_SIZE];
        uint8_t ephemeral[RU_X25519_SIZE];
        uint8_t sent[RU_X25519_SIZE];
        uint8_t received[RU_X25519_SIZE];
        const ru_span recipient = {public_key, curve->public_size};
        bool agreed = false;
        test_random_fill(&rng, secret, sizeof secret);
        assert_ok(ru_curve_public(curve, secret, public_key, &err));
        assert_ok(ru_agree_ephemeral(curve, recipient, ephemeral, sent, &err));
        assert_ok(ru_agree(curve, secret, (ru_span){ephemeral, curve->public_size}, received,
                           &agreed, &err));
        assert_true(agreed);
        assert_memory_equal(sent, received, curve->secret_size);

        memset(public_key, 0, sizeof public_key);
        assert_ok(ru_agree(curve, secret, recipient, received, &agreed, &err));
        assert_false(agreed);
        assert_fails(ru_agree_ephemeral(curve, recipient, ephemeral, sent, &err), RSAUTL_ERR_KEY,
                     "no usable point");
    }
}

static void p256_points_are_uncompressed_and_checked(void **state)
{
    (void)state;
    uint8_t compressed[33];
    uint8_t wanted[32];
    uint8_t point[RU_P256_POINT_SIZE];
    const ru_span generator =
        from_hex("036b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296", compressed);
    from_hex("4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5", wanted);
    assert_ok(ru_curve_uncompress(&ru_p256, generator, point, &err));
    assert_memory_equal(point + 33, wanted, sizeof wanted);
    point[64] ^= 1;
    assert_fails(ru_curve_uncompress(&ru_p256, (ru_span){point, sizeof point}, point, &err),
                 RSAUTL_ERR_KEY, "P-256");
}

static void mlkem_works_from_openssl_3_5_on(void **state)
{
    (void)state;
    const ru_mlkem *sets[] = {&ru_mlkem768, &ru_mlkem1024};
    test_rng rng = {2};
    for (size_t i = 0; i < RU_COUNT(sets); i++) {
        uint8_t bytes[RU_MLKEM_SEED_SIZE];
        uint8_t key[RU_MLKEM1024_PUBLIC_SIZE];
        uint8_t ciphertext[RU_MLKEM1024_CIPHERTEXT_SIZE];
        uint8_t sent[RU_MLKEM_SECRET_SIZE];
        uint8_t received[RU_MLKEM_SECRET_SIZE];
        const ru_span seed = {bytes, sizeof bytes};
        const ru_span public_key = {key, sets[i]->public_size};
        test_random_fill(&rng, bytes, sizeof bytes);
        if (OPENSSL_version_major() == 3 && OPENSSL_version_minor() < 5) {
            assert_fails(ru_mlkem_public(sets[i], seed, key, &err), RSAUTL_ERR_SYSTEM, "3.5");
            continue;
        }
        assert_ok(ru_mlkem_public(sets[i], seed, key, &err));
        assert_ok(ru_mlkem_encapsulate(sets[i], public_key, ciphertext, sent, &err));
        assert_ok(ru_mlkem_decapsulate(sets[i], seed, ciphertext, received, &err));
        assert_memory_equal(sent, received, sizeof sent);
        ciphertext[0] ^= 1;
        assert_ok(ru_mlkem_decapsulate(sets[i], seed, ciphertext, received, &err));
        assert_memory_not_equal(sent, received, sizeof sent);
        key[0] = key[1] = 0xff; /* a coefficient above the modulus */
        assert_fails(ru_mlkem_encapsulate(sets[i], public_key, ciphertext, sent, &err),
                     RSAUTL_ERR_KEY, "damaged");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x25519_gives_the_known_secret),
        cmocka_unit_test(both_sides_agree_except_on_points_of_small_order),
        cmocka_unit_test(p256_points_are_uncompressed_and_checked),
        cmocka_unit_test(mlkem_works_from_openssl_3_5_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
