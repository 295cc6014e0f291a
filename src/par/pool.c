#include "par/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct worker {
    rsautl_pool *pool;
    pthread_t thread;
} worker;

struct rsautl_pool {
    pthread_mutex_t lock; /* taken to hand a job over, never while one runs */
    pthread_cond_t job_queued;
    pthread_cond_t job_done;
    ru_job *first;
    ru_job *last;
    bool stopping;
    size_t started;
    worker workers[];
};

static void enqueue(rsautl_pool *pool, ru_job *job, bool ahead)
{
    if (pool->first == NULL) {
        pool->first = pool->last = job;
    } else if (ahead) {
        job->next = pool->first;
        pool->first = job;
    } else {
        pool->last->next = job;
        pool->last = job;
    }
}

/*
 * The job must not be touched once it is marked as done, since its owner may free it. Nobody is
 * woken for the successor, because the calling worker takes that next.
 */
static void complete(rsautl_pool *pool, ru_job *job)
{
    if (job->successor != NULL && --job->successor->blockers == 0) {
        enqueue(pool, job->successor, true);
    }
    const bool awaited = job->awaited;
    atomic_store_explicit(&job->done, true, memory_order_release);
    if (awaited) {
        pthread_cond_broadcast(&pool->job_done);
    }
}

static void *serve(void *argument)
{
    const worker *self = argument;
    rsautl_pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    while (pool->first != NULL || !pool->stopping) {
        ru_job *job = pool->first;
        if (job == NULL) {
            pthread_cond_wait(&pool->job_queued, &pool->lock);
            continue;
        }
        pool->first = job->next;
        pthread_mutex_unlock(&pool->lock);
        job->run(job, (size_t)(self - pool->workers));
        pthread_mutex_lock(&pool->lock);
        complete(pool, job);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Returns 0 or an errno value. The threads inherit the signal mask. */
static int start_workers(rsautl_pool *pool, size_t threads)
{
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    /*
     * A fault whose signal is blocked would kill the program without running its handler. So would
     * abort(), which in glibc 2.41 does not unblock its signal until the handler is gone.
     */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGABRT};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        sigdelset(&all, faults[i]);
    }
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int failure = 0;
    while (failure == 0 && pool->started < threads) {
        worker *next = &pool->workers[pool->started];
        next->pool = pool;
        failure = pthread_create(&next->thread, NULL, serve, next);
        pool->started += failure == 0;
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return failure;
}

rsautl_status rsautl_pool_new(size_t threads, rsautl_pool **pool, rsautl_error *err)
{
    if (threads == 0 || threads > RSAUTL_THREADS_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "a pool has 1 to %d threads", RSAUTL_THREADS_MAX);
    }
    rsautl_pool *made = calloc(1, sizeof *made + threads * sizeof(worker));
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->job_queued, NULL);
    pthread_cond_init(&made->job_done, NULL);
    const int failure = start_workers(made, threads);
    if (failure != 0) {
        rsautl_pool_free(made);
        errno = failure;
        return RU_FAIL_ERRNO(err, NULL, "cannot start a thread");
    }
    *pool = made;
    return RSAUTL_OK;
}

size_t rsautl_pool_threads(const rsautl_pool *pool)
{
    return pool != NULL ? pool->started : 1;
}

void rsautl_pool_free(rsautl_pool *pool)
{
    if (pool == NULL) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->job_queued);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->started; i++) {
        pthread_join(pool->workers[i].thread, NULL);
    }
    pthread_cond_destroy(&pool->job_done);
    pthread_cond_destroy(&pool->job_queued);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void ru_pool_submit(rsautl_pool *pool, ru_job *job)
{
    ru_pool_submit_after(pool, job, NULL, 0);
}

void ru_pool_submit_after(rsautl_pool *pool, ru_job *job, ru_job *const *earlier, size_t count)
{
    job->next = NULL;
    job->successor = NULL;
    job->blockers = 0;
    job->awaited = false;
    atomic_store_explicit(&job->done, false, memory_order_relaxed);
    if (pool == NULL) {
        job->run(job, 0);
        atomic_store_explicit(&job->done, true, memory_order_release);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    for (size_t i = 0; i < count; i++) {
        if (!ru_job_done(earlier[i])) {
            earlier[i]->successor = job;
            job->blockers++;
        }
    }
    const bool blocked = job->blockers > 0;
    if (!blocked) {
        enqueue(pool, job, count > 0);
    }
    pthread_mutex_unlock(&pool->lock);
    if (!blocked) {
        pthread_cond_signal(&pool->job_queued);
    }
}

bool ru_job_done(const ru_job *job)
{
    return job->done;
}

void ru_pool_wait(rsautl_pool *pool, ru_job *job)
{
    if (pool == NULL || ru_job_done(job)) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    while (!ru_job_done(job)) {
        job->awaited = true;
        pthread_cond_wait(&pool->job_done, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}
