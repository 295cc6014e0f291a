/* symbench keygen: making an OpenPGP key and using it once, for each combination of settings. */
#include <stdlib.h>

#include "key/generate.h"
#include "symbench/gnupg.h"
#include "symbench/message.h"
#include "symbench/narrow.h"
#include "symbench/suites.h"
#include "symbench/summary.h"
#include "symbench/workload.h"

#define SAMPLE_SIZE (4 * RU_KIB)

/* In the order of the columns. */
typedef enum factor {
    HASH,
    CIPHER,
    COMPRESSION,
    LEVEL,
    BITS,
    FACTOR_COUNT
} factor;

enum {
    TOOL_RSAUTL,
    TOOL_GPG
};

static const char *const names[BITS][6] = {
    [HASH] = {"SHA224", "SHA256", "SHA384", "SHA512"},
    [CIPHER] = {"3DES", "CAST5", "AES128", "AES192", "AES256"},
    [COMPRESSION] = {"none", "ZIP", "ZLIB"},
    [LEVEL] = {"none", "fastest", "default", "best"}};

static const uint8_t values[BITS][5] = {
    [HASH] = {RU_PGP_SHA224, RU_PGP_SHA256, RU_PGP_SHA384, RU_PGP_SHA512},
    [CIPHER] = {RSAUTL_CIPHER_3DES, RSAUTL_CIPHER_CAST5, RSAUTL_CIPHER_AES128, RSAUTL_CIPHER_AES192,
                RSAUTL_CIPHER_AES256},
    [COMPRESSION] = {RU_PGP_UNCOMPRESSED, RU_PGP_ZIP, RU_PGP_ZLIB},
    [LEVEL] = {0, 1, 6, 9}};

static const char *const tool_names[] = {"rsautl", "gpg", NULL};

/* A job's size is its key's, in bits. */
typedef struct keygen_job {
    bench_job base;
    uint8_t settings[BITS];
} keygen_job;

typedef struct keygen_state {
    bench_choice choices[BITS];
    bench_numbers bits;
    bench_choice tools;
    const char *gpg_path;
    gpgme_ctx_t gpg;
    size_t our_job_count; /* they come first */
} keygen_state;

static keygen_state state = {
    .choices = {{names[HASH], 0}, {names[CIPHER], 0}, {names[COMPRESSION], 0}, {names[LEVEL], 0}},
    .bits = {.min = RU_RSA_BITS_MIN, .max = RU_RSA_BITS_MAX, .values = {2048, 4096}, .count = 2},
    .tools.names = tool_names};

/* The key's preferences choose the hash and the compression, as they would for a recipient. */
static rsautl_status make_and_use(bench *b, const keygen_job *job, ru_span sample, EVP_PKEY **pkey,
                                  bench_keys *keys, rsautl_error *err)
{
    const uint8_t *settings = job->settings;
    const rsautl_cipher cipher = settings[CIPHER];
    const ru_pgp_preferences preferences = {.ciphers = {&settings[CIPHER], 1},
                                            .hashes = {&settings[HASH], 1},
                                            .compressions = {&settings[COMPRESSION], 1}};
    const ru_rsa_request request = {
        .bits = (size_t)job->base.size, .primes = 2, .pool = job->base.pool};
    RU_TRY(ru_rsa_generate(&request, pkey, err));
    RU_TRY(bench_keys_pgp(*pkey, &preferences, keys, err));
    const rsautl_encrypt_options there = {
        .recipients = keys->public_part,
        .signing_key = keys->private_part,
        .ciphers = &cipher,
        .cipher_count = 1,
        .compression = settings[COMPRESSION] != RU_PGP_UNCOMPRESSED ? settings[LEVEL] : 0};
    const rsautl_decrypt_options back = {.keys = keys->private_part, .signers = keys->public_part};
    RU_TRY(bench_encrypt(b, &there, sample, err));
    return bench_decrypt(b, &back, sample.length, err);
}

