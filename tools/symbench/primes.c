/* symbench primes: three ways to a safe prime, and what can stand in for one. */
#include <math.h>

#include "key/generate.h"
#include "key/key.h"
#include "prime/number.h"
#include "prime/search.h"
#include "symbench/dhparam.h"
#include "symbench/narrow.h"
#include "symbench/suites.h"
#include "symbench/summary.h"

#define WARM_BITS 1024
#define BITS_MIN 512

typedef enum method {
    NAIVE,
    SIEVE,
    OPENSSL,
    OPENSSL_MEAN,
    LIMLEE,
    SCHNORR,
    NAMED,
    ED25519,
    RSA_KEY,
    OPENSSL_RSA_KEY
} method;

static const char *const method_names[] = {"naive",  "sieve",       "openssl", "openssl-mean",
                                           "limlee", "schnorr",     "named",   "ed25519",
                                           "rsa",    "openssl-rsa", NULL};

/*
 * A trial gives the nanoseconds of each phase, and its tests as a multiple of the mean count. In
 * the end they become percentages, and the time at just that mean.
 */
enum {
    SIEVING,
    TESTING,
    CONFIRMING,
    STEADY
};

/* A job's size is in bits. */
typedef struct prime_job {
    bench_job base;
    method method;
    rsautl_backend backend;
} prime_job;

typedef struct prime_state {
    bench_choice methods;
    bench_numbers bits;
    bench_choice backends;
    bench_numbers threads;
} prime_state;

static prime_state state = {
    .methods.names = method_names,
    .bits = {.min = BITS_MIN, .max = RSAUTL_PRIME_BITS_MAX, .values = {1024}, .count = 1},
    .threads = BENCH_THREADS_INIT};

static rsautl_prime_kind kind_of(method how)
{
    return how == LIMLEE    ? RSAUTL_PRIME_LIMLEE
           : how == SCHNORR ? RSAUTL_PRIME_SCHNORR
                            : RSAUTL_PRIME_SAFE;
}

static bool passes_fermat(const BIGNUM *number, BN_CTX *scratch, BIGNUM *power)
{
    return BN_mod_exp_mont_word(power, 3, number, number, scratch, NULL) && BN_is_word(power, 3);
}

