/* The private operation: extreme values, its blinding, and its check. */
#include "rsa/private.h"
#include "support/rsa.h"

#define SIZE 128
#define BLINDED_CALLS 70 /* the factors are drawn three times */

static test_rng rng;

/* What the wrapper around ru_mod_pow does. */
static struct {
    ru_buffer *bases;     /* collects them, unless NULL */
    unsigned fault_after; /* flips a bit of the result that counts this down to 0 */
} spy;

typedef rsautl_status pow_fn(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                             ru_numbers exponent, rsautl_error *error);
pow_fn real_pow __asm__("__real_ru_mod_pow");
pow_fn spy_pow __asm__("__wrap_ru_mod_pow");

rsautl_status spy_pow(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base, ru_numbers exponent,
                      rsautl_error *error)
{
    if (spy.bases) {
        ru_buffer_put(spy.bases, base.data, count * base.length);
    }
    const rsautl_status status = real_pow(mod, count, out, base, exponent, error);
    if (spy.fault_after > 0 && --spy.fault_after == 0) {
        out[test_random_below(&rng, count * exponent.length)] ^= 0x10;
    }
    return status;
}

/* 0, 1, 2, n - 1, all ones, a lone top bit, and each prime. */
static size_t make_extremes(const ru_rsa *rsa, uint8_t *blocks)
{
    const size_t size = rsa->block_size;
    memset(blocks, 0, (6 + rsa->factor_count) * size);
    blocks[2 * size - 1] = 1;
    blocks[3 * size - 1] = 2;
    memcpy(blocks + 3 * size, rsa->modulus, size);
    blocks[4 * size - 1]--;
    memset(blocks + 4 * size, 0xff, size);
    blocks[4 * size] = rsa->modulus[0] - 1;
    blocks[5 * size] = (uint8_t)(1 << (rsa->key->bits - 1) % 8);
    for (size_t i = 0; i < rsa->factor_count; i++) {
        const ru_rsa_factor *factor = &rsa->factors[i];
        memcpy(blocks + (7 + i) * size - factor->length, factor->prime, factor->length);
    }
    return 6 + rsa->factor_count;
}

static void apply(const ru_rsa *rsa, uint8_t *blocks, size_t count)
{
    const size_t lanes = rsa->backend->lanes;
    ru_rng *generator = NULL;
    ru_rsa_private *op = NULL;
    assert_ok(ru_rng_new(&generator, &err));
    assert_ok(ru_rsa_private_new(rsa, &op, &err));
    for (size_t i = 0; i < count; i += lanes) {
        assert_ok(ru_rsa_private_apply(op, generator, blocks + i * rsa->block_size,
                                       ru_min(lanes, count - i), &err));
    }
    ru_rsa_private_free(op);
    ru_rng_free(generator);
}

static void extreme_blocks_and_roots_agree_with_openssl(void **state)
{
    (void)state;
    static const char *const files[] = {"rsa/1024-three.der", "rsa/1025-e3.der", "rsa/1031-e64.der",
                                        "rsa/1279-short-p.der", "rsa/1288-short-q.der"};
    static uint8_t blocks[2 * (6 + RU_RSA_PRIMES_MAX) * RU_RSA_BLOCK_MAX];
    static uint8_t roots[sizeof blocks];
    for (size_t k = 0; k < RU_COUNT(files); k++) {
        ru_key *key = test_rsa_key(files[k]);
        for (size_t e = 1; test_backends()[e].backend; e++) {
            test_rsa opened =
                test_rsa_open(key, RU_RSA_SHA1, RU_RSA_DECRYPT, test_backends()[e].backend);
            const size_t size = opened.rsa->block_size;
            const size_t count = make_extremes(opened.rsa, blocks);
            memcpy(roots + count * size, blocks, count * size);
            for (size_t at = 0; at < count * size; at += size) {
                test_rsa_raw(key, RU_RSA_DECRYPT, blocks + at, roots + at);
                test_rsa_raw(key, RU_RSA_ENCRYPT, blocks + at, blocks + count * size + at);
            }
            apply(opened.rsa, blocks, 2 * count);
            assert_memory_equal(blocks, roots, 2 * count * size);
            test_rsa_close(&opened);
        }
        ru_key_free(key);
    }
}

static int compare_bases(const void *a, const void *b)
{
    return memcmp(a, b, SIZE);
}

static void one_block_never_meets_the_key_twice(void **state)
{
    (void)state;
    static uint8_t blocks[BLINDED_CALLS * RU_MAX_LANES * SIZE];
    ru_key *key = test_rsa_key("wholesale/test1024.der");
    test_rsa opened = test_rsa_open(key, RU_RSA_SHA1, RU_RSA_DECRYPT, test_rsa_fastest());
    const size_t count = BLINDED_CALLS * test_rsa_fastest()->lanes;
    ru_buffer bases = {0};
    spy.bases = &bases;
    for (size_t worker = 0; worker < 2; worker++) {
        memset(blocks, 0x42, sizeof blocks);
        apply(opened.rsa, blocks, count);
    }
    spy.bases = NULL;

    /* Each blinded block goes to both primes, and is otherwise unique. */
    require(bases.length == 4 * count * SIZE);
    qsort(bases.data, 4 * count, SIZE, compare_bases);
    for (size_t i = 2; i < 4 * count; i++) {
        assert_memory_not_equal(bases.data + (i - 2) * SIZE, bases.data + i * SIZE, SIZE);
    }
    ru_buffer_free(&bases);
    test_rsa_close(&opened);
    ru_key_free(key);
}

