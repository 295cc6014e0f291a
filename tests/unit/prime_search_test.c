/* Searches through the public calls, judged by OpenSSL. Runs under ThreadSanitizer. */
#include "support/unit.h"

#include <pthread.h>

#include "prime/number.h"
#include "prime/search.h"

static rsautl_pool *pool;

static rsautl_group search_for(rsautl_prime_options options, rsautl_prime_progress *progress)
{
    rsautl_prime_search *search = NULL;
    rsautl_group group;
    assert_ok(rsautl_prime_search_start(&options, &search, &err));
    assert_ok(rsautl_prime_search_wait(search, RSAUTL_WAIT_FOREVER, &group, &err));
    rsautl_prime_search_poll(search, progress);
    rsautl_prime_search_free(search);
    return group;
}

static void expect_sound(const rsautl_group *group, size_t bits, size_t q_bits)
{
    BIGNUM *n[4];
    BN_CTX *scratch = ru_scratch_new(n, RU_COUNT(n));
    require(scratch != NULL);
    const BIGNUM *p = ru_number_to_bn(&group->p, n[0]);
    const BIGNUM *q = ru_number_to_bn(&group->q, n[1]);
    const BIGNUM *g = ru_number_to_bn(&group->g, n[2]);
    assert_int_equal(BN_num_bits(p), bits);
    assert_int_equal(BN_num_bits(q), q_bits);
    require(BN_check_prime(p, scratch, NULL) == 1 && BN_check_prime(q, scratch, NULL) == 1);
    require(!BN_is_one(g) && BN_mod_exp(n[3], g, q, p, scratch) && BN_is_one(n[3]));
    BN_CTX_free(scratch);
}

static void safe_primes_have_exactly_the_bits_asked_for(void **state)
{
    (void)state;
    for (size_t bits = 64; bits <= 260; bits += bits < 100 ? 1 : 7) {
        rsautl_prime_progress progress;
        const rsautl_group group =
            search_for((rsautl_prime_options){.bits = bits, .pool = pool}, &progress);
        expect_sound(&group, bits, bits - 1);
        require(group.g.length == 1 && group.g.bytes[0] == 2);
    }
}

static void a_seed_gives_one_group_for_all_threads_and_back_ends(void **state)
{
    (void)state;
    static const size_t sizes[][2] = {{385, 384}, {1025, 256}, {1031, 256}};
    for (rsautl_prime_kind kind = 0; kind <= RSAUTL_PRIME_SCHNORR; kind++) {
        rsautl_prime_options options = {
            .bits = sizes[kind][0], .kind = kind, .seed = "seed", .seed_length = 4};
        rsautl_prime_progress progress;
        const rsautl_group first = search_for(options, &progress);
        expect_sound(&first, sizes[kind][0], sizes[kind][1]);
        options.pool = pool;
        for (options.backend = 1; rsautl_backend_name(options.backend) != NULL; options.backend++) {
            if (rsautl_backend_check(options.backend, &err) == RSAUTL_OK) {
                const rsautl_group again = search_for(options, &progress);
                assert_int_equal(progress.backend, options.backend);
                require(ru_number_equal(&first.p, &again.p) &&
                        ru_number_equal(&first.q, &again.q) && ru_number_equal(&first.g, &again.g));
            }
        }
    }
}

static void primes_of_one_seed_or_of_none_are_unrelated(void **state)
{
    (void)state;
    uint64_t tops[40];
    for (size_t i = 0; i < RU_COUNT(tops); i++) {
        const rsautl_prime_options options = {
            .bits = 128, .seed = "seed", .seed_length = i % 2 * 4, .index = i % 2 * i};
        rsautl_prime_progress progress;
        const rsautl_group group = search_for(options, &progress);
        tops[i] = ru_load_be(group.p.bytes, 8);
        for (size_t j = 0; j < i; j++) {
            require(tops[i] != tops[j]);
        }
    }
}

static void all_rounds_are_run_however_they_are_shared_out(void **state)
{
    (void)state;
    static const unsigned asked_and_run[][2] = {{0, 64}, {100, 100}, {200, 200}};
    for (size_t i = 0; i < 2 * RU_COUNT(asked_and_run); i++) {
        const rsautl_prime_options options = {
            .bits = 200, .rounds = asked_and_run[i / 2][0], .pool = i % 2 == 0 ? NULL : pool};
        rsautl_prime_progress progress;
        search_for(options, &progress);
        assert_int_equal(progress.confirm.count, asked_and_run[i / 2][1]);
        require(progress.done && progress.test.count >= 2 && progress.expected_tests > 0);
        require(progress.sieve.count > progress.test.count && progress.test.nanoseconds > 0);
    }
}

