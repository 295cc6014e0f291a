#include "symbench/levels.h"

#include <math.h>
#include <stdlib.h>

#include "common/signals.h"
#include "common/values.h"
#include "compress/zstd.h"

#define SAMPLE_SIZE_MAX (256 * RU_MIB)
/* A shorter trial is cheap to repeat, and more easily upset by other work. */
#define LONG_TRIAL_SECONDS 0.5
/* No noise comes near this factor in a long trial. */
#define CLEAR_FACTOR 2

rsautl_status bench_set_link(void *field, const char *text, rsautl_error *err)
{
    const rsautl_status status = cli_parse_size(text, 1, UINT64_C(1) << 40, field, err);
    if (status != RSAUTL_OK) {
        rsautl_error_hint(err, "give whole bytes a second: 100 Mbit/s is about 12M");
    }
    return status;
}

/* Even one thread gets the sample of two, so that it has enough pieces. */
size_t bench_sample_size(const bench *b, size_t frames)
{
    return ru_clamp(SAMPLE_SIZE_MAX, (uint64_t)ru_max(b->threads, 2) * frames * RU_ZSTD_FRAME_SIZE);
}

static double backup_seconds(const bench_trial *trial)
{
    return (double)trial->nanoseconds[0] / (double)RU_SECOND;
}

/*
 * A sample has few of zstd's large frames. So setting up their memory, and waiting for the last,
 * add a fifth to a short trial, and next to nothing to the real backup. Such a trial is timed
 * again.
 */
static bool is_misleading(const bench_level_job *job, const bench_trial *trial)
{
    return job->recipe.zstd != 0 && backup_seconds(trial) <= LONG_TRIAL_SECONDS &&
           trial->size < job->backup->bytes && trial->size >= ru_zstd_memory(job->base.pool) / 2;
}

/* One long trial is enough if it is far too slow to win, or far too fast to hold up the link. */
static rsautl_status run(bench *b, bench_job *base, bench_trial *trial, rsautl_error *err)
{
    bench_level_job *job = (bench_level_job *)base;
    bench_backup *backup = job->backup;
    RU_TRY(bench_pgp_round_trip(b, base, &backup->keys, &job->recipe, trial, 0, err));
    job->ratio = (double)b->sealed.length / (double)trial->size;
    if (is_misleading(job, trial)) {
        const ru_span plain = {b->plain.data, (size_t)trial->size};
        RU_TRY(bench_pgp_steady(base, &backup->keys, &job->recipe, plain, &trial->nanoseconds[0],
                                err));
    }

    const double seconds = backup_seconds(trial);
    const double working = seconds / (double)trial->size;
    const double sending = job->ratio / (double)backup->link;
    backup->least_seconds = fmin(backup->least_seconds, fmax(working, sending));
    trial->is_conclusive =
        seconds > LONG_TRIAL_SECONDS &&
        (working > CLEAR_FACTOR * backup->least_seconds || CLEAR_FACTOR * working < sending);
    return RSAUTL_OK;
}

static rsautl_status plan_level(bench *b, const bench_level_job *model, unsigned zstd,
                                unsigned zlib, rsautl_error *err)
{
    static const char *const directions[] = {"backup", "restore", NULL};
    bench_level_job job = *model;
    job.recipe.zstd = zstd;
    job.recipe.zlib = zlib;
    job.base.run = run;
    job.base.variants = directions;
    job.base.size = b->plain.length;
    /* Without --runs the warm-up may be the only run, so it takes the whole sample. */
    job.base.warm_size = b->runs == 0 ? job.base.size : b->threads * RU_ZSTD_FRAME_SIZE;
    return bench_add(b, &job.base, sizeof job, err, "%s,%u",
                     zstd != 0   ? "zstd"
                     : zlib != 0 ? "zlib"
                                 : "none",
                     zstd + zlib);
}

/* The simplest come first, which bench_verdict relies on. */
rsautl_status bench_plan_levels(bench *b, const bench_level_job *model, const bench_numbers *zstd,
                                const bench_numbers *zlib, rsautl_error *err)
{
    model->backup->least_seconds = HUGE_VAL;
    RU_TRY(plan_level(b, model, 0, 0, err));
    if (bench_numbers_has(zstd, RSAUTL_ZSTD_LEVEL_DEFAULT)) {
        RU_TRY(plan_level(b, model, RSAUTL_ZSTD_LEVEL_DEFAULT, 0, err));
    }
    for (unsigned level = 1; level <= RSAUTL_ZSTD_LEVEL_MAX; level++) {
        if (level != RSAUTL_ZSTD_LEVEL_DEFAULT && bench_numbers_has(zstd, level)) {
            RU_TRY(plan_level(b, model, level, 0, err));
        }
        if (bench_numbers_has(zlib, level)) {
            RU_TRY(plan_level(b, model, 0, level, err));
        }
    }
    return RSAUTL_OK;
}

bench_level_job *bench_as_level(bench_job *job)
{
    return job->run == run && bench_job_ran(job) ? (bench_level_job *)job : NULL;
}

bench_text bench_level_option(const bench_recipe *recipe)
{
    bench_text out = {""};
    if (recipe->zlib != 0) {
        snprintf(out.text, sizeof out.text, "-z %u", recipe->zlib);
    } else if (recipe->zstd == RSAUTL_ZSTD_LEVEL_DEFAULT) {
        snprintf(out.text, sizeof out.text, "--zstd");
    } else if (recipe->zstd != 0) {
        snprintf(out.text, sizeof out.text, "--zstd=%u", recipe->zstd);
    }
    return out;
}

double bench_sending_seconds(const bench_level_job *job)
{
    return job->ratio * (double)job->backup->bytes / (double)job->backup->link;
}

bench_stats bench_finish(const bench_level_job *job, size_t row, double saved)
{
    const ru_buffer *samples = &job->base.rows[row].samples;
    const double *rates = (const void *)samples->data;
    const size_t count = samples->length / sizeof *rates;
    double *seconds = malloc(samples->length);
    if (seconds == NULL) {
        cli_die_out_of_memory();
    }
    for (size_t i = 0; i < count; i++) {
        seconds[i] =
            fmax((double)job->backup->bytes / 1e6 / rates[i] - saved, bench_sending_seconds(job));
    }
    const bench_stats stats = bench_stats_of(seconds, count);
    free(seconds);
    return stats;
}
