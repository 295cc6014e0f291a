/* The public search. A thread of its own runs the method, while callers poll and wait. */
#include "prime/search.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/clock.h"
#include "par/pool.h"
#include "prime/safe.h"
#include "prime/subgroup.h"

/* A longer wait, which is over 24 days, is made of several: time_t may have 32 bits. */
#define LONGEST_WAIT ((uint64_t)INT32_MAX * RU_MILLISECOND)

struct rsautl_prime_search {
    ru_job job;
    rsautl_pool *thread; /* a pool of one, on which the method runs */
    ru_paramgen gen;
    ru_method method;
    /* These belong to that thread until it has ended the search. */
    rsautl_group group;
    rsautl_status status;
    rsautl_error error;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    enum {
        RUNNING,
        ENDED,
        CANCELLED
    } state;
};

static const ru_method methods[] = {
    [RSAUTL_PRIME_SAFE] = ru_method_safe,
    [RSAUTL_PRIME_LIMLEE] = ru_method_limlee,
    [RSAUTL_PRIME_SCHNORR] = ru_method_schnorr,
};

rsautl_status ru_prime_check_size(rsautl_prime_kind kind, size_t bits, rsautl_error *err)
{
    if ((unsigned)kind > RSAUTL_PRIME_SCHNORR) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "unknown kind of prime");
    }
    const size_t least = kind == RSAUTL_PRIME_SAFE ? 64 : 1024;
    if (bits < least || bits > RSAUTL_PRIME_BITS_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "this kind of prime has %zu to %d bits, not %zu",
                       least, RSAUTL_PRIME_BITS_MAX, bits);
    }
    return RSAUTL_OK;
}

static rsautl_prime_phase read_tally(const ru_tally *tally)
{
    return (rsautl_prime_phase){tally->count, tally->nanoseconds};
}

static rsautl_prime_progress read_progress(const ru_workers *workers, bool done)
{
    return (rsautl_prime_progress){
        .sieve = read_tally(&workers->sieve),
        .test = read_tally(&workers->test),
        .confirm = read_tally(&workers->confirm),
        .expected_tests = workers->expected_tests,
        .backend = workers->backend->id,
        .done = done,
    };
}

rsautl_status ru_prime_find(const rsautl_prime_options *options, bool naive, rsautl_group *group,
                            rsautl_prime_progress *progress, rsautl_error *err)
{
    ru_paramgen gen = {0};
    RU_TRY(ru_prime_check_size(options->kind, options->bits, err));
    RU_TRY(ru_paramgen_init(&gen, options, err));
    RU_TRY(ru_paramgen_run(&gen, naive ? ru_method_naive : methods[options->kind], group, err));
    *progress = read_progress(&gen.workers, true);
    return RSAUTL_OK;
}

/* A search that has ended cannot be cancelled any more, nor the reverse. */
static void settle(rsautl_prime_search *search, bool cancelled)
{
    pthread_mutex_lock(&search->lock);
    if (search->state == RUNNING) {
        search->state = cancelled ? CANCELLED : ENDED;
    }
    pthread_cond_broadcast(&search->changed);
    pthread_mutex_unlock(&search->lock);
}

static void run_search(ru_job *job, size_t worker)
{
    (void)worker;
    rsautl_prime_search *search = (rsautl_prime_search *)job;
    search->status = ru_paramgen_run(&search->gen, search->method, &search->group, &search->error);
    settle(search, false);
}

static bool init_monotonic(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    if (pthread_condattr_init(&attributes) != 0) {
        return false;
    }
    const bool made = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0 &&
                      pthread_cond_init(condition, &attributes) == 0;
    pthread_condattr_destroy(&attributes);
    return made;
}

static void destroy(rsautl_prime_search *search)
{
    rsautl_pool_free(search->thread);
    pthread_cond_destroy(&search->changed);
    pthread_mutex_destroy(&search->lock);
    free(search);
}

rsautl_status rsautl_prime_search_start(const rsautl_prime_options *options,
                                        rsautl_prime_search **search, rsautl_error *err)
{
    RU_TRY(ru_prime_check_size(options->kind, options->bits, err));
    rsautl_prime_search *made = calloc(1, sizeof *made);
    if (made == NULL || !init_monotonic(&made->changed)) {
        free(made);
        return RU_FAIL_MEMORY(err);
    }
    made->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    made->job.run = run_search;
    made->method = methods[options->kind];
    rsautl_status status = ru_paramgen_init(&made->gen, options, err);
    if (status == RSAUTL_OK) {
        status = rsautl_pool_new(1, &made->thread, err);
    }
    if (status != RSAUTL_OK) {
        destroy(made);
        return status;
    }
    ru_pool_submit(made->thread, &made->job);
    *search = made;
    return RSAUTL_OK;
}

void rsautl_prime_search_poll(rsautl_prime_search *search, rsautl_prime_progress *progress)
{
    pthread_mutex_lock(&search->lock);
    *progress = read_progress(&search->gen.workers, search->state != RUNNING);
    pthread_mutex_unlock(&search->lock);
}

rsautl_status rsautl_prime_search_wait(rsautl_prime_search *search, uint64_t milliseconds,
                                       rsautl_group *group, rsautl_error *err)
{
    const uint64_t started = ru_now();
    const bool endless = milliseconds > (UINT64_MAX - started) / RU_MILLISECOND;
    const uint64_t deadline = endless ? UINT64_MAX : started + milliseconds * RU_MILLISECOND;
    pthread_mutex_lock(&search->lock);
    for (uint64_t now = started; search->state == RUNNING && now < deadline; now = ru_now()) {
        const uint64_t until = deadline - now > LONGEST_WAIT ? now + LONGEST_WAIT : deadline;
        const struct timespec time = {(time_t)(until / RU_SECOND), (long)(until % RU_SECOND)};
        pthread_cond_timedwait(&search->changed, &search->lock, &time);
    }
    rsautl_status status = RSAUTL_OK;
    if (search->state == RUNNING) {
        status = RU_FAIL(err, RSAUTL_ERR_TIMEOUT, "time ran out before a prime was found");
    } else if (search->state == CANCELLED) {
        status = ru_workers_cancelled(err);
    } else if (search->status != RSAUTL_OK) {
        status = search->status;
        *err = search->error;
    } else {
        *group = search->group;
    }
    pthread_mutex_unlock(&search->lock);
    return status;
}

void rsautl_prime_search_cancel(rsautl_prime_search *search)
{
    settle(search, true);
    search->gen.workers.stopped = true;
}

void rsautl_prime_search_free(rsautl_prime_search *search)
{
    if (search != NULL) {
        rsautl_prime_search_cancel(search);
        ru_pool_wait(search->thread, &search->job);
        destroy(search);
    }
}