static rsautl_status run_ours(bench *b, bench_job *job, bench_trial *trial, rsautl_error *err)
{
    ru_span noise;
    RU_TRY(bench_prepare(b, SAMPLE_SIZE, bench_pgp_room(SAMPLE_SIZE), &noise, err));
    /* Sixteen letters, so that there is something to compress. */
    uint8_t text[SAMPLE_SIZE];
    for (size_t i = 0; i < sizeof text; i++) {
        text[i] = (uint8_t)('a' + noise.data[i] % 16);
    }
    const ru_span sample = {text, sizeof text};
    EVP_PKEY *pkey = NULL;
    bench_keys keys = {0};
    bench_start(trial);
    const rsautl_status status = make_and_use(b, (keygen_job *)job, sample, &pkey, &keys, err);
    bench_stop(trial, 0);
    bench_keys_free(&keys);
    EVP_PKEY_free(pkey);
    RU_TRY(status);
    return bench_check_same(sample, ru_buffer_span(&b->opened), err);
}

static rsautl_status run_gpg(bench *b, bench_job *job, bench_trial *trial, rsautl_error *err)
{
    (void)b, (void)job;
    char algorithm[32];
    snprintf(algorithm, sizeof algorithm, "rsa%u", (unsigned)trial->size);
    bench_start(trial);
    const gpgme_error_t code = gpgme_op_createkey(state.gpg, "benchmark", algorithm, 0, 0, NULL,
                                                  GPGME_CREATE_SIGN | GPGME_CREATE_ENCR |
                                                      GPGME_CREATE_NOPASSWD | GPGME_CREATE_FORCE);
    bench_stop(trial, 0);
    RU_TRY(bench_gnupg_check(code, "make a key", err));
    gpgme_key_t key = NULL;
    RU_TRY(
        bench_gnupg_check(gpgme_get_key(state.gpg, gpgme_op_genkey_result(state.gpg)->fpr, &key, 1),
                          "find its new key", err));
    const unsigned bits = key->subkeys->length;
    gpgme_key_unref(key);
    return bits == trial->size
               ? RSAUTL_OK
               : RU_FAIL(err, RSAUTL_ERR_SYSTEM, "gpg made a key of %u bits instead", bits);
}

/* Sizes alternate, so that a run that is cut short has them in equal parts. */
static rsautl_status plan_settings(bench *b, const size_t indices[BITS], rsautl_error *err)
{
    keygen_job job = {.base = {.run = run_ours, .unit = BENCH_SECONDS}};
    for (factor f = 0; f < BITS; f++) {
        if (!bench_chosen(&state.choices[f], indices[f])) {
            return RSAUTL_OK;
        }
        job.settings[f] = values[f][indices[f]];
    }
    const bool is_first = b->job_count == 0;
    for (size_t i = 0; i < state.bits.count; i++) {
        job.base.size = job.base.warm_size = state.bits.values[i];
        job.base.twin = is_first ? NULL : b->jobs[i];
        RU_TRY(bench_add(b, &job.base, sizeof job, err, "%s,%s,%s,%s,%zu,rsautl",
                         names[HASH][indices[HASH]], names[CIPHER][indices[CIPHER]],
                         names[COMPRESSION][indices[COMPRESSION]], names[LEVEL][indices[LEVEL]],
                         state.bits.values[i]));
    }
    return RSAUTL_OK;
}

/* Counts through the combinations like an odometer. False after the last. */
static bool advance(size_t indices[BITS])
{
    for (size_t f = BITS; f-- > 0;) {
        if (names[f][++indices[f]] != NULL) {
            return true;
        }
        indices[f] = 0;
    }
    return false;
}

/* Without a gpg our own cases still run, unless --gpg names one. */
static rsautl_status plan_gpg(bench *b, rsautl_error *err)
{
    bench_job job = {.run = run_gpg, .unit = BENCH_SECONDS, .is_aside = true};
    if (bench_gnupg_start(state.gpg_path, err) != RSAUTL_OK ||
        bench_gnupg_home("", &state.gpg, err) != RSAUTL_OK) {
        RU_TRY(state.gpg_path != NULL ? err->status : RSAUTL_OK);
        job.failure = *err;
    }
    for (size_t i = 0; i < state.bits.count; i++) {
        job.size = job.warm_size = state.bits.values[i];
        RU_TRY(bench_add(b, &job, sizeof job, err, ",,,,%zu,gpg", state.bits.values[i]));
    }
    return RSAUTL_OK;
}

