#include "symbench/dhparam.h"

#include <math.h>
#include <openssl/bn.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "prime/number.h"

#define SAMPLED_TESTS 100
#define E_TO_THE_GAMMA 1.781072

/* The events of BN_generate_prime_ex(3). */
enum {
    CANDIDATE = 0,
    BOTH_PASSED = 2
};

typedef struct watch {
    uint64_t tests;
    uint64_t test_limit; /* with one, the search is stopped there, or where it would confirm */
    uint64_t last_test;  /* when that began */
    bool stopped;
} watch;

/*
 * OpenSSL sieves p and q by the primes up to `depth`. By Mertens' theorem each of the two is then
 * prime once in ln(2^bits) / (e^gamma ln(depth)) times.
 */
static double usual_tests(size_t bits)
{
    const double depth = bits <= 512    ? 311
                         : bits <= 1024 ? 719
                         : bits <= 2048 ? 2657
                         : bits <= 4096 ? 8161
                                        : 17863;
    return pow((double)bits / (E_TO_THE_GAMMA * log2(depth)), 2);
}

static int observe(int event, int count, BN_GENCB *callback)
{
    (void)count;
    watch *seen = BN_GENCB_get_arg(callback);
    if (event == CANDIDATE) {
        seen->tests++;
        seen->last_test = ru_now();
    }
    seen->stopped =
        seen->test_limit != 0 && (seen->tests > seen->test_limit || event == BOTH_PASSED);
    return !seen->stopped;
}

/* For the generator 2, p is 23 modulo 24. */
static rsautl_status search(size_t bits, watch *seen, rsautl_number *p, rsautl_error *err)
{
    BIGNUM *n[3];
    BN_CTX *scratch = ru_scratch_new(n, RU_COUNT(n));
    BN_GENCB *callback = BN_GENCB_new();
    bool good =
        scratch != NULL && callback != NULL && BN_set_word(n[1], 24) && BN_set_word(n[2], 23);
    if (good) {
        BN_GENCB_set(callback, observe, seen);
        good = BN_generate_prime_ex2(n[0], (int)bits, 1, n[1], n[2], callback, scratch)
                   ? ru_number_from_bn(p, n[0])
                   : seen->stopped;
    }
    BN_GENCB_free(callback);
    BN_CTX_free(scratch);
    return good ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot find a safe prime");
}

rsautl_status bench_dhparam_find(size_t bits, rsautl_group *group, rsautl_prime_progress *progress,
                                 rsautl_error *err)
{
    watch seen = {0};
    const uint64_t started = ru_now();
    RU_TRY(search(bits, &seen, &group->p, err));
    *progress = (rsautl_prime_progress){
        .test = {.count = seen.tests, .nanoseconds = seen.last_test - started},
        .confirm.nanoseconds = ru_now() - seen.last_test,
        .expected_tests = (uint64_t)usual_tests(bits)};
    ru_number_halve(&group->q, &group->p);
    return RSAUTL_OK;
}

rsautl_status bench_dhparam_mean(size_t bits, uint64_t *nanoseconds, rsautl_error *err)
{
    watch seen = {.test_limit = SAMPLED_TESTS};
    const uint64_t started = ru_now();
    while (seen.tests <= SAMPLED_TESTS) {
        rsautl_number unused;
        RU_TRY(search(bits, &seen, &unused, err));
    }
    *nanoseconds = (uint64_t)((double)(ru_now() - started) / SAMPLED_TESTS * usual_tests(bits));
    return RSAUTL_OK;
}
