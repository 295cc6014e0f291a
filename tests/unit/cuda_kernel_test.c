/*
 * The CUDA kernel with its threads simulated, against OpenSSL. Its numbers are marked undefined, so
 * under valgrind this also shows that no branch or address depends on them.
 */
#include "support/unit.h"

#include <openssl/bn.h>

#include "base/ct.h"
#include "support/cuda_simulation.h"

static test_rng rng;
static BN_CTX *context;

/* Carries cross threads only where whole threads are all ones or all zeros, so many are. */
static BIGNUM *choose(size_t length)
{
    uint8_t bytes[RU_CUDA_WARP * RU_CUDA_THREAD_BYTES];
    const size_t usual = test_random_below(&rng, 4);
    test_random_fill(&rng, bytes, length);
    for (size_t at = 0; at < length; at += RU_CUDA_THREAD_BYTES) {
        const size_t kind = test_random_below(&rng, 4) == 0 ? test_random_below(&rng, 3) : usual;
        if (kind < 2) {
            memset(bytes + at, kind == 0 ? 0xff : 0, ru_min(length - at, RU_CUDA_THREAD_BYTES));
        }
    }
    BIGNUM *number = BN_lebin2bn(bytes, (int)length, BN_CTX_get(context));
    require(number);
    return number;
}

static void put(uint8_t *array, size_t index, size_t length, const BIGNUM *number)
{
    require(BN_bn2binpad(number, array + index * length, (int)length) >= 0);
}

/* The Montgomery form is what the kernel works on, so that is what is made extreme. */
static void make_question(const ru_cuda_job *job, size_t i, uint8_t *memory, uint8_t *answers)
{
    BN_CTX_start(context);
    BIGNUM *n = choose(job->length);
    BIGNUM *base = choose(job->length);
    BIGNUM *exponent = choose(job->exponent_length);
    BIGNUM *one = BN_CTX_get(context);
    require(one && BN_set_bit(n, 0) && BN_set_bit(n, BN_is_one(n)));
    require(i % 5 != 4 || BN_sub(base, n, BN_value_one()));
    require(BN_nnmod(base, base, n, context));
    require(BN_set_bit(one, (int)job->team_size * 8 * RU_CUDA_THREAD_BYTES));
    require(BN_nnmod(one, one, n, context));
    put(memory + job->moduli, i, job->length, n);
    put(memory + job->ones, i, job->length, one);
    put(memory + job->bases, i, job->length, base);
    put(memory + job->exponents, i, job->exponent_length, exponent);

    require(BN_mod_inverse(one, one, n, context) && BN_mod_mul(base, base, one, n, context));
    require(BN_mod_exp(base, base, exponent, n, context));
    put(answers, i, job->length, base);
    BN_CTX_end(context);
}

/* Each launch takes up to `bits` bits of the exponents. */
static void try_launches(size_t count, size_t length, size_t exponent_length, size_t bits)
{
    ru_cuda_job job = ru_cuda_job_for(count, length, exponent_length);
    uint8_t *memory = malloc(job.size);
    uint8_t *answers = malloc(count * length);
    require(memory && answers);
    for (size_t i = 0; i < count; i++) {
        make_question(&job, i, memory, answers);
    }
    RU_CLASSIFY(memory, job.size);
    do {
        job.low = job.high - ru_min(job.high, bits);
        test_cuda_simulate(memory, &job, job.threads);
        job.high = job.low;
    } while (job.high > 0);
    RU_DECLASSIFY(memory, job.size);
    assert_memory_equal(memory + job.results, answers, count * length);
    free(memory);
    free(answers);
}

static void try_job(size_t count, size_t length, size_t exponent_length)
{
    try_launches(count, length, exponent_length, SIZE_MAX);
}

static void a_job_in_several_launches(void **state)
{
    (void)state;
    try_launches(40, 3 * RU_CUDA_THREAD_BYTES - 1, 5, 12);
    try_launches(3, RU_CUDA_WARP * RU_CUDA_THREAD_BYTES, 2, 4);
}

static size_t count_launches(size_t count, size_t length)
{
    ru_cuda_job job = ru_cuda_job_for(count, length, length);
    size_t launches = 0;
    for (; job.high > 0; job.high = job.low, launches++) {
        ru_cuda_job_bound(&job);
        require(job.low < job.high && job.low % RU_CUDA_WINDOW_BITS == 0);
        const size_t products = (job.high - job.low) / 4 * 5 + 17;
        const size_t warps = ru_max(job.threads / RU_CUDA_WARP, RU_CUDA_WARPS_MIN);
        assert_in_range(products * warps * job.team_size, 1, RU_CUDA_LAUNCH_STEPS);
    }
    return launches;
}

static void launches_are_bounded_at_every_size(void **state)
{
    (void)state;
    for (size_t length = 1; length <= 2048; length += 1 + test_random_below(&rng, 9)) {
        count_launches(1 + test_random_below(&rng, 2048), length);
    }
    assert_int_equal(count_launches(2048, 256), 1);
    assert_in_range(count_launches(1, 2048), 2, 20);
    assert_in_range(count_launches(2048, 2048), 100, 1000);
}

static void one_small_job(void **state)
{
    (void)state;
    try_launches(3, 2 * RU_CUDA_THREAD_BYTES + 1, 1, 4);
}

static void teams_of_every_kind(void **state)
{
    (void)state;
    static const size_t sizes[] = {1, 2, 3, 4, 5, 6, 8, 12, 17, 32};
    for (size_t i = 0; i < RU_COUNT(sizes); i++) {
        const size_t full = sizes[i] * RU_CUDA_THREAD_BYTES;
        const size_t in_block = RU_CUDA_WARP / sizes[i] * (RU_CUDA_BLOCK / RU_CUDA_WARP);
        try_job(in_block + 1, full, 1);
        try_job(in_block, full - 1 - test_random_below(&rng, RU_CUDA_THREAD_BYTES - 1), 1);
    }
}

static void many_extreme_values(void **state)
{
    (void)state;
    try_job(200, 3 * RU_CUDA_THREAD_BYTES, 1);
}

static void exponents_from_none_to_full_length(void **state)
{
    (void)state;
    try_job(5, 1, 1);
    try_job(5, 128, 0);
    try_job(32, 128, 128);
}

/* An argument names the one test to run. */
int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_small_job),
        cmocka_unit_test(teams_of_every_kind),
        cmocka_unit_test(a_job_in_several_launches),
        cmocka_unit_test(launches_are_bounded_at_every_size),
        cmocka_unit_test(many_extreme_values),
        cmocka_unit_test(exponents_from_none_to_full_length),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    context = BN_CTX_new();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    BN_CTX_free(context);
    return failures;
}
