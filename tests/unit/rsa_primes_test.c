/*
 * The conditions on the primes of a new RSA key. Random numbers never break them, so these tests
 * slip chosen numbers into the search, and see which of them come out.
 */
#include "support/unit.h"

#include <openssl/core_names.h>

#include "key/generate.h"
#include "prime/secret.h"

/* The wrappers hand these out once, in place of the next random ones. */
static const BIGNUM *next_candidate;
static const BIGNUM *next_pair[2];

static size_t rounds_passed;
static size_t rounds_failed;

typedef void shape_fn(const ru_range *range, uint8_t *bytes);
shape_fn real_shape __asm__("__real_ru_range_shape");
shape_fn planting_shape __asm__("__wrap_ru_range_shape");

void planting_shape(const ru_range *range, uint8_t *bytes)
{
    real_shape(range, bytes);
    require(next_candidate == NULL || BN_bn2binpad(next_candidate, bytes, (int)range->length) > 0);
    next_candidate = NULL;
}

typedef rsautl_status primes_fn(const ru_backend *backend, rsautl_pool *pool, const ru_range *range,
                                size_t count, uint8_t *primes, rsautl_error *error);
primes_fn real_primes __asm__("__real_ru_secret_primes");
primes_fn planting_primes __asm__("__wrap_ru_secret_primes");

rsautl_status planting_primes(const ru_backend *backend, rsautl_pool *pool, const ru_range *range,
                              size_t count, uint8_t *primes, rsautl_error *error)
{
    if (next_pair[0] == NULL) {
        return real_primes(backend, pool, range, count, primes, error);
    }
    for (size_t i = 0; i < RU_COUNT(next_pair); i++) {
        require(BN_bn2binpad(next_pair[i], primes + i * range->length, (int)range->length) > 0);
        next_pair[i] = NULL;
    }
    return RSAUTL_OK;
}

typedef rsautl_status round_fn(ru_mod *mod, size_t count, ru_numbers base, bool *passed,
                               rsautl_error *error);
round_fn real_round __asm__("__real_ru_mod_miller_rabin");
round_fn counting_round __asm__("__wrap_ru_mod_miller_rabin");

rsautl_status counting_round(ru_mod *mod, size_t count, ru_numbers base, bool *passed,
                             rsautl_error *error)
{
    RU_TRY(real_round(mod, count, base, passed, error));
    for (size_t i = 0; i < count; i++) {
        rounds_passed += passed[i];
        rounds_failed += !passed[i];
    }
    return RSAUTL_OK;
}

/* top * 2^shift + offset */
static BIGNUM *number(BN_ULONG top, int shift, BN_ULONG offset)
{
    BIGNUM *n = BN_new();
    require(n != NULL && BN_set_word(n, top) && BN_lshift(n, n, shift) && BN_add_word(n, offset));
    return n;
}

/* Adds `step` to n until it is prime, and returns it. */
static BIGNUM *raise_to_prime(BIGNUM *n, BN_ULONG step)
{
    while (BN_check_prime(n, NULL, NULL) != 1) {
        require(BN_add_word(n, step));
    }
    return n;
}

/* Whether a search for one prime ends with its first candidate. */
static bool is_kept(const ru_backend *backend, const BIGNUM *candidate)
{
    ru_range range;
    uint8_t wanted[256];
    uint8_t found[sizeof wanted];
    assert_ok(ru_range_init(&range, 2 * (size_t)BN_num_bits(candidate), 2, &err));
    require(BN_bn2binpad(candidate, wanted, (int)range.length) > 0);
    next_candidate = candidate;
    rounds_passed = rounds_failed = 0;
    assert_ok(ru_secret_primes(backend, NULL, &range, 1, found, &err));
    require(next_candidate == NULL);
    return memcmp(found, wanted, range.length) == 0;
}

static const ru_backend *backend_of(rsautl_backend choice)
{
    const ru_backend *backend = NULL;
    assert_ok(ru_backend_get(choice, &backend, &err));
    return backend;
}

