/* Bare symbench: the ciphers that rsaencmt offers, ranked, and the one to use. */
#include <stdlib.h>

#include "cipher/cipher.h"
#include "common/progress.h"
#include "common/values.h"
#include "symbench/message.h"
#include "symbench/narrow.h"
#include "symbench/suites.h"
#include "symbench/summary.h"

#define SAFE_BLOCK_SIZE 16

typedef struct answer_job {
    bench_job base;
    const ru_cipher_info *cipher;
    rsautl_mode mode;
    bench_stats encrypting;
} answer_job;

typedef struct answer_state {
    bench_choice ciphers;
    uint64_t backup_size;
    bench_keys keys;
} answer_state;

static answer_state state = {.backup_size = UINT64_C(10) << 30};

static rsautl_status run(bench *b, bench_job *job, bench_trial *trial, rsautl_error *err)
{
    const answer_job *self = (answer_job *)job;
    return bench_pgp_round_trip(b, job, &state.keys, self->cipher->id, self->mode, trial, 0, err);
}

static rsautl_status plan(bench *b, rsautl_error *err)
{
    RU_TRY(bench_keys_pgp(NULL, NULL, &state.keys, err));
    for (size_t i = 0; ru_cipher_at(i) != NULL; i++) {
        answer_job job = {.base = {.run = run, .warm_size = RU_MIB, .variants = bench_directions},
                          .cipher = ru_cipher_at(i)};
        job.mode = job.cipher->block_size == SAFE_BLOCK_SIZE ? RSAUTL_MODE_OCB : RSAUTL_MODE_CFB;
        if (bench_chosen(&state.ciphers, i)) {
            RU_TRY(bench_add(b, &job.base, sizeof job, err, "%s,%s", job.cipher->name,
                             bench_mode_name(job.mode)));
        }
    }
    return RSAUTL_OK;
}

static double seconds_at(double megabytes_per_second)
{
    return (double)state.backup_size / 1e6 / megabytes_per_second;
}

static cli_text time_text(const answer_job *job, size_t row)
{
    const double seconds = seconds_at(bench_row_stats(&job->base, row).median);
    cli_text out = cli_duration_text(seconds);
    if (seconds < 10) {
        snprintf(out.text, sizeof out.text, "%.2g s", seconds);
    }
    return out;
}

static int fastest_first(const void *left, const void *right)
{
    const double a = (*(answer_job *const *)left)->encrypting.median;
    const double b = (*(answer_job *const *)right)->encrypting.median;
    return (a < b) - (a > b);
}

static bool is_candidate(const answer_job *job)
{
    return bench_job_ran(&job->base) && job->cipher->block_size == SAFE_BLOCK_SIZE;
}

/* Of the ciphers that the noise cannot tell from the fastest, the one with the longest key. */
static const answer_job *weigh_rivals(bench *b, const answer_job *fastest)
{
    const answer_job *choice = fastest;
    char rivals[128] = "";
    for (size_t i = 0; i < b->job_count; i++) {
        const answer_job *job = (answer_job *)b->jobs[i];
        if (job != fastest && is_candidate(job) &&
            !bench_stats_differ(&fastest->encrypting, &job->encrypting)) {
            bench_append(rivals, sizeof rivals, "%s%s", rivals[0] != '\0' ? ", " : "",
                         job->cipher->name);
            choice = job->cipher->key_size > choice->cipher->key_size ? job : choice;
        }
    }
    if (rivals[0] != '\0') {
        bench_note(b, "%s came first, but its lead over %s is within the noise.",
                   fastest->cipher->name, rivals);
    }
    if (choice != fastest) {
        bench_note(b, "Of these, %s has the longest key.", choice->cipher->name);
    }
    return choice;
}

