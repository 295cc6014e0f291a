/*
 * symbench's statistics and verdicts on known values, and that its miniature gpg does the work it
 * is timed for. Runs under ThreadSanitizer.
 */
#include "support/unit.h"

#include <math.h>

#include "symbench/miniature.h"
#include "symbench/stats.h"
#include "symbench/verdict.h"
#include "symbench/workload.h"

#define STATS_OF(...)                                                                              \
    bench_stats_of((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))
#define assert_near(got, wanted) require(fabs((got) - (wanted)) < 1e-5)

static void statistics_have_the_known_values(void **state)
{
    (void)state;
    const bench_stats even = STATS_OF(9, 4, 2, 5, 4, 7, 4, 5);
    assert_int_equal(even.runs, 8);
    assert_near(even.median, 4.5);
    assert_near(even.mean, 5);
    assert_near(even.sd, 2.138090); /* the root of 32/7 */
    assert_near(even.cv, 42.761799);

    /* Far from zero, where a sum of squares would lose the deviation. */
    const bench_stats odd = STATS_OF(1e9 + 7, 1e9 + 1, 1e9 + 1);
    assert_near(odd.median, 1e9 + 1);
    assert_near(odd.sd, 3.464102);

    const bench_stats one = STATS_OF(3);
    assert_near(one.median, 3);
    require(isnan(one.sd) && isnan(one.cv));
}

/* With sd 1 on both sides the standard error is the root of 2/runs. */
static bool differ(size_t runs, double t)
{
    const bench_stats a = {.runs = runs, .mean = 10, .sd = 1};
    const bench_stats b = {.runs = runs, .mean = 10 + t * sqrt(2 / (double)runs), .sd = 1};
    assert_int_equal(bench_stats_differ(&a, &b), bench_stats_differ(&b, &a));
    return bench_stats_differ(&a, &b);
}

static void noise_ends_at_students_t(void **state)
{
    (void)state;
    require(!differ(1, 1000));
    require(!differ(2, 12.6) && differ(2, 12.8));
    require(!differ(9, 2.29) && differ(9, 2.32));
    require(!differ(10, 2.24) && differ(10, 2.28));
    require(!differ(31, 2.02) && differ(31, 2.06));
}

static void the_explained_variance_is_between_over_total(void **state)
{
    (void)state;
    const bench_stats all = STATS_OF(1, 3, 5, 7);
    const bench_stats halves[] = {STATS_OF(1, 3), STATS_OF(5, 7)};
    const bench_stats mixed[] = {STATS_OF(1, 7), STATS_OF(3, 5)};
    const bench_stats unequal[] = {STATS_OF(1), STATS_OF(3, 5, 7)};
    assert_near(bench_stats_explained(&all, halves, 2), 80);
    assert_near(bench_stats_explained(&all, mixed, 2), 0);
    assert_near(bench_stats_explained(&all, unequal, 2), 60);
}

#define VERDICT(...)                                                                               \
    bench_verdict((bench_candidate[]){__VA_ARGS__}, RU_COUNT(((bench_candidate[]){__VA_ARGS__})))

/* Five runs that lie within `spread` of `seconds`. */
static bench_candidate way(double bytes, double seconds, double spread)
{
    return (bench_candidate){bytes, STATS_OF(seconds - spread, seconds - spread, seconds,
                                             seconds + spread, seconds + spread)};
}

static void the_first_to_finish_wins_unless_its_lead_is_noise(void **state)
{
    (void)state;
    assert_int_equal(VERDICT(way(100, 100, 0), way(30, 50, 1), way(35, 40, 1)), 2);
    /* A lead of 10% counts only if the runs are steady, one of 4% never, and one of 25% always. */
    assert_int_equal(VERDICT(way(35, 100, 1), way(30, 110, 1)), 0);
    assert_int_equal(VERDICT(way(35, 100, 20), way(30, 110, 20)), 1);
    assert_int_equal(VERDICT(way(35, 100, 0), way(30, 104, 0)), 1);
    assert_int_equal(VERDICT(way(35, 100, 50), way(30, 125, 50)), 0);
    /* Between equal times, a backup that is 1% smaller does not beat a simpler one. */
    assert_int_equal(VERDICT(way(100, 100, 0), way(99, 99, 0)), 0);
    assert_int_equal(VERDICT(way(100, 100, 0), way(97, 97, 0)), 1);
    assert_int_equal(VERDICT(way(30, 200, 0), way(31, 100, 0), way(30.5, 99, 0)), 1);
}