/* A block of 1 is blinded to r^e, so it shows when r is squared and when it is drawn. */
static void each_factor_is_drawn_anew_after_32_uses(void **state)
{
    (void)state;
    static uint8_t blocks[BLINDED_CALLS * RU_MAX_LANES * SIZE];
    ru_key *key = test_rsa_key("wholesale/test1024.der");
    test_rsa opened = test_rsa_open(key, RU_RSA_SHA1, RU_RSA_DECRYPT, test_rsa_fastest());
    const size_t lanes = test_rsa_fastest()->lanes;
    for (size_t end = SIZE; end <= sizeof blocks; end += SIZE) {
        blocks[end - 1] = 1;
    }
    ru_buffer bases = {0};
    spy.bases = &bases;
    apply(opened.rsa, blocks, BLINDED_CALLS * lanes);
    spy.bases = NULL;

    const size_t call_size = 2 * lanes * SIZE; /* each vector goes to both primes */
    require(bases.length == BLINDED_CALLS * call_size);
    BN_CTX *scratch = BN_CTX_new();
    BIGNUM *n = BN_bin2bn(opened.rsa->modulus, SIZE, NULL);
    BIGNUM *factor = BN_new();
    for (size_t call = 1; call < BLINDED_CALLS; call++) {
        for (size_t lane = 0; lane < lanes; lane++) {
            const uint8_t *base = bases.data + call * call_size + lane * SIZE;
            uint8_t square[SIZE];
            require(BN_bin2bn(base - call_size, SIZE, factor) &&
                    BN_mod_sqr(factor, factor, n, scratch) &&
                    BN_bn2binpad(factor, square, SIZE) == SIZE);
            assert_int_equal(memcmp(base, square, SIZE) == 0, call % 32 != 0);
        }
    }
    BN_free(factor);
    BN_free(n);
    BN_CTX_free(scratch);
    ru_buffer_free(&bases);
    test_rsa_close(&opened);
    ru_key_free(key);
}

enum {
    BLOCKS = RU_MAX_LANES + 1,
    PAYLOAD = SIZE - 66
};

/* Decrypts good blocks, and checks that a failure leaves none of them valid. */
static rsautl_status decrypt_some(const ru_key *key, const test_rsa *decrypting)
{
    const ru_rsa_message messages[BLOCKS] = {0};
    ru_rsa_opening openings[BLOCKS];
    uint8_t blocks[BLOCKS * SIZE];
    uint8_t payloads[BLOCKS * PAYLOAD];
    test_rsa encrypting = test_rsa_open(key, RU_RSA_SHA256, RU_RSA_ENCRYPT, &ru_backend_openssl);
    assert_ok(ru_rsa_encrypt(encrypting.worker, messages, BLOCKS, blocks, &err));
    test_rsa_close(&encrypting);
    for (size_t i = 0; i < BLOCKS; i++) {
        openings[i] = (ru_rsa_opening){.label_count = 1, .valid = true};
    }
    const rsautl_status status =
        ru_rsa_decrypt(decrypting->worker, blocks, BLOCKS, openings, payloads, &err);
    for (size_t i = 0; i < BLOCKS; i++) {
        assert_int_equal(openings[i].valid, status == RSAUTL_OK);
    }
    return status;
}

static void a_fault_under_any_prime_is_caught(void **state)
{
    (void)state;
    ru_key *key = test_rsa_key("rsa/1024-three.der");
    for (size_t e = 1; test_backends()[e].backend; e++) {
        test_rsa opened =
            test_rsa_open(key, RU_RSA_SHA256, RU_RSA_DECRYPT, test_backends()[e].backend);
        /* The fourth exponentiation belongs to the second vector. */
        for (unsigned call = 1; call <= 4; call++) {
            spy.fault_after = call;
            assert_fails(decrypt_some(key, &opened), RSAUTL_ERR_SYSTEM, "miscalculates");
        }
        assert_ok(decrypt_some(key, &opened));
        opened.rsa->factors[1].coefficient[20] ^= 1;
        assert_fails(decrypt_some(key, &opened), RSAUTL_ERR_SYSTEM, "miscalculates");
        test_rsa_close(&opened);
    }
    ru_key_free(key);
}

/* Loading a key checks everything else about its numbers. */
static void a_factor_that_is_not_prime_is_blamed_on_the_key(void **state)
{
    (void)state;
    ru_key *key = test_rsa_key("rsa/1024-composite-p.der");
    test_rsa opened = test_rsa_open(key, RU_RSA_SHA256, RU_RSA_DECRYPT, &test_backend_plain52);
    assert_fails(decrypt_some(key, &opened), RSAUTL_ERR_KEY, "damaged");
    assert_string_equal(err.subject, key->name);
    test_rsa_close(&opened);
    ru_key_free(key);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extreme_blocks_and_roots_agree_with_openssl),
        cmocka_unit_test(one_block_never_meets_the_key_twice),
        cmocka_unit_test(each_factor_is_drawn_anew_after_32_uses),
        cmocka_unit_test(a_fault_under_any_prime_is_caught),
        cmocka_unit_test(a_factor_that_is_not_prime_is_blamed_on_the_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
