/* symbench rsa: the wholesale format by key, back end and threads, beside OpenSSL's raw rate. */
#include <math.h>

#include "key/generate.h"
#include "symbench/message.h"
#include "symbench/narrow.h"
#include "symbench/process.h"
#include "symbench/raw_rsa.h"
#include "symbench/suites.h"
#include "symbench/summary.h"
#include "symbench/workload.h"

#define CLASSIC_SIZE 100000
/* What OAEP with SHA-256 takes of each block. */
#define OAEP_OVERHEAD 66
/* Undoing a whole trial of encryption would take some thirty times as long as the trial. */
#define CHECKED_SIZE (8 * RU_KIB)
/* For each thread, unless --size says less: enough for several batches. */
#define BLOCKS_MIN 64U
#define GPU_BLOCKS_MIN 8192U
#define PRIMES_MAX 4
#define FOUR_PRIMES_BITS_MIN 4096
#define NUMBERS_MAX RU_COUNT((bench_numbers){0}.values)

typedef enum rsa_test {
    WHOLESALE,
    RAW,
    CLASSIC,
    BLOCK
} rsa_test;

static const char *const test_names[] = {"wholesale", "raw", "classic", "block", NULL};

typedef struct rsa_key {
    size_t bits;
    size_t primes;
    EVP_PKEY *pkey;
    bench_keys keys;
} rsa_key;

typedef struct rsa_job {
    bench_job base;
    rsa_test test;
    const rsa_key *key;
    rsautl_backend backend;
    ru_direction direction;
} rsa_job;

typedef struct rsa_state {
    bench_choice tests;
    bench_numbers bits;
    bench_numbers primes;
    bench_choice backends;
    bench_numbers threads;
    bench_choice directions;
    rsa_key keys[NUMBERS_MAX][PRIMES_MAX + 1]; /* by the index of the size, and the primes */
} rsa_state;

static rsa_state state = {.tests.names = test_names,
                          .bits = {.min = RU_RSA_BITS_MIN,
                                   .max = RU_RSA_BITS_MAX,
                                   .values = {2048, 3072, 4096},
                                   .count = 3},
                          .primes = {.min = 2, .max = PRIMES_MAX, .values = {2}, .count = 1},
                          .threads = BENCH_THREADS_INIT,
                          .directions.names = bench_directions};

static size_t payload_size(const rsa_key *key)
{
    return ru_div_up(key->bits, 8) - OAEP_OVERHEAD;
}

/* Each operation counts as the bytes that a wholesale block carries. */
static rsautl_status run_raw(bench *b, bench_job *base, bench_trial *trial, rsautl_error *err)
{
    const rsa_job *job = (rsa_job *)base;
    const size_t count = ru_div_up((size_t)trial->size, payload_size(job->key));
    trial->size = count * payload_size(job->key);
    return bench_raw_rsa(b, base, job->key->pkey, job->direction, count, trial, err);
}

static rsautl_status run_wholesale(bench *b, bench_job *base, bench_trial *trial, rsautl_error *err)
{
    const rsa_job *job = (rsa_job *)base;
    const rsautl_encrypt_options there = {.recipients = job->key->keys.public_part,
                                          .format = RSAUTL_FORMAT_RSA,
                                          .backend = job->backend,
                                          .pool = base->pool};
    rsautl_decrypt_options back = {
        .keys = job->key->keys.private_part, .backend = job->backend, .pool = base->pool};
    const size_t length = (size_t)trial->size;
    const size_t blocks = length / payload_size(job->key) + 4;
    ru_span plain;
    RU_TRY(bench_prepare(b, length, blocks * ru_div_up(job->key->bits, 8), &plain, err));
    bench_start(trial);
    RU_TRY(bench_encrypt(b, &there, plain, err));
    if (job->direction == RU_ENCRYPT) {
        bench_stop(trial, 0);
        back = (rsautl_decrypt_options){.keys = back.keys};
        plain.length = ru_min(plain.length, CHECKED_SIZE);
        RU_TRY(bench_decrypt(b, &back, plain.length - 1, err));
    } else {
        bench_start(trial);
        RU_TRY(bench_decrypt(b, &back, length, err));
        bench_stop(trial, 0);
    }
    return bench_check_same(plain, ru_buffer_span(&b->opened), err);
}