static void recommend(bench *b)
{
    const answer_job *fastest = NULL;
    bool small_blocks = false;
    for (size_t i = b->job_count; i-- > 0;) {
        const answer_job *job = (answer_job *)b->jobs[i];
        fastest = is_candidate(job) ? job : fastest;
        small_blocks |= job->cipher->block_size < SAFE_BLOCK_SIZE;
    }
    bench_note(b, "seconds is the time for a backup of %s.",
               cli_bytes_text((double)state.backup_size).text);
    if (small_blocks) {
        bench_note(b, "The ciphers in cfb mode have 64-bit blocks, too small for large files.");
    }
    if (fastest == NULL) {
        bench_note(b, "None of these is fit for backups.");
        return;
    }
    const answer_job *choice = weigh_rivals(b, fastest);
    bench_note(b, "With %s it takes %s to encrypt and %s to decrypt on %zu thread%s,",
               choice->cipher->name, time_text(choice, 0).text, time_text(choice, 1).text,
               b->threads, b->threads == 1 ? "" : "s");
    bench_note(b, "if the disks keep up (see symbench io). Use:");
    char threads[32] = "";
    if (b->threads != rsautl_cpu_count()) {
        snprintf(threads, sizeof threads, " -j %zu", b->threads);
    }
    bench_note(b, "  rsaencmt -k public.pem%s --cipher %s -o backup.gpg -- tar -c FOLDER", threads,
               choice->cipher->name);
}

static rsautl_status conclude(bench *b, rsautl_error *err)
{
    (void)err;
    for (size_t i = 0; i < b->job_count; i++) {
        bench_job *job = b->jobs[i];
        for (size_t row = job->row_count; bench_job_ran(job) && row-- > 0;) {
            const bench_stats stats = ((answer_job *)job)->encrypting = bench_row_stats(job, row);
            job->rows[row].extras = (bench_extras){{seconds_at(stats.median)}, 1};
        }
    }
    qsort(b->jobs, b->job_count, sizeof(bench_job *), fastest_first);
    recommend(b);
    return RSAUTL_OK;
}

static void clear(void)
{
    bench_keys_free(&state.keys);
}

static rsautl_status set_backup_size(void *field, const char *text, rsautl_error *err)
{
    return cli_parse_size(text, 1, UINT64_C(1) << 60, field, err);
}

const bench_suite *bench_answer_suite(void)
{
    static const cli_option options[] = {{0, "cipher", "LIST", bench_set_cipher,
                                          offsetof(answer_state, ciphers), "only these ciphers"},
                                         {0, "size", "BYTES", set_backup_size,
                                          offsetof(answer_state, backup_size),
                                          "the backup to give the time for (default: 10G)"},
                                         {0}};
    static const bench_suite suite = {
        .title = "OpenPGP ciphers in rsaencmt and rsadecmt, in memory",
        .usage = "Usage: symbench [SUITE] [OPTION...]\n"
                 "Measures which cipher is the fastest for backups on this machine. The suites,\n"
                 "each with its own --help, go further:\n"
                 "  ciphers  every cipher and mode of libgcrypt\n"
                 "  gpg      the installed gpg beside rsaencmt and rsadecmt\n"
                 "  io       buffer sizes, and whether the disk or the cipher is the limit\n"
                 "  keygen   making and using an OpenPGP key, by its settings\n"
                 "  rsa      wholesale RSA by key size, back end and threads\n"
                 "  primes   ways to find a safe prime, and to do without one\n",
        .examples = "  symbench\n"
                    "  symbench --size 500G --plot ciphers.svg\n"
                    "  symbench io --dir /srv/backups\n",
        .options = options,
        .options_target = &state,
        .labels = {"cipher", "mode", "direction"},
        .extras = {"seconds"},
        .runs = 9,
        .budget = 14,
        .trial_time = 80 * RU_MILLISECOND,
        .growth = 1,
        .plan = plan,
        .conclude = conclude,
        .clear = clear};
    state.ciphers.names = bench_pgp_cipher_names();
    return &suite;
}