static void the_naive_method_is_right_and_tests_more(void **state)
{
    (void)state;
    rsautl_prime_options options = {.bits = 192, .seed = "seed", .seed_length = 4, .pool = pool};
    uint64_t naive = 0;
    uint64_t sieved = 0;
    for (; options.index < 8; options.index++) {
        rsautl_group group;
        rsautl_prime_progress progress;
        assert_ok(ru_prime_find(&options, true, &group, &progress, &err));
        expect_sound(&group, 192, 191);
        naive += progress.test.count;
        assert_ok(ru_prime_find(&options, false, &group, &progress, &err));
        sieved += progress.test.count;
    }
    require(naive > 2 * sieved);
}

static void *cancel(void *search)
{
    rsautl_prime_search_cancel(search);
    return NULL;
}

/* None of these searches could end while the test runs. */
static void a_search_outlasts_a_deadline_until_it_is_cancelled(void **state)
{
    (void)state;
    for (rsautl_prime_kind kind = 0; kind <= RSAUTL_PRIME_SCHNORR; kind++) {
        const rsautl_prime_options options = {
            .bits = RSAUTL_PRIME_BITS_MAX, .kind = kind, .pool = kind == 1 ? NULL : pool};
        rsautl_prime_search *search = NULL;
        rsautl_group group;
        rsautl_prime_progress progress;
        assert_ok(rsautl_prime_search_start(&options, &search, &err));
        assert_fails(rsautl_prime_search_wait(search, 0, &group, &err), RSAUTL_ERR_TIMEOUT,
                     "ran out");
        assert_fails(rsautl_prime_search_wait(search, 50, &group, &err), RSAUTL_ERR_TIMEOUT,
                     "ran out");
        rsautl_prime_search_poll(search, &progress);
        require(!progress.done);
        pthread_t other;
        require(pthread_create(&other, NULL, cancel, search) == 0);
        assert_fails(rsautl_prime_search_wait(search, RSAUTL_WAIT_FOREVER, &group, &err),
                     RSAUTL_ERR_TIMEOUT, "cancelled");
        require(pthread_join(other, NULL) == 0);
        rsautl_prime_search_poll(search, &progress);
        require(progress.done);
        rsautl_prime_search_free(search);
    }
}

static void sizes_outside_the_limits_are_refused(void **state)
{
    (void)state;
    static const rsautl_prime_options refused[] = {
        {.bits = 63},
        {.bits = 16385},
        {.bits = 1023, .kind = RSAUTL_PRIME_LIMLEE},
        {.bits = 1023, .kind = RSAUTL_PRIME_SCHNORR},
        {.bits = 2048, .kind = RSAUTL_PRIME_SCHNORR + 1},
    };
    for (size_t i = 0; i < RU_COUNT(refused); i++) {
        rsautl_prime_search *search = NULL;
        assert_fails(rsautl_prime_search_start(&refused[i], &search, &err), RSAUTL_ERR_USAGE,
                     "kind of prime");
    }
}

static void the_fallback_is_the_smallest_rfc_3526_group_that_is_enough(void **state)
{
    (void)state;
    assert_string_equal(rsautl_group_at_least(64), "modp1536");
    assert_string_equal(rsautl_group_at_least(2048), "modp2048");
    assert_string_equal(rsautl_group_at_least(2049), "modp3072");
    assert_string_equal(rsautl_group_at_least(8192), "modp8192");
    assert_null(rsautl_group_at_least(8193));
    rsautl_group group;
    assert_ok(rsautl_group_named("modp1536", &group, &err));
    expect_sound(&group, 1536, 1535);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(safe_primes_have_exactly_the_bits_asked_for),
        cmocka_unit_test(a_seed_gives_one_group_for_all_threads_and_back_ends),
        cmocka_unit_test(primes_of_one_seed_or_of_none_are_unrelated),
        cmocka_unit_test(all_rounds_are_run_however_they_are_shared_out),
        cmocka_unit_test(the_naive_method_is_right_and_tests_more),
        cmocka_unit_test(a_search_outlasts_a_deadline_until_it_is_cancelled),
        cmocka_unit_test(sizes_outside_the_limits_are_refused),
        cmocka_unit_test(the_fallback_is_the_smallest_rfc_3526_group_that_is_enough),
    };
    assert_ok(rsautl_pool_new(3, &pool, &err));
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rsautl_pool_free(pool);
    return failures;
}