static void a_verdict_is_never_clearly_slower_or_needlessly_larger(void **state)
{
    (void)state;
    test_rng rng = {2};
    for (int round = 0; round < 2000; round++) {
        bench_candidate ways[6];
        for (size_t i = 0; i < RU_COUNT(ways); i++) {
            const double bytes = 90 + (double)test_random_below(&rng, 20);
            const double seconds = 100 + (double)test_random_below(&rng, 50);
            ways[i] = way(bytes, seconds, (double)test_random_below(&rng, 15));
        }
        const bench_candidate *choice = &ways[bench_verdict(ways, RU_COUNT(ways))];
        const bench_candidate *fastest = &ways[bench_fastest(ways, RU_COUNT(ways))];
        require(choice->bytes <= 1.0201 * fastest->bytes);
        for (size_t i = 0; i < RU_COUNT(ways); i++) {
            require(choice->finish.median <= 1.2001 * ways[i].finish.median);
        }
    }
}

static void check_scheme(const bench_scheme *scheme, rsautl_pool *pool, ru_span plain,
                         test_rng *rng)
{
    const size_t length = bench_sealed_length(scheme, plain.length);
    uint8_t *first = malloc(length);
    uint8_t *second = malloc(length);
    uint8_t *opened = malloc(plain.length);
    require(first != NULL && second != NULL && opened != NULL);
    assert_ok(bench_seal(scheme, pool, plain, first, &err));
    assert_ok(bench_seal(scheme, NULL, plain, second, &err));
    assert_memory_not_equal(first + length - 16, second + length - 16, 16);
    assert_null(memmem(first, length, plain.data, 16));
    assert_ok(bench_unseal(scheme, pool, second, opened, plain.length, &err));
    assert_ok(bench_check_same(plain, (ru_span){opened, plain.length}, &err));
    opened[plain.length - 1] ^= 1;
    assert_fails(bench_check_same(plain, (ru_span){opened, plain.length}, &err), RSAUTL_ERR_DATA,
                 "round trip");
    first[test_random_below(rng, length)] ^= 1;
    assert_fails(bench_unseal(scheme, pool, first, opened, plain.length, &err), RSAUTL_ERR_DATA,
                 "failed its check");
    free(first);
    free(second);
    free(opened);
}

static void records_are_fresh_authenticated_and_reversible(void **state)
{
    (void)state;
    static const ru_cipher_mode modes[] = {RU_CIPHER_CBC, RU_CIPHER_CFB, RU_CIPHER_CTR,
                                           RU_CIPHER_OCB, RU_CIPHER_GCM};
    static const size_t lengths[] = {16, 31, BENCH_RECORD_SIZE, 3 * BENCH_RECORD_SIZE + 1};
    test_rng rng = {1};
    ru_buffer data = test_random_buffer(&rng, 4 * BENCH_RECORD_SIZE);
    rsautl_pool *pool = NULL;
    assert_ok(rsautl_pool_new(3, &pool, &err));
    for (size_t m = 0; m < RU_COUNT(modes); m++) {
        bench_scheme scheme = {.cipher = *ru_cipher_by_id(RSAUTL_CIPHER_AES128), .mode = modes[m]};
        assert_ok(bench_scheme_key(&scheme, &err));
        for (size_t i = 0; i < RU_COUNT(lengths); i++) {
            check_scheme(&scheme, pool, (ru_span){data.data, lengths[i]}, &rng);
        }
    }
    rsautl_pool_free(pool);
    ru_buffer_free(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_have_the_known_values),
        cmocka_unit_test(noise_ends_at_students_t),
        cmocka_unit_test(the_explained_variance_is_between_over_total),
        cmocka_unit_test(the_first_to_finish_wins_unless_its_lead_is_noise),
        cmocka_unit_test(a_verdict_is_never_clearly_slower_or_needlessly_larger),
        cmocka_unit_test(records_are_fresh_authenticated_and_reversible),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
