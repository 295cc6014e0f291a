/* The sieve and its parts against plain division. Runs under ThreadSanitizer. */
#include "support/unit.h"

#include "prime/range.h"
#include "prime/residue.h"
#include "prime/safe.h"
#include "prime/sieve.h"
#include "prime/small.h"
#include "prime/trial.h"
#include "support/backends.h"

static test_rng rng;

static bool is_prime(uint32_t n)
{
    for (uint32_t divisor = 2; divisor <= n / divisor; divisor++) {
        if (n % divisor == 0) {
            return false;
        }
    }
    return n > 1;
}

static BIGNUM *random_number(size_t length)
{
    ru_buffer bytes = test_random_buffer(&rng, length);
    bytes.data[0] |= 1;
    BIGNUM *number = BN_bin2bn(bytes.data, (int)length, NULL);
    ru_buffer_free(&bytes);
    require(number != NULL);
    return number;
}

static size_t count_in_parts(uint32_t bound, bool test_each)
{
    static ru_prime_part part;
    ru_prime_parts parts;
    assert_ok(ru_prime_parts_init(&parts, bound, &err));
    size_t count = 0;
    for (size_t index = 0; index < parts.count; index++) {
        ru_prime_parts_get(&parts, index, &part);
        count += part.count;
        for (size_t i = 0; test_each && i < part.count; i++) {
            require(part.primes[i] >= 5 && part.primes[i] <= bound && is_prime(part.primes[i]));
        }
    }
    ru_prime_parts_clear(&parts);
    return count;
}

static void the_parts_hold_every_prime_once(void **state)
{
    (void)state;
    /* The counts of all primes, less 2 and 3. */
    assert_int_equal(count_in_parts(13, true), 6 - 2);
    assert_int_equal(count_in_parts(17 * 17, true), 61 - 2);
    assert_int_equal(count_in_parts(65537, true), 6543 - 2);
    assert_int_equal(count_in_parts(100000000, false), 5761455 - 2);
}

static void the_parts_end_cleanly_at_32_bits(void **state)
{
    (void)state;
    static ru_prime_part part;
    ru_prime_parts parts;
    assert_ok(ru_prime_parts_init(&parts, UINT32_MAX, &err));
    ru_prime_parts_get(&parts, parts.count - 1, &part);
    require(part.count > 20);
    for (size_t i = part.count - 20; i < part.count; i++) {
        require(part.primes[i] > UINT32_MAX - 1000000 && is_prime(part.primes[i]));
    }
    ru_prime_parts_clear(&parts);
}

static void trial_division_finds_each_prime_and_no_other(void **state)
{
    (void)state;
    const uint32_t bound = 2003;
    ru_trial *trial = NULL;
    assert_ok(ru_trial_new(bound, &trial, &err));
    BIGNUM *n = BN_new();
    for (uint32_t factor = 1; factor < bound + 100; factor += 2) {
        /* A power of the prime 65537 gives the length, and no small factor. */
        require(BN_set_word(n, factor));
        for (size_t powers = test_random_below(&rng, 40); powers > 0; powers--) {
            require(BN_mul_word(n, 65537));
        }
        uint8_t bytes[128];
        const size_t length = (size_t)BN_bn2bin(n, bytes);
        assert_int_equal(ru_trial_passes(trial, (ru_span){bytes, length}),
                         factor == 1 || (factor > bound && is_prime(factor)));
    }
    BN_free(n);
    ru_trial_free(trial);
}

static void compare_sieve(ru_workers *workers, size_t bytes, uint32_t length, uint32_t depth)
{
    BIGNUM *start = random_number(bytes);
    require(BN_add_word(start, 23 - BN_mod_word(start, 24)));
    bool *struck = calloc(length, sizeof *struck);
    ru_prime_list list;
    require(struck != NULL);
    assert_ok(ru_prime_list_make(depth, &list, &err));
    for (size_t i = 0; i < list.count; i++) {
        const uint32_t prime = list.primes[i];
        uint32_t p = (uint32_t)BN_mod_word(start, prime);
        for (uint32_t k = 0; k < length; k++, p = (p + 24) % prime) {
            struck[k] = struck[k] || p <= 1; /* 1 means that the prime divides q */
        }
    }
    ru_survivors survivors;
    assert_ok(ru_sieve(workers, start, length, depth, &survivors, &err));
    size_t seen = 0;
    for (uint32_t k = 0; k < length; k++) {
        if (!struck[k]) {
            require(seen < survivors.count && survivors.steps[seen++] == k);
        }
    }
    require(seen == survivors.count && seen > 0);
    free(survivors.steps);
    free(list.primes);
    free(struck);
    BN_free(start);
}

static void the_sieve_agrees_with_division(void **state)
{
    (void)state;
    ru_workers workers = {0};
    for (size_t bytes = 8; bytes <= 72; bytes++) {
        compare_sieve(&workers, bytes, 500, 13 + (uint32_t)test_random_below(&rng, 500));
    }
    assert_ok(rsautl_pool_new(3, &workers.pool, &err));
    compare_sieve(&workers, 256, 1500, 100000);
    compare_sieve(&workers, 2048, 1500, 10000);
    rsautl_pool_free(workers.pool);
}