static rsautl_status plan(bench *b, rsautl_error *err)
{
    size_t indices[BITS] = {0};
    for (bool more = bench_chosen(&state.tools, TOOL_RSAUTL); more; more = advance(indices)) {
        RU_TRY(plan_settings(b, indices, err));
    }
    state.our_job_count = b->job_count;
    return bench_chosen(&state.tools, TOOL_GPG) ? plan_gpg(b, err) : RSAUTL_OK;
}

/* The statistics of our own runs for each value in `columns`, which fit a bench_numbers. */
static rsautl_status group(const bench *b, bench_columns columns, bench_stats *groups,
                           size_t *count, rsautl_error *err)
{
    bench_summary summary;
    const rsautl_status status =
        bench_summarize(b->jobs, state.our_job_count, columns, &summary, err);
    for (*count = 0; *count < summary.count; ++*count) {
        groups[*count] = summary.lines[*count].stats;
    }
    free(summary.lines);
    return status;
}

/* Every combination runs equally often, so the factors' shares do not overlap. */
static rsautl_status conclude(bench *b, rsautl_error *err)
{
    bench_stats all = {0};
    bench_stats groups[RU_COUNT(state.bits.values)];
    size_t count = 0;
    RU_TRY(group(b, 0, &all, &count, err));
    char shares[160] = "";
    double rest = 100;
    for (factor f = 0; f < FACTOR_COUNT; f++) {
        RU_TRY(group(b, 1U << f, groups, &count, err));
        if (count > 1) {
            const double share = bench_stats_explained(&all, groups, count);
            bench_append(shares, sizeof shares, " %s %.1f%%,", b->suite->labels[f], share);
            rest -= share;
        }
    }
    if (shares[0] != '\0') {
        bench_note(b, "The share of the variance in rsautl's times that each factor explains:");
        bench_note(b, " %s the rest %.1f%%", shares, rest > 0 ? rest : 0);
        bench_note(b, "The rest is mostly the luck of the search for primes.");
    }
    if (state.gpg != NULL) {
        bench_note(b, "gpg %s only makes its key. It is timed by the wall clock, because its",
                   bench_gnupg_version());
        bench_note(b, "agent does the work and gpg's own CPU time shows none of it.");
    }
    return RSAUTL_OK;
}

const bench_suite *bench_keygen_suite(void)
{
    static const cli_option options[] = {
        {0, "bits", "LIST", bench_set_numbers, offsetof(keygen_state, bits),
         "RSA key sizes (default: 2048,4096)"},
        {0, "cipher", "LIST", bench_set_cipher, offsetof(keygen_state, choices[CIPHER]),
         "3DES, CAST5, AES128, AES192 or AES256"},
        {0, "hash", "LIST", bench_set_choice, offsetof(keygen_state, choices[HASH]),
         "SHA224, SHA256, SHA384 or SHA512"},
        {0, "compression", "LIST", bench_set_choice, offsetof(keygen_state, choices[COMPRESSION]),
         "none, ZIP or ZLIB"},
        {0, "level", "LIST", bench_set_choice, offsetof(keygen_state, choices[LEVEL]),
         "none, fastest, default or best"},
        {0, "tool", "LIST", bench_set_choice, offsetof(keygen_state, tools), "rsautl or gpg"},
        {0, "gpg", "PATH", cli_set_text, offsetof(keygen_state, gpg_path), "run this gpg"},
        {0}};
    static const bench_suite suite = {
        .title = "Making an OpenPGP key and using it once",
        .usage = "Usage: symbench keygen [OPTION...]\n"
                 "Makes an RSA key, and signs, encrypts, decrypts and verifies a message with it,\n"
                 "for 480 combinations of settings. That takes minutes unless it is narrowed.\n",
        .examples = "  symbench keygen --by rsa,tool --raw runs.csv\n"
                    "  symbench keygen --bits 2048 --cipher aes256 --hash sha256 --max-cv 50\n",
        .options = options,
        .options_target = &state,
        .labels = {"hash", "cipher", "compAlgo", "compLevel", "rsa", "tool"},
        .raw_labels = FACTOR_COUNT,
        .runs = 3,
        .plan = plan,
        .conclude = conclude,
        .clear = bench_gnupg_stop};
    return &suite;
}