static rsautl_status run_block(bench *b, bench_job *base, bench_trial *trial, rsautl_error *err)
{
    const rsa_job *job = (rsa_job *)base;
    return bench_process(b, base, job->key->pkey, &job->key->keys, job->backend, job->direction,
                         trial, err);
}

static rsautl_status plan_directions(bench *b, rsa_job *job, rsautl_error *err)
{
    const bench_numbers threads =
        bench_thread_counts(b, &state.threads, job->test == BLOCK ? b->threads : 1);
    for (size_t i = 0; i < threads.count * 2; i++) {
        job->base.threads = threads.values[i / 2];
        job->direction = (ru_direction)(i % 2);
        job->base.warm_size = (job->backend == RSAUTL_BACKEND_CUDA ? GPU_BLOCKS_MIN : BLOCKS_MIN) *
                              payload_size(job->key) * job->base.threads;
        /* A GPU only ever decrypts. */
        if (bench_chosen(&state.directions, job->direction) &&
            (job->backend != RSAUTL_BACKEND_CUDA || job->direction == RU_DECRYPT)) {
            RU_TRY(bench_add(b, &job->base, sizeof *job, err, "%s,%zu,%zu,%s,%zu,%s",
                             test_names[job->test], job->key->bits, job->key->primes,
                             rsautl_backend_name(job->backend), job->base.threads,
                             bench_directions[job->direction]));
        }
    }
    return RSAUTL_OK;
}

/* Unless they are named: each that runs here, and for the times of files what users get. */
static bool wants_backend(rsa_test test, rsautl_backend backend)
{
    rsautl_error unused;
    if (test == RAW || (test == BLOCK && backend == RSAUTL_BACKEND_OPENSSL)) {
        return backend == RSAUTL_BACKEND_OPENSSL;
    }
    if (state.backends.chosen != 0) {
        return bench_chosen(&state.backends, backend);
    }
    if (test != WHOLESALE || backend == RSAUTL_BACKEND_AUTO) {
        return test != WHOLESALE && backend == RSAUTL_BACKEND_AUTO;
    }
    return rsautl_backend_check(backend, &unused) == RSAUTL_OK;
}

static rsautl_status plan_key(bench *b, rsa_test test, size_t bits_index, size_t primes,
                              rsautl_error *err)
{
    rsa_key *key = &state.keys[bits_index][primes];
    const size_t bits = state.bits.values[bits_index];
    if (!bench_chosen(&state.tests, test) ||
        (primes == PRIMES_MAX && bits < FOUR_PRIMES_BITS_MIN) ||
        (test == CLASSIC && !state.bits.given && bits != 2048 && bits != 4096)) {
        return RSAUTL_OK;
    }
    if (key->pkey == NULL) {
        *key = (rsa_key){.bits = bits, .primes = primes};
        RU_TRY(ru_rsa_generate(&(ru_rsa_request){.bits = bits, .primes = primes}, &key->pkey, err));
        RU_TRY(bench_keys_bare(key->pkey, &key->keys, err));
    }
    static const bench_job kinds[] = {
        [WHOLESALE] = {.run = run_wholesale},
        [RAW] = {.run = run_raw},
        [CLASSIC] = {.run = run_wholesale, .unit = BENCH_SECONDS, .size = CLASSIC_SIZE},
        [BLOCK] = {.run = run_block, .unit = BENCH_SECONDS, .size = 1}};
    rsa_job job = {.base = kinds[test], .test = test, .key = key};
    for (; rsautl_backend_name(job.backend) != NULL; job.backend++) {
        RU_TRY(wants_backend(test, job.backend) ? plan_directions(b, &job, err) : RSAUTL_OK);
    }
    return RSAUTL_OK;
}

static rsautl_status plan(bench *b, rsautl_error *err)
{
    for (size_t i = 0; i < state.bits.count; i++) {
        RU_TRY(plan_key(b, RAW, i, 2, err));
        for (size_t p = 0; p < state.primes.count; p++) {
            RU_TRY(plan_key(b, WHOLESALE, i, state.primes.values[p], err));
            RU_TRY(plan_key(b, CLASSIC, i, state.primes.values[p], err));
            RU_TRY(plan_key(b, BLOCK, i, state.primes.values[p], err));
        }
    }
    return RSAUTL_OK;
}

