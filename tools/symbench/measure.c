/*
 * The measuring core. Each round runs every job once, so that a change in the machine's load or
 * clock rate meets all cases alike.
 */
#include <math.h>

#include "common/message.h"
#include "common/progress.h"
#include "symbench/report.h"
#include "symbench/workload.h"

#define RUNS_MIN 3
#define LONG_RUN_SECONDS 60
/* The most that a size grows from one trial of the warm-up to the next. */
#define STEP_MAX 16.0

/* Gives the nanoseconds that were timed, and notes how long the whole trial took. */
static rsautl_status run_trial(bench *b, bench_job *job, bench_trial *trial, uint64_t *timed,
                               rsautl_error *err)
{
    const uint64_t started = ru_now();
    RU_TRY(job->run(b, job, trial, err));
    job->expected = (double)(ru_now() - started) / (double)RU_SECOND;
    *timed = 0;
    for (size_t i = 0; i < job->row_count; i++) {
        trial->nanoseconds[i] += trial->nanoseconds[i] == 0;
        *timed += trial->nanoseconds[i];
    }
    return RSAUTL_OK;
}

/* Adds the trial's samples to the job's rows. */
static rsautl_status record(const bench *b, bench_job *job, const bench_trial *trial,
                            rsautl_error *err)
{
    bench_extras_add(&job->rows[0].extras, &trial->extras);
    for (size_t i = 0; i < job->row_count; i++) {
        const double seconds = (double)trial->nanoseconds[i] / (double)RU_SECOND;
        const double value =
            job->unit == BENCH_SECONDS ? seconds : (double)trial->size / 1e6 / seconds;
        ru_buffer_put(&job->rows[i].samples, &value, sizeof value);
        RU_TRY(ru_buffer_check(&job->rows[i].samples, err));
        RU_TRY(bench_raw_put(b, job, i, trial->nanoseconds[i], value, err));
    }
    return RSAUTL_OK;
}

/* Runs ever larger trials until one fills half the trial time or has the job's own size. */
static rsautl_status warm_up(bench *b, bench_job *job, rsautl_error *err)
{
    const uint64_t given = job->size != 0 ? job->size : b->size;
    const double limit = (double)(given != 0 ? given : BENCH_PASS_SIZE);
    double size = fmin((double)job->warm_size, limit);
    for (bool again = true; again;) {
        bench_trial trial = {.size = (uint64_t)size};
        uint64_t timed = 0;
        RU_TRY(run_trial(b, job, &trial, &timed, err));
        if (trial.is_conclusive && b->runs == 0) {
            job->is_settled = true;
            return record(b, job, &trial, err);
        }
        const double step = (double)b->suite->trial_time / (double)timed;
        const double next = fmin(size * fmin(step, STEP_MAX), limit);
        again = step > 2 && size < limit;
        job->size = given != 0 ? given : (uint64_t)fmax(next, size);
        job->expected *= pow((double)job->size / size, b->suite->growth);
        size = next;
    }
    return RSAUTL_OK;
}

static bool takes_turns(const bench_job *job)
{
    return bench_job_ran(job) && !job->is_settled;
}

/* A wrong result is never just a case that cannot run. */
static rsautl_status warm_all(bench *b, cli_progress *progress, double *round_seconds,
                              size_t *ready, rsautl_error *err)
{
    for (size_t i = 0; i < b->job_count; i++) {
        bench_job *job = b->jobs[i];
        if (job->twin != NULL && bench_job_ran(job->twin)) {
            job->expected = job->twin->expected;
        } else if (bench_job_ran(job) && warm_up(b, job, err) != RSAUTL_OK) {
            job->failure = *err;
        }
        if (job->failure.status == RSAUTL_ERR_DATA) {
            return ru_about(bench_job_name(b, job).text, RSAUTL_ERR_DATA, err);
        }
        *round_seconds += takes_turns(job) ? job->expected : 0;
        *ready += takes_turns(job);
        cli_progress_update(progress, i + 1);
    }
    return RSAUTL_OK;
}

static rsautl_status run_round(bench *b, cli_progress *progress, size_t done, rsautl_error *err)
{
    for (size_t i = 0; i < b->job_count; i++) {
        bench_job *job = b->jobs[i];
        if (takes_turns(job)) {
            bench_trial trial = {.size = job->size};
            uint64_t timed = 0;
            RU_TRY(
                ru_about(bench_job_name(b, job).text, run_trial(b, job, &trial, &timed, err), err));
            RU_TRY(record(b, job, &trial, err));
            cli_progress_update(progress, ++done);
        }
    }
    return RSAUTL_OK;
}

/* How many rounds there will be in all, when `done` are over and each takes `round_seconds`. */
static size_t count_rounds(const bench *b, size_t done, double seconds_so_far, double round_seconds)
{
    if (b->runs != 0) {
        return b->runs;
    }
    size_t rounds = b->suite->runs;
    while (b->suite->budget > 0 && rounds > ru_max(RUNS_MIN, done) &&
           seconds_so_far + (double)(rounds - done) * round_seconds > b->suite->budget) {
        rounds--;
    }
    return rounds;
}

static void announce(size_t trials, double seconds)
{
    const cli_text estimate = cli_duration_text(seconds);
    if (seconds > LONG_RUN_SECONDS) {
        cli_warn(NULL, "%zu runs will take about %s; --help shows how to narrow them", trials,
                 estimate.text);
    } else {
        cli_note("%zu runs will take about %s", trials, estimate.text);
    }
}

rsautl_status bench_measure(bench *b, rsautl_error *err)
{
    RU_TRY(bench_raw_begin(b, err));
    cli_progress progress;
    cli_progress_start(&progress, "warmed up", b->job_count);
    double round_seconds = 0;
    size_t ready = 0;
    RU_TRY(warm_all(b, &progress, &round_seconds, &ready, err));
    if (ready == 0 && !b->jobs[0]->is_settled) {
        *err = b->jobs[0]->failure;
        return ru_about(bench_job_name(b, b->jobs[0]).text, err->status, err);
    }

    const double warming = cli_progress_seconds(&progress);
    size_t rounds = count_rounds(b, 0, warming, round_seconds);
    announce(rounds * ready, (double)rounds * round_seconds);
    cli_progress_start(&progress, "runs", rounds * ready);
    for (size_t round = 1; round <= rounds; round++) {
        RU_TRY(run_round(b, &progress, (round - 1) * ready, err));
        /* One warm-up says little about a random search. */
        const double seconds = cli_progress_seconds(&progress);
        rounds = count_rounds(b, round, warming + seconds, seconds / (double)round);
        progress.total = rounds * ready;
    }
    cli_status_clear();
    return RSAUTL_OK;
}
