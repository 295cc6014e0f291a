/* Every back end's Fermat and Miller-Rabin tests. */
#include "support/unit.h"

#include <openssl/bn.h>

#include "support/backends.h"

static uint64_t power(uint64_t base, uint64_t exponent, uint64_t n)
{
    uint64_t result = 1;
    for (base %= n; exponent > 0; exponent /= 2, base = base * base % n) {
        result = exponent % 2 == 1 ? result * base % n : result;
    }
    return result;
}

static bool is_strong_probable_prime(uint64_t n, uint64_t base)
{
    uint64_t exponent = n - 1;
    while (exponent % 2 == 0) {
        exponent /= 2;
        if (power(base, exponent, n) == n - 1) {
            return true;
        }
    }
    return power(base, exponent, n) == 1;
}

/* Past the Fermat pseudoprimes 341, 561 and 645 and the strong one 2047, with lanes left empty. */
static void small_numbers(const ru_backend *backend, uint64_t limit)
{
    test_rng rng = {1};
    ru_mod *mod = NULL;
    assert_ok(ru_mod_new(backend, 2, &mod, &err));
    for (uint64_t first = 3; first < limit;) {
        const size_t count = 1 + test_random_below(&rng, backend->lanes);
        uint8_t moduli[2 * RU_MAX_LANES];
        uint8_t bases[3 * RU_MAX_LANES];
        bool fermat[RU_MAX_LANES], strong[RU_MAX_LANES], passed[RU_MAX_LANES];
        for (size_t lane = 0; lane < count; lane++, first += 2) {
            const uint64_t choices[] = {2, 2, 0, 1, first - 1, first, test_random(&rng) >> 40};
            const uint64_t base = choices[test_random_below(&rng, RU_COUNT(choices))];
            ru_store_be(moduli + 2 * lane, first, 2);
            ru_store_be(bases + 3 * lane, base, 3);
            fermat[lane] = power(2, first - 1, first) == 1;
            strong[lane] = is_strong_probable_prime(first, base);
        }
        assert_ok(ru_mod_set(mod, count, ru_each(moduli, 2), &err));
        assert_ok(ru_mod_fermat2(mod, count, passed, &err));
        assert_memory_equal(passed, fermat, count * sizeof *passed);
        assert_ok(ru_mod_miller_rabin(mod, count, ru_each(bases, 3), passed, &err));
        assert_memory_equal(passed, strong, count * sizeof *passed);
    }
    ru_mod_free(mod);
}

static void agree_with_the_definitions(void **state)
{
    (void)state;
    for (const test_backend *e = test_backends(); e->name != NULL; e++) {
        small_numbers(e->backend, e->plain ? 700 : 5000);
    }
}

/* The number goes in the last lane, beside composites. */
static void expect(const ru_backend *backend, const BIGNUM *n, uint8_t base, bool fermat,
                   bool strong)
{
    const size_t last = backend->lanes - 1;
    const size_t length = (size_t)BN_num_bytes(n);
    uint8_t moduli[RU_MAX_LANES * 256];
    memset(moduli, 0xff, sizeof moduli);
    require(BN_bn2binpad(n, moduli + last * length, (int)length) > 0);
    ru_mod *mod = NULL;
    bool passed[RU_MAX_LANES], wanted[RU_MAX_LANES] = {false};
    assert_ok(ru_mod_new(backend, length, &mod, &err));
    assert_ok(ru_mod_set(mod, last + 1, ru_each(moduli, length), &err));
    assert_ok(ru_mod_fermat2(mod, last + 1, passed, &err));
    wanted[last] = fermat;
    assert_memory_equal(passed, wanted, (last + 1) * sizeof *passed);
    assert_ok(ru_mod_miller_rabin(mod, last + 1, ru_shared(&base, 1), passed, &err));
    wanted[last] = strong;
    assert_memory_equal(passed, wanted, (last + 1) * sizeof *passed);
    ru_mod_free(mod);
}

static void known_primes_and_pseudoprimes(void **state)
{
    (void)state;
    static const struct {
        const char *n;
        uint8_t base;
        bool fermat, strong;
    } cases[] = {
        {"1729", 2, true, false},                      /* a Carmichael number */
        {"3215031751", 7, true, true},                 /* strong to the bases 2 to 7 */
        {"3215031751", 11, true, false},               /* but not to 11 */
        {"318665857834031151167461", 37, true, true},  /* strong to the bases 2 to 37 */
        {"318665857834031151167461", 41, true, false}, /* but not to 41 */
        {"3221225473", 5, true, true},                 /* the prime 3 * 2^30 + 1 */
        {"75161927681", 3, true, true},                /* the prime 35 * 2^31 + 1 */
        {"18446744069414584321", 7, true, true},       /* the prime 2^64 - 2^32 + 1 */
        {"6597069766657", 5, true, true},              /* the prime 3 * 2^41 + 1 */
        {"18446744073709551617", 2, true, true},       /* 2^64 + 1, strong to base 2 */
        {"18446744073709551617", 3, true, false},      /* but not to 3 */
    };
    BIGNUM *n = NULL;
    for (const test_backend *e = test_backends(); e->name != NULL; e++) {
        for (size_t i = 0; i < RU_COUNT(cases); i++) {
            require(BN_dec2bn(&n, cases[i].n) > 0);
            expect(e->backend, n, cases[i].base, cases[i].fermat, cases[i].strong);
        }
    }
    BN_free(n);
}

static void large_primes_and_their_neighbours(void **state)
{
    (void)state;
    for (const test_backend *e = test_backends(); e->name != NULL; e++) {
        BIGNUM *n = e->plain ? BN_get_rfc2409_prime_768(NULL) : BN_get_rfc3526_prime_2048(NULL);
        require(n != NULL);
        expect(e->backend, n, 3, true, true);
        require(BN_sub_word(n, 2));
        expect(e->backend, n, 3, false, false);
        BN_free(n);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agree_with_the_definitions),
        cmocka_unit_test(known_primes_and_pseudoprimes),
        cmocka_unit_test(large_primes_and_their_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