/* The deepest primes strike too seldom for the comparison above to show them. */
static void residues_are_right_for_divisors_of_every_size(void **state)
{
    (void)state;
    for (size_t round = 0; round < 2000; round++) {
        uint8_t bytes[300];
        const size_t length = 1 + test_random_below(&rng, sizeof bytes);
        memset(bytes, 0xFF, length);
        test_random_fill(&rng, bytes, round % 8 == 0 ? 0 : length);
        ru_divisors divisors;
        for (size_t k = 0; k < RU_DIVISORS; k++) {
            const ru_word random = round % 5 == 0 ? SIZE_MAX : (ru_word)test_random(&rng);
            divisors.value[k] = random >> (k * (round % RU_WORD_BITS) / 3) | 1;
            divisors.inverse[k] = ru_word_inverse(divisors.value[k]);
        }
        ru_words words;
        ru_word negated[RU_DIVISORS];
        ru_words_load(&words, (ru_span){bytes, length});
        ru_negated_residues(&words, &divisors, negated);
        for (size_t k = 0; k < RU_DIVISORS; k++) {
            BIGNUM *sum = BN_bin2bn(bytes, (int)length, NULL);
            require(BN_add_word(sum, negated[k]) && BN_div_word(sum, divisors.value[k]) == 0);
            BN_free(sum);
        }
    }
}

static uint32_t next_safe_prime(ru_workers *workers, ru_sieve_plan plan, uint32_t from)
{
    BIGNUM *p = BN_new();
    require(p != NULL && BN_set_word(p, from));
    assert_ok(ru_next_safe_prime(workers, plan, 0, p, &err));
    const uint32_t found = (uint32_t)BN_get_word(p);
    BN_free(p);
    return found;
}

/*
 * The range holds p = 301703, whose q = 251 * 601 passes the base-2 test and a shallow sieve. Only
 * the confirmation stops it.
 */
static void no_safe_prime_of_a_range_is_skipped_or_invented(void **state)
{
    (void)state;
    rsautl_pool *pool = NULL;
    assert_ok(rsautl_pool_new(3, &pool, &err));
    for (size_t e = 0; test_backends()[e].backend != NULL; e++) {
        ru_workers workers = {.backend = test_backends()[e].backend,
                              .pool = e % 2 == 0 ? NULL : pool};
        const ru_sieve_plan plan = {e % 2 == 0 ? 7 : 200, e < 2 ? 13 : 1000};
        uint32_t found = 280000;
        size_t count = 0;
        for (uint32_t p = found + 7; p < 320000; p += 24) {
            if (is_prime(p) && is_prime(p / 2)) {
                found = next_safe_prime(&workers, plan, found + 1);
                assert_int_equal(found, p);
                count++;
            }
        }
        assert_int_equal(count, 86);
    }
    rsautl_pool_free(pool);
}

static int bits_of_power(const ru_range *range, uint8_t fill, size_t factors)
{
    uint8_t bytes[RSAUTL_PRIME_BITS_MAX / 8 + RU_RANGE_EXTRA];
    memset(bytes, fill, sizeof bytes);
    ru_range_shape(range, bytes);
    BN_CTX *scratch = BN_CTX_new();
    BIGNUM *n = BN_bin2bn(bytes, (int)range->length, NULL);
    BIGNUM *other = BN_new();
    require(BN_is_odd(n) && BN_num_bits(n) == (int)range->bits);
    if (fill != 0) {
        require(BN_set_bit(other, (int)range->bits - 32) && BN_add(n, n, other));
    }
    require(BN_set_word(other, factors) && BN_exp(n, n, other, scratch));
    const int bits = BN_num_bits(n);
    BN_free(n);
    BN_free(other);
    BN_CTX_free(scratch);
    return bits;
}

static void both_ends_of_a_range_give_the_exact_product(void **state)
{
    (void)state;
    for (size_t factors = 1; factors <= 31; factors++) {
        for (size_t bits = 2048; bits < 2048 + 9; bits++) {
            ru_range range;
            assert_ok(ru_range_init(&range, bits, factors, &err));
            assert_int_equal(bits_of_power(&range, 0x00, factors), bits);
            assert_int_equal(bits_of_power(&range, 0xFF, factors), bits);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_parts_hold_every_prime_once),
        cmocka_unit_test(the_parts_end_cleanly_at_32_bits),
        cmocka_unit_test(trial_division_finds_each_prime_and_no_other),
        cmocka_unit_test(the_sieve_agrees_with_division),
        cmocka_unit_test(residues_are_right_for_divisors_of_every_size),
        cmocka_unit_test(no_safe_prime_of_a_range_is_skipped_or_invented),
        cmocka_unit_test(both_ends_of_a_range_give_the_exact_product),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