/* 2^509 - 1 passes Fermat's test to base 2, and its smallest factor is 12619129. */
static void a_pseudoprime_is_rejected(void **state)
{
    (void)state;
    BIGNUM *composite = number(1, 509, 0);
    require(BN_sub_word(composite, 1) && BN_mod_word(composite, 12619129) == 0);
    assert_false(is_kept(backend_of(RSAUTL_BACKEND_AUTO), composite));
    require(rounds_failed > 0);
    assert_false(is_kept(backend_of(RSAUTL_BACKEND_OPENSSL), composite));
    require(rounds_failed > 0);
    BN_free(composite);
}

/* FIPS 186-5, table B.1. OpenSSL's back end has one lane, so it runs no spare rounds. */
static void a_prime_passes_enough_rounds(void **state)
{
    (void)state;
    static const struct {
        int bits;
        size_t rounds;
    } sizes[] = {{1024, 5}, {1536, 4}};
    for (size_t i = 0; i < RU_COUNT(sizes); i++) {
        BIGNUM *prime = raise_to_prime(number(3, sizes[i].bits - 2, 1), 2);
        assert_true(is_kept(backend_of(RSAUTL_BACKEND_OPENSSL), prime));
        require(rounds_passed >= sizes[i].rounds);
        BN_free(prime);
    }
}

static void a_prime_that_is_1_modulo_the_exponent_is_rejected(void **state)
{
    (void)state;
    for (BN_ULONG residue = 1; residue <= 3; residue += 2) {
        const BN_ULONG exponent = RU_RSA_EXPONENT;
        BIGNUM *prime = raise_to_prime(number(3 * exponent, 494, residue), 2 * exponent);
        assert_int_equal(is_kept(backend_of(RSAUTL_BACKEND_AUTO), prime), residue != 1);
        BN_free(prime);
    }
}

/* Whether a new key of 1024 bits has the first pair of primes that it is offered. Frees them. */
static bool make_a_key(BIGNUM *p, BIGNUM *q)
{
    require(BN_check_prime(p, NULL, NULL) == 1 && BN_check_prime(q, NULL, NULL) == 1);
    next_pair[0] = p;
    next_pair[1] = q;
    EVP_PKEY *pkey = NULL;
    BIGNUM *factor = NULL;
    assert_ok(ru_rsa_generate(&(ru_rsa_request){.bits = 1024, .primes = 2}, &pkey, &err));
    require(next_pair[0] == NULL);
    require(EVP_PKEY_get_bn_param(pkey, OSSL_PKEY_PARAM_RSA_FACTOR1, &factor));
    const bool used = BN_cmp(factor, p) == 0 || BN_cmp(factor, q) == 0;
    EVP_PKEY_free(pkey);
    BN_free(factor);
    BN_free(p);
    BN_free(q);
    return used;
}

/* FIPS 186-5, A.1.3: |p - q| must exceed 2^(512 - 100). */
static void primes_that_lie_close_together_are_rejected(void **state)
{
    (void)state;
    static const int distance_bits[] = {20, 411, 414};
    for (size_t i = 0; i < RU_COUNT(distance_bits); i++) {
        BIGNUM *p = raise_to_prime(number(3, 510, 1), 2);
        BIGNUM *q = number(1, distance_bits[i], 0);
        require(BN_add(q, q, p));
        assert_int_equal(make_a_key(p, raise_to_prime(q, 2)), distance_bits[i] > 412);
    }
}

/*
 * These primes are 4g + 1 and 3g + 1. So d is taken modulo 12g and has 511 bits, whereas FIPS 186-5
 * wants it above 2^512.
 */
static void primes_that_give_a_small_d_are_rejected(void **state)
{
    (void)state;
    const BN_ULONG top = 124;
    const BN_ULONG offset = 27790;
    assert_false(
        make_a_key(number(4 * top, 503, 4 * offset + 1), number(3 * top, 503, 3 * offset + 1)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pseudoprime_is_rejected),
        cmocka_unit_test(a_prime_passes_enough_rounds),
        cmocka_unit_test(a_prime_that_is_1_modulo_the_exponent_is_rejected),
        cmocka_unit_test(primes_that_lie_close_together_are_rejected),
        cmocka_unit_test(primes_that_give_a_small_d_are_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
