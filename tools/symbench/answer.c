/* Bare symbench: the command to use for a backup, and below it the ciphers of rsaencmt, ranked. */
#include <math.h>

#include "common/progress.h"
#include "common/values.h"
#include "symbench/advice.h"
#include "symbench/sample.h"
#include "symbench/suites.h"
#include "symbench/verdict.h"

#define SAFE_BLOCK_SIZE 16
#define FRAMES_PER_THREAD 2

typedef struct cipher_job {
    bench_job base;
    bench_recipe recipe;
} cipher_job;

typedef struct answer_state {
    bench_choice ciphers;
    bench_backup backup;
    const cipher_job *usual; /* the cipher of the backups that are timed, or NULL if none is fit */
} answer_state;

static answer_state state = {.backup = BENCH_BACKUP_INIT};

static rsautl_status run(bench *b, bench_job *job, bench_trial *trial, rsautl_error *err)
{
    return bench_pgp_round_trip(b, job, &state.backup.keys, &((cipher_job *)job)->recipe, trial, 0,
                                err);
}

static bool is_safe(const ru_cipher_info *cipher)
{
    return cipher->block_size == SAFE_BLOCK_SIZE;
}

/* Where speed does not decide, aes256 is the choice, and then the longest key. */
static bool is_preferred(const cipher_job *job, const cipher_job *other)
{
    const ru_cipher_info *cipher = job->recipe.cipher;
    return is_safe(cipher) && (other == NULL || cipher->id == RSAUTL_CIPHER_AES256 ||
                               cipher->key_size > other->recipe.cipher->key_size);
}

static rsautl_status plan(bench *b, rsautl_error *err)
{
    RU_TRY(bench_keys_pgp(NULL, NULL, &state.backup.keys, err));
    for (size_t i = 0; ru_cipher_at(i) != NULL; i++) {
        const ru_cipher_info *cipher = ru_cipher_at(i);
        const cipher_job job = {
            .base = {.run = run, .warm_size = RU_MIB, .variants = bench_directions},
            .recipe = {.cipher = cipher,
                       .mode = is_safe(cipher) ? RSAUTL_MODE_OCB : RSAUTL_MODE_CFB}};
        if (bench_chosen(&state.ciphers, i)) {
            RU_TRY(bench_add(b, &job.base, sizeof job, err, "%s,%s", cipher->name,
                             bench_mode_name(job.recipe.mode)));
            const cipher_job *added = (cipher_job *)b->jobs[b->job_count - 1];
            state.usual = is_preferred(added, state.usual) ? added : state.usual;
        }
    }
    if (state.usual == NULL) {
        return RSAUTL_OK;
    }
    const size_t size = ru_clamp(bench_sample_size(b, FRAMES_PER_THREAD), state.backup.bytes);
    RU_TRY(bench_sample_dump(size, &b->plain, err));
    const bench_level_job model = {
        .base.is_unlisted = true, .backup = &state.backup, .recipe = state.usual->recipe};
    return bench_plan_levels(b, &model, &(bench_numbers){.values = {1, 3, 6}, .count = 3},
                             &(bench_numbers){.values = {1}, .count = 1}, err);
}

/* NULL for a job of another kind, and for one that could not run. */
static const cipher_job *as_cipher(const bench_job *job)
{
    return job->run == run && bench_job_ran(job) ? (const cipher_job *)job : NULL;
}

/* The seconds that the cipher alone takes for data that is not compressed. */
static double cipher_seconds(const bench_job *job, size_t row)
{
    return (double)state.backup.bytes / 1e6 / bench_row_stats(job, row).median;
}

static double rank(const bench_job *job)
{
    return as_cipher(job) != NULL ? cipher_seconds(job, 0) : HUGE_VAL;
}

/* Whether the backup really finishes sooner with `fast`, which sees only the compressed data. */
static bool saves_time(const bench_level_job *level, const cipher_job *fast, const cipher_job *slow)
{
    const double usual = rank(&state.usual->base);
    const bench_stats with_fast =
        bench_finish(level, 0, level->ratio * (usual - rank(&fast->base)));
    const bench_stats with_slow =
        bench_finish(level, 0, level->ratio * (usual - rank(&slow->base)));
    const bench_stats fast_rate = bench_row_stats(&fast->base, 0);
    const bench_stats slow_rate = bench_row_stats(&slow->base, 0);
    return bench_stats_differ(&fast_rate, &slow_rate) && bench_is_ahead(&with_fast, &with_slow);
}

/*
 * The usual cipher, unless the fastest saves time on it. Then it is the preferred one among those
 * that keep up with the fastest. The jobs are in the order of their ranks.
 */
