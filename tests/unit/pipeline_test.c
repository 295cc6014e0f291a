/* Runs under ThreadSanitizer. */
#include <sched.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "par/pipeline.h"
#include "support/unit.h"

enum {
    JOBS = 2000,
    FAILING_JOB = 1234
};

typedef struct job {
    size_t number;
    size_t square;
} job;

static atomic_size_t jobs_counted;

/* The count in `state` is unguarded: a state that two threads shared would lose some. */
static rsautl_status square(const void *context, void *state, void *slot, rsautl_error *error)
{
    (void)context;
    job *work = slot;
    if (work->number % 97 == 0) {
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
    ++*(size_t *)state;
    work->square = work->number * work->number;
    return work->number == FAILING_JOB ? RU_FAIL(error, RSAUTL_ERR_DATA, "unlucky") : RSAUTL_OK;
}

static void add_count(void *state)
{
    jobs_counted += *(size_t *)state;
}

static ru_pipeline *squaring_pipeline(rsautl_pool *pool)
{
    const ru_stage stage = {.slot_count = ru_pipeline_depth(pool),
                            .slot_size = sizeof(job),
                            .state_size = sizeof(size_t),
                            .work = square,
                            .clear_state = add_count};
    ru_pipeline *pipeline = NULL;
    assert_ok(ru_pipeline_new(pool, &stage, &pipeline, &err));
    jobs_counted = 0;
    return pipeline;
}

static void take_square(ru_pipeline *pipeline, size_t number)
{
    void *slot = NULL;
    if (number == FAILING_JOB) {
        assert_fails(ru_pipeline_take(pipeline, &slot, &err), RSAUTL_ERR_DATA, "unlucky");
    } else {
        assert_ok(ru_pipeline_take(pipeline, &slot, &err));
    }
    assert_int_equal(((job *)slot)->square, number * number);
    ru_pipeline_release(pipeline);
}

static void results_and_errors_come_in_order(void **state)
{
    (void)state;
    for (size_t threads = 0; threads <= 5; threads++) {
        rsautl_pool *pool = NULL;
        if (threads > 0) {
            assert_ok(rsautl_pool_new(threads, &pool, &err));
        }
        ru_pipeline *pipeline = squaring_pipeline(pool);
        test_rng rng = {threads};
        for (size_t submitted = 0, taken = 0; taken < JOBS;) {
            job *work = submitted < JOBS ? ru_pipeline_claim(pipeline) : NULL;
            if (work != NULL && (submitted == taken || test_random_below(&rng, 4) != 0)) {
                work->number = submitted++;
                ru_pipeline_submit(pipeline, test_random_below(&rng, 8) == 0);
            } else {
                take_square(pipeline, taken++);
            }
            assert_int_equal(ru_pipeline_pending(pipeline), submitted - taken);
            require(submitted - taken <= ru_pipeline_depth(pool));
        }
        ru_pipeline_free(pipeline);
        assert_int_equal(jobs_counted, JOBS);
        rsautl_pool_free(pool);
    }
}

/* Follows `square`, which has not run if the stage has only this step. */
static rsautl_status count_off(const void *context, void *state, void *slot, rsautl_error *error)
{
    const ru_stage *stage = context;
    const job *work = slot;
    const bool squared = stage->work == NULL || work->square == work->number * work->number;
    return squared && work->number == (*(size_t *)state)++
               ? RSAUTL_OK
               : RU_FAIL(error, RSAUTL_ERR_DATA, "out of turn");
}

static void the_second_step_runs_in_order(void **state)
{
    (void)state;
    for (size_t round = 0; round < 8; round++) {
        rsautl_pool *pool = NULL;
        ru_pipeline *pipeline = NULL;
        if (round >= 2) {
            assert_ok(rsautl_pool_new(round / 2, &pool, &err));
        }
        ru_stage stage = {.context = &stage,
                          .slot_count = ru_pipeline_depth(pool),
                          .slot_size = sizeof(job),
                          .state_size = sizeof(size_t),
                          .work = round % 2 == 0 ? square : NULL,
                          .in_order = count_off};
        assert_ok(ru_pipeline_new(pool, &stage, &pipeline, &err));
        for (size_t number = 0; number < FAILING_JOB; number++) {
            void *slot = NULL;
            if (ru_pipeline_claim(pipeline) == NULL) {
                assert_ok(ru_pipeline_take(pipeline, &slot, &err));
                ru_pipeline_release(pipeline);
            }
            *(job *)ru_pipeline_claim(pipeline) = (job){.number = number};
            ru_pipeline_submit(pipeline, number % 7 == 0);
        }
        ru_pipeline_free(pipeline);
        rsautl_pool_free(pool);
    }
}

static rsautl_status meet(const void *context, void *state, void *slot, rsautl_error *error)
{
    (void)context, (void)state, (void)slot;
    const uint64_t deadline = ru_now() + 60 * RU_SECOND;
    for (jobs_counted++; jobs_counted < 3; sched_yield()) {
        if (ru_now() > deadline) {
            return RU_FAIL(error, RSAUTL_ERR_TIMEOUT, "the others never came");
        }
    }
    return RSAUTL_OK;
}

static void every_thread_works_at_once(void **state)
{
    (void)state;
    rsautl_pool *pool = NULL;
    ru_pipeline *pipeline = NULL;
    assert_ok(rsautl_pool_new(3, &pool, &err));
    assert_ok(ru_pipeline_new(pool, &(ru_stage){.slot_count = 3, .work = meet}, &pipeline, &err));
    jobs_counted = 0;
    while (ru_pipeline_claim(pipeline) != NULL) {
        ru_pipeline_submit(pipeline, false);
    }
    for (void *slot = NULL; ru_pipeline_pending(pipeline) > 0; ru_pipeline_release(pipeline)) {
        assert_ok(ru_pipeline_take(pipeline, &slot, &err));
    }
    ru_pipeline_free(pipeline);
    rsautl_pool_free(pool);
}

static void a_busy_pipeline_can_be_freed(void **state)
{
    (void)state;
    rsautl_pool *pool = NULL;
    assert_ok(rsautl_pool_new(2, &pool, &err));
    for (size_t round = 0; round < 50; round++) {
        ru_pipeline *pipeline = squaring_pipeline(pool);
        while (ru_pipeline_claim(pipeline) != NULL) {
            ru_pipeline_submit(pipeline, false);
        }
        take_square(pipeline, 0);
        ru_pipeline_free(pipeline);
        assert_in_range(jobs_counted, 1, ru_pipeline_depth(pool));
    }
    rsautl_pool_free(pool);
}

static void thread_counts_have_limits(void **state)
{
    (void)state;
    rsautl_pool *pool = NULL;
    assert_fails(rsautl_pool_new(0, &pool, &err), RSAUTL_ERR_USAGE, "1 to 1024");
    assert_fails(rsautl_pool_new(1025, &pool, &err), RSAUTL_ERR_USAGE, "1 to 1024");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_and_errors_come_in_order),
        cmocka_unit_test(the_second_step_runs_in_order),
        cmocka_unit_test(every_thread_works_at_once),
        cmocka_unit_test(a_busy_pipeline_can_be_freed),
        cmocka_unit_test(thread_counts_have_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
