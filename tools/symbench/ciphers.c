/* symbench ciphers: every cipher of libgcrypt in each mode that fits it, apart from I/O. */
#include <ctype.h>

#include "base/libgcrypt.h"
#include "symbench/miniature.h"
#include "symbench/narrow.h"
#include "symbench/suites.h"
#include "symbench/workload.h"

#define CIPHERS_MAX 64
/* libgcrypt cannot list its ciphers, but numbers them below this. */
#define ALGORITHM_LIMIT 1024

typedef struct cipher_job {
    bench_job base;
    bench_scheme scheme;
} cipher_job;

typedef struct cipher_state {
    bench_choice ciphers;
    bench_choice modes;
    bench_numbers threads;
    ru_cipher_info infos[CIPHERS_MAX];
    const char *names[CIPHERS_MAX + 1];
    char name_storage[CIPHERS_MAX][BENCH_LABEL_SIZE];
} cipher_state;

static const char *const mode_names[] = {
    [RU_CIPHER_CFB] = "cfb",           [RU_CIPHER_CBC] = "cbc",
    [RU_CIPHER_CTR] = "ctr",           [RU_CIPHER_STREAM] = "stream",
    [RU_CIPHER_OCB] = "ocb",           [RU_CIPHER_GCM] = "gcm",
    [RU_CIPHER_POLY1305] = "poly1305", NULL};

static cipher_state state = {.modes.names = mode_names, .threads = BENCH_THREADS_INIT};

static void add_other_cipher(int algorithm, size_t *count)
{
    for (size_t i = 0; i < *count; i++) {
        if (state.infos[i].algorithm == algorithm) {
            return;
        }
    }
    char *name = state.name_storage[*count];
    snprintf(name, BENCH_LABEL_SIZE, "%s", gcry_cipher_algo_name(algorithm));
    for (char *next = name; *next != '\0'; next++) {
        *next = (char)tolower((unsigned char)*next);
    }
    const ru_cipher_info info = {name, 0, algorithm, gcry_cipher_get_algo_keylen(algorithm),
                                 gcry_cipher_get_algo_blklen(algorithm)};
    if (info.key_size <= RU_CIPHER_KEY_MAX && info.block_size <= RU_CIPHER_BLOCK_MAX) {
        state.infos[(*count)++] = info;
    }
}

/* OpenPGP's come first, under our names. If libgcrypt cannot start, their jobs say so. */
static void list_ciphers(void)
{
    size_t count = 0;
    for (; ru_cipher_at(count) != NULL; count++) {
        state.infos[count] = *ru_cipher_at(count);
    }
    rsautl_error unused;
    const bool started = ru_gcrypt_start(&unused) == RSAUTL_OK;
    for (int algorithm = 1; started && algorithm < ALGORITHM_LIMIT; algorithm++) {
        if (count < CIPHERS_MAX && gcry_cipher_test_algo(algorithm) == 0) {
            add_other_cipher(algorithm, &count);
        }
    }
    for (size_t i = 0; i < count; i++) {
        state.names[i] = state.infos[i].name;
    }
    state.ciphers.names = state.names;
}

/* A large size takes several passes over the same memory. */
static rsautl_status run(bench *b, bench_job *job, bench_trial *trial, rsautl_error *err)
{
    bench_scheme *scheme = &((cipher_job *)job)->scheme;
    RU_TRY(bench_scheme_key(scheme, err));
    for (uint64_t left = trial->size; left > 0;) {
        const size_t length = ru_clamp(BENCH_PASS_SIZE, left);
        ru_span plain;
        RU_TRY(bench_prepare(b, length, bench_sealed_length(scheme, length), &plain, err));
        bench_start(trial);
        RU_TRY(bench_seal(scheme, job->pool, plain, b->sealed.data, err));
        bench_stop(trial, 0);
        bench_start(trial);
        RU_TRY(bench_unseal(scheme, job->pool, b->sealed.data, b->opened.data, length, err));
        bench_stop(trial, 1);
        RU_TRY(bench_check_same(plain, (ru_span){b->opened.data, length}, err));
        left -= length;
    }
    return RSAUTL_OK;
}

static rsautl_status plan_scheme(bench *b, const bench_scheme *scheme, rsautl_error *err)
{
    const bench_numbers threads = bench_thread_counts(b, &state.threads, 1);
    for (size_t i = 0; i < threads.count; i++) {
        /* Even the slowest cipher gets a few records for each thread. */
        const cipher_job job = {.base = {.run = run,
                                         .warm_size = 4 * BENCH_RECORD_SIZE * threads.values[i],
                                         .threads = threads.values[i],
                                         .variants = bench_directions},
                                .scheme = *scheme};
        RU_TRY(bench_add(b, &job.base, sizeof job, err, "%s,%s,%zu", scheme->cipher.name,
                         mode_names[scheme->mode], threads.values[i]));
    }
    return RSAUTL_OK;
}

static rsautl_status plan_modes(bench *b, const ru_cipher_info *cipher, rsautl_error *err)
{
    for (ru_cipher_mode mode = 0; mode_names[mode] != NULL; mode++) {
        if (bench_chosen(&state.modes, mode) && bench_mode_fits(cipher, mode)) {
            RU_TRY(plan_scheme(b, &(bench_scheme){.cipher = *cipher, .mode = mode}, err));
        }
    }
    return RSAUTL_OK;
}

static rsautl_status plan(bench *b, rsautl_error *err)
{
    for (size_t i = 0; state.names[i] != NULL; i++) {
        if (bench_chosen(&state.ciphers, i)) {
            RU_TRY(plan_modes(b, &state.infos[i], err));
        }
    }
    return RSAUTL_OK;
}

const bench_suite *bench_ciphers_suite(void)
{
    static const cli_option options[] = {
        {0, "cipher", "LIST", bench_set_cipher, offsetof(cipher_state, ciphers),
         "only these ciphers"},
        {0, "mode", "LIST", bench_set_choice, offsetof(cipher_state, modes),
         "cfb, cbc, ctr or stream, each with HMAC-SHA-256,\nor ocb, gcm or poly1305"},
        {0, "threads", "LIST", bench_set_numbers, offsetof(cipher_state, threads),
         "thread counts (default: 1 and that of -j)"},
        {0}};
    static const bench_suite suite = {
        .title = "Authenticated encryption with libgcrypt, in memory",
        .usage = "Usage: symbench ciphers [OPTION...]\n"
                 "Times every cipher of libgcrypt in each mode that fits it, with IV, padding and\n"
                 "tag or MAC, and without I/O.\n",
        .examples = "  symbench ciphers --cipher aes256,chacha20\n"
                    "  symbench ciphers --mode ocb --threads 1 --plot ocb.svg\n",
        .options = options,
        .options_target = &state,
        .labels = {"cipher", "mode", "threads", "direction"},
        .runs = 5,
        .budget = 45,
        .trial_time = 20 * RU_MILLISECOND,
        .size_max = UINT64_C(1) << 40,
        .growth = 1,
        .plan = plan};
    list_ciphers();
    return &suite;
}