/* By OpenSSL's arithmetic: p and q are probable primes, q divides p - 1 and p has the size. */
static rsautl_status check_group(const rsautl_group *group, size_t bits, rsautl_error *err)
{
    BIGNUM *n[3];
    BN_CTX *scratch = ru_scratch_new(n, RU_COUNT(n));
    if (scratch == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    const bool good = ru_number_bits(&group->p) >= bits && ru_number_to_bn(&group->p, n[0]) &&
                      ru_number_to_bn(&group->q, n[1]) && passes_fermat(n[0], scratch, n[2]) &&
                      passes_fermat(n[1], scratch, n[2]) && BN_mod(n[2], n[0], n[1], scratch) &&
                      BN_is_one(n[2]);
    BN_CTX_free(scratch);
    return good ? RSAUTL_OK : RU_FAIL(err, RSAUTL_ERR_DATA, "the result is not a sound group");
}

static rsautl_status find_group(const prime_job *job, size_t bits, rsautl_group *group,
                                rsautl_prime_progress *progress, rsautl_error *err)
{
    const rsautl_prime_options options = {.bits = bits,
                                          .kind = kind_of(job->method),
                                          .backend = job->backend,
                                          .pool = job->base.pool};
    switch (job->method) {
    case NAIVE:
        return ru_prime_find(&options, true, group, progress, err);
    case OPENSSL:
        return bench_dhparam_find(bits, group, progress, err);
    case NAMED:
        return rsautl_group_named(rsautl_group_at_least(bits), group, err);
    default:
        return ru_prime_find(&options, false, group, progress, err);
    }
}

static rsautl_status run_group(bench *b, bench_job *job, bench_trial *trial, rsautl_error *err)
{
    (void)b;
    rsautl_group group;
    rsautl_prime_progress p = {0};
    bench_start(trial);
    RU_TRY(find_group((prime_job *)job, (size_t)trial->size, &group, &p, err));
    bench_stop(trial, 0);
    if (p.expected_tests > 0) {
        trial->extras = (bench_extras){{(double)p.sieve.nanoseconds, (double)p.test.nanoseconds,
                                        (double)p.confirm.nanoseconds,
                                        (double)p.test.count / (double)p.expected_tests},
                                       1};
    }
    return check_group(&group, (size_t)trial->size, err);
}

static rsautl_status run_mean(bench *b, bench_job *job, bench_trial *trial, rsautl_error *err)
{
    (void)b, (void)job;
    return bench_dhparam_mean((size_t)trial->size, &trial->nanoseconds[0], err);
}

static rsautl_status make_key(const prime_job *job, size_t bits, EVP_PKEY **pkey, rsautl_error *err)
{
    if (job->method == RSA_KEY) {
        return ru_rsa_generate(&(ru_rsa_request){bits, 2, job->backend, job->base.pool}, pkey, err);
    }
    *pkey = job->method == ED25519 ? EVP_PKEY_Q_keygen(NULL, NULL, "ED25519")
                                   : EVP_PKEY_Q_keygen(NULL, NULL, "RSA", bits);
    return *pkey != NULL ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot make a key");
}

static bool signs_and_verifies(EVP_PKEY *pkey)
{
    static const uint8_t text[] = "symbench";
    uint8_t signature[RU_RSA_BITS_MAX / 8];
    size_t length = sizeof signature;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const bool good = context != NULL && EVP_DigestSignInit(context, NULL, NULL, NULL, pkey) == 1 &&
                      EVP_DigestSign(context, signature, &length, text, sizeof text) == 1 &&
                      EVP_DigestVerifyInit(context, NULL, NULL, NULL, pkey) == 1 &&
                      EVP_DigestVerify(context, signature, length, text, sizeof text) == 1;
    EVP_MD_CTX_free(context);
    return good;
}

static rsautl_status run_key(bench *b, bench_job *job, bench_trial *trial, rsautl_error *err)
{
    (void)b;
    EVP_PKEY *pkey = NULL;
    bench_start(trial);
    RU_TRY(make_key((prime_job *)job, (size_t)trial->size, &pkey, err));
    bench_stop(trial, 0);
    const bool good = signs_and_verifies(pkey);
    EVP_PKEY_free(pkey);
    return good ? RSAUTL_OK : RU_FAIL(err, RSAUTL_ERR_DATA, "the new key does not work");
}

/* Our own searches, on each back end and number of threads that is asked for. */
static rsautl_status plan_variants(bench *b, prime_job *job, rsautl_error *err)
{
    const bench_numbers threads = bench_thread_counts(b, &state.threads, b->threads);
    const bench_choice backends = {
        .chosen = state.backends.chosen != 0 ? state.backends.chosen : 1U << RSAUTL_BACKEND_AUTO};
    for (; rsautl_backend_name(job->backend) != NULL; job->backend++) {
        for (size_t i = 0; i < threads.count && bench_chosen(&backends, job->backend); i++) {
            job->base.threads = threads.values[i];
            RU_TRY(bench_add(b, &job->base, sizeof *job, err, "%s,%zu,%s,%zu",
                             method_names[job->method], (size_t)job->base.size,
                             rsautl_backend_name(job->backend), job->base.threads));
        }
    }
    return RSAUTL_OK;
}

/* Searches warm up at a small size, from which their time is estimated. */
static rsautl_status plan_method(bench *b, method how, size_t bits, rsautl_error *err)
{
    prime_job job = {.base = {.run = how >= ED25519        ? run_key
                                     : how == OPENSSL_MEAN ? run_mean
                                                           : run_group,
                              .unit = BENCH_SECONDS,
                              .size = bits,
                              .warm_size = how == NAMED || how == OPENSSL_MEAN ? bits : WARM_BITS,
                              .threads = 1},
                     .method = how};
    if (how == NAMED && rsautl_group_at_least(bits) == NULL) {
        rsautl_error_set(&job.base.failure, RSAUTL_ERR_USAGE, "", "no named group is that large");
    }
    if (how == ED25519) {
        job.base.size = job.base.warm_size;
        return bench_add(b, &job.base, sizeof job, err, "%s,,,1", method_names[how]);
    }
    if (how == OPENSSL || how == OPENSSL_MEAN || how == NAMED || how == OPENSSL_RSA_KEY) {
        return bench_add(b, &job.base, sizeof job, err, "%s,%zu,,1", method_names[how], bits);
    }
    return plan_variants(b, &job, err);
}

static rsautl_status plan(bench *b, rsautl_error *err)
{
    for (size_t i = 0; i < state.bits.count; i++) {
        for (method how = 0; method_names[how] != NULL; how++) {
            const bool wanted = bench_chosen(&state.methods, how) && (how != ED25519 || i == 0);
            RU_TRY(wanted ? plan_method(b, how, state.bits.values[i], err) : RSAUTL_OK);
        }
    }
    return RSAUTL_OK;
}

static rsautl_status conclude(bench *b, rsautl_error *err)
{
    (void)err;
    bool has_phases = false;
    bool has_openssl = false;
    bool has_estimate = false;
    for (size_t i = 0; i < b->job_count; i++) {
        bench_extras *extras = &b->jobs[i]->rows[0].extras;
        const double *sums = extras->sums;
        if (extras->weight > 0) {
            const double all = sums[SIEVING] + sums[TESTING] + sums[CONFIRMING];
            const double usual = all + sums[TESTING] * (extras->weight / sums[STEADY] - 1);
            *extras = (bench_extras){{100 * sums[SIEVING] / all, 100 * sums[TESTING] / all,
                                      100 * sums[CONFIRMING] / all,
                                      bench_row_stats(b->jobs[i], 0).mean * usual / all},
                                     1};
            has_phases = true;
        }
        const method how = ((prime_job *)b->jobs[i])->method;
        extras->sums[SIEVING] = how == OPENSSL ? (double)NAN : extras->sums[SIEVING];
        has_openssl |= how == OPENSSL;
        has_estimate |= how == OPENSSL_MEAN;
    }
    if (has_phases) {
        bench_note(b, "sieve, test and confirm are each phase's share of the time, in percent.");
        bench_note(b,
                   "steady is the mean, had the searches needed just the usual number of tests.");
    }
    if (has_openssl) {
        bench_note(b, "OpenSSL does not tell where its sieve ends, so its test includes that.");
    }
    if (has_estimate) {
        bench_note(b, "openssl-mean is an estimate: the time of a test times their usual number.");
    }
    return RSAUTL_OK;
}

const bench_suite *bench_primes_suite(void)
{
    static const cli_option options[] = {
        {0, "method", "LIST", bench_set_choice, offsetof(prime_state, methods),
         "safe primes: naive, sieve, openssl or openssl-mean\n(a quick estimate); other groups: "
         "limlee, schnorr or\nnamed; keys: ed25519, rsa or openssl-rsa"},
        {0, "bits", "LIST", bench_set_numbers, offsetof(prime_state, bits),
         "sizes (default: 1024)"},
        {0, "backend", "LIST", bench_set_choice, offsetof(prime_state, backends),
         "auto (default), openssl, avx2, avx512 or cuda"},
        {0, "threads", "LIST", bench_set_numbers, offsetof(prime_state, threads),
         "thread counts (default: that of -j)"},
        {0}};
    static const bench_suite suite = {
        .title = "Finding a safe prime, and doing without one",
        .usage = "Usage: symbench primes [OPTION...]\n"
                 "Times the search for a safe prime by three methods, with each phase's share,\n"
                 "beside other groups and keys. Twice the bits take about 25 times as long.\n",
        .examples = "  symbench primes\n"
                    "  symbench primes --bits 2048,3072 --method sieve,openssl-mean --runs 30\n",
        .options = options,
        .options_target = &state,
        .labels = {"method", "bits", "backend", "threads"},
        .extras = {"sieve", "test", "confirm", "steady"},
        .runs = 11,
        .budget = 35,
        .growth = 4.5,
        .plan = plan,
        .conclude = conclude};
    state.backends.names = bench_backend_names();
    return &suite;
}