/* The median of OpenSSL on the same key size, threads and direction, or NaN. */
static double yardstick(const bench *b, const rsa_job *job)
{
    for (size_t i = 0; i < b->job_count; i++) {
        const rsa_job *other = (rsa_job *)b->jobs[i];
        const bool is_peer = job->test == BLOCK ? other->test == BLOCK && other->key == job->key
                                                : other->test == RAW;
        if (is_peer && other->backend == RSAUTL_BACKEND_OPENSSL && bench_job_ran(&other->base) &&
            other->key->bits == job->key->bits && other->base.threads == job->base.threads &&
            other->direction == job->direction) {
            return bench_row_stats(&other->base, 0).median;
        }
    }
    return (double)NAN;
}

static rsautl_status conclude(bench *b, rsautl_error *err)
{
    (void)err;
    bool has[BLOCK + 1] = {false};
    for (size_t i = 0; i < b->job_count; i++) {
        rsa_job *job = (rsa_job *)b->jobs[i];
        has[job->test] = true;
        if (job->test == CLASSIC || !bench_job_ran(&job->base)) {
            continue;
        }
        const double median = bench_row_stats(&job->base, 0).median;
        const double blocks = median * 1e6 / (double)payload_size(job->key);
        job->base.rows[0].extras =
            job->test == BLOCK ? (bench_extras){{(double)NAN, yardstick(b, job) / median}, 1}
                               : (bench_extras){{blocks, median / yardstick(b, job)}, 1};
    }
    if (has[WHOLESALE] || has[RAW]) {
        bench_note(b, "blocks is per second, and ratio is to raw: OpenSSL's bare RSA operation.");
    }
    if (has[CLASSIC]) {
        bench_note(b, "classic is a file of 100 KB, in memory.");
    }
    if (has[BLOCK]) {
        bench_note(b, "block is rsaencmt or rsadecmt from start to exit, on a file of one block.");
        bench_note(b, "Its ratio is the speed as a multiple of the back end openssl.");
    }
    return RSAUTL_OK;
}

static void clear(void)
{
    for (size_t i = 0; i < state.bits.count; i++) {
        for (size_t primes = 0; primes <= PRIMES_MAX; primes++) {
            EVP_PKEY_free(state.keys[i][primes].pkey);
            bench_keys_free(&state.keys[i][primes].keys);
        }
    }
}

const bench_suite *bench_rsa_suite(void)
{
    static const cli_option options[] = {
        {0, "test", "LIST", bench_set_choice, offsetof(rsa_state, tests),
         "wholesale, raw (OpenSSL), classic (100 KB) or block\n(the programs on a file of one "
         "block)"},
        {0, "bits", "LIST", bench_set_numbers, offsetof(rsa_state, bits),
         "key sizes (default: 2048,3072,4096)"},
        {0, "primes", "LIST", bench_set_numbers, offsetof(rsa_state, primes),
         "2 (default), 3, or 4 from 4096 bits on"},
        {0, "backend", "LIST", bench_set_choice, offsetof(rsa_state, backends),
         "auto, openssl, avx2, avx512 or cuda (default: each\nthat runs here)"},
        {0, "threads", "LIST", bench_set_numbers, offsetof(rsa_state, threads),
         "thread counts (default: 1 and that of -j)"},
        {0, "direction", "LIST", bench_set_choice, offsetof(rsa_state, directions),
         "encrypt or decrypt"},
        {0}};
    static const bench_suite suite = {
        .title = "Wholesale RSA",
        .usage = "Usage: symbench rsa [OPTION...]\n"
                 "Times the wholesale format by key size, back end and threads, beside OpenSSL's\n"
                 "raw rate, a file of 100 KB, and the programs on a file of one block.\n",
        .examples = "  symbench rsa --test classic\n"
                    "  symbench rsa --bits 4096 --primes 2,4 --backend auto --direction decrypt\n",
        .options = options,
        .options_target = &state,
        .labels = {"test", "bits", "primes", "backend", "threads", "direction"},
        .extras = {"blocks", "ratio"},
        .runs = 5,
        .budget = 45,
        .trial_time = 160 * RU_MILLISECOND,
        .size_max = 256 * RU_MIB,
        .growth = 1,
        .plan = plan,
        .conclude = conclude,
        .clear = clear};
    state.backends.names = bench_backend_names();
    return &suite;
}