static const cipher_job *choose_cipher(const bench *b, const bench_level_job *level)
{
    const cipher_job *fastest = NULL;
    const cipher_job *choice = NULL;
    for (size_t i = 0; i < b->job_count; i++) {
        const cipher_job *job = as_cipher(b->jobs[i]);
        if (job == NULL || !is_safe(job->recipe.cipher)) {
            continue;
        }
        fastest = fastest != NULL ? fastest : job;
        if ((job == state.usual || is_preferred(job, choice)) && !saves_time(level, fastest, job)) {
            choice = job;
        }
    }
    return choice;
}

static rsautl_status advise(bench *b, rsautl_error *err)
{
    bench_note(b, "These figures are for a backup of %s, from a made-up database dump.",
               cli_bytes_text((double)state.backup.bytes).text);
    bench_level_job *level = NULL;
    RU_TRY(bench_advise_level(b, &level, err));
    if (!bench_job_ran(&state.usual->base)) {
        *err = state.usual->base.failure;
        return err->status;
    }
    const cipher_job *choice = choose_cipher(b, level);
    const char *usual = state.usual->recipe.cipher->name;
    const char *cipher = choice->recipe.cipher->name;
    if (choice != state.usual) {
        bench_note(b, "These times are with %s, which holds the backup up. %s is faster.", usual,
                   cipher);
    } else {
        bench_note(b, "Keep %s. Another cipher would save nothing, or a time within the noise.",
                   usual);
    }
    bench_advise_commands(b, level, cipher);
    bench_note(b, "To measure your own data and link, run: symbench backup FOLDER --link RATE");
    b->lead_count = b->note_count;
    return RSAUTL_OK;
}

static rsautl_status conclude(bench *b, rsautl_error *err)
{
    bool has_small_blocks = false;
    for (size_t i = 0; i < b->job_count; i++) {
        bench_job *job = b->jobs[i];
        for (size_t row = 0; as_cipher(job) != NULL && row < job->row_count; row++) {
            job->rows[row].extras = (bench_extras){{cipher_seconds(job, row)}, 1};
            has_small_blocks |= !is_safe(as_cipher(job)->recipe.cipher);
        }
    }
    bench_rank_jobs(b, rank);
    RU_TRY(state.usual != NULL ? advise(b, err) : RSAUTL_OK);
    bench_note(b, "seconds is the time for %s in the cipher alone.",
               cli_bytes_text((double)state.backup.bytes).text);
    if (has_small_blocks) {
        bench_note(b, "The ciphers in cfb mode have 64-bit blocks, too small for large files.");
    }
    if (state.usual == NULL) {
        bench_note(b, "None of these is fit for backups.");
    }
    return RSAUTL_OK;
}

static void clear(void)
{
    bench_keys_free(&state.backup.keys);
}

static rsautl_status set_backup_size(void *field, const char *text, rsautl_error *err)
{
    return cli_parse_size(text, 1, UINT64_C(1) << 60, field, err);
}

const bench_suite *bench_answer_suite(void)
{
    static const cli_option options[] = {
        {0, "cipher", "LIST", bench_set_cipher, offsetof(answer_state, ciphers),
         "only these ciphers"},
        {0, "size", "BYTES", set_backup_size, offsetof(answer_state, backup.bytes),
         "the backup to give the time for (default: 10G)"},
        {0, "link", "RATE", bench_set_link, offsetof(answer_state, backup.link), BENCH_LINK_HELP},
        {0}};
    static const bench_suite suite = {
        .title = "OpenPGP ciphers in rsaencmt and rsadecmt, in memory",
        .usage = "Usage: symbench [SUITE] [OPTION...]\n"
                 "Measures which compression and cipher finish a backup first on this machine,\n"
                 "and gives the command. The suites, each with its own --help, go further:\n"
                 "  backup   the same question for your own data: symbench backup FOLDER\n"
                 "  ciphers  every cipher and mode of libgcrypt\n"
                 "  gpg      the installed gpg beside rsaencmt and rsadecmt\n"
                 "  io       buffer sizes, and whether the disk or the cipher is the limit\n"
                 "  keygen   making and using an OpenPGP key, by its settings\n"
                 "  rsa      wholesale RSA by key size, back end and threads\n"
                 "  primes   ways to find a safe prime, and to do without one\n",
        .examples = "  symbench\n"
                    "  symbench backup /srv/data --link 12M\n"
                    "  symbench --size 500G --plot ciphers.svg\n"
                    "  symbench io --dir /srv/backups\n",
        .options = options,
        .options_target = &state,
        .labels = {"cipher", "mode", "direction"},
        .extras = {"seconds"},
        .runs = 9,
        .budget = 10,
        .trial_time = 50 * RU_MILLISECOND,
        .growth = 1,
        .plan = plan,
        .conclude = conclude,
        .clear = clear};
    state.ciphers.names = bench_pgp_cipher_names();
    return &suite;
}
