#include "generate.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "common/compute.h"
#include "common/message.h"
#include "common/progress.h"
#include "stream/sink.h"

#define FRAME_MILLISECONDS 200

typedef struct run {
    const request *asked;
    rsautl_pool *pool;
    cli_progress clock;
    uint64_t found;
    rsautl_prime_progress total;
} run;

/* One exponentiation can take seconds, so a search that has timed out is not waited for. */
static bool abandoned;

bool search_was_abandoned(void)
{
    return abandoned;
}

static uint64_t milliseconds_left(const run *self)
{
    const uint64_t spent = (uint64_t)(1000 * cli_progress_seconds(&self->clock));
    return self->asked->timeout > spent ? self->asked->timeout - spent : 0;
}

/* The tests so far say nothing of how many are left, so their mean is shown in place of a bar. */
static void show_progress(const run *self, size_t bits, rsautl_prime_search *search)
{
    const double seconds = cli_progress_seconds(&self->clock);
    if (!self->clock.visible || seconds < 1) {
        return;
    }
    rsautl_prime_progress progress;
    rsautl_prime_search_poll(search, &progress);
    char phase[64] = "sieving";
    if (progress.confirm.count > 0) {
        snprintf(phase, sizeof phase, "confirming, round %" PRIu64, progress.confirm.count);
    } else if (progress.test.count > 0) {
        snprintf(phase, sizeof phase, "%" PRIu64 " tested, %" PRIu64 " on average",
                 progress.test.count, progress.expected_tests);
    }
    char line[160];
    snprintf(line, sizeof line, "prime %" PRIu64 "/%" PRIu64 ", %zu bits: %s  %s", self->found + 1,
             self->asked->count * self->asked->size_count, bits, phase,
             cli_duration_text(seconds).text);
    cli_status_show(line);
}

static void add_phase(rsautl_prime_phase *sum, rsautl_prime_phase phase)
{
    sum->count += phase.count;
    sum->nanoseconds += phase.nanoseconds;
}

static rsautl_status find(run *self, size_t bits, uint64_t index, rsautl_group *group,
                          rsautl_error *err)
{
    const request *asked = self->asked;
    const rsautl_prime_options options = {
        .bits = bits,
        .kind = asked->kind,
        .seed = asked->seed.bytes,
        .seed_length = asked->seed.length,
        .index = index,
        .rounds = asked->format == RSAUTL_GROUP_MODULI ? RSAUTL_MODULI_ROUNDS : 0,
        .backend = asked->backend,
        .pool = self->pool,
    };
    rsautl_prime_search *search = NULL;
    RU_TRY(rsautl_prime_search_start(&options, &search, err));
    rsautl_status status;
    do {
        show_progress(self, bits, search);
        status = rsautl_prime_search_wait(
            search, ru_clamp(FRAME_MILLISECONDS, milliseconds_left(self)), group, err);
    } while (status == RSAUTL_ERR_TIMEOUT && milliseconds_left(self) > 0);

    rsautl_prime_progress progress;
    rsautl_prime_search_poll(search, &progress);
    add_phase(&self->total.sieve, progress.sieve);
    add_phase(&self->total.test, progress.test);
    add_phase(&self->total.confirm, progress.confirm);
    self->total.expected_tests += progress.expected_tests;
    self->total.backend = progress.backend;
    abandoned = status == RSAUTL_ERR_TIMEOUT;
    if (abandoned) {
        rsautl_prime_search_cancel(search);
    } else {
        rsautl_prime_search_free(search);
    }
    return status;
}

static rsautl_status find_all(run *self, rsautl_sink *out, rsautl_error *err)
{
    const request *asked = self->asked;
    for (size_t i = 0; i < asked->size_count; i++) {
        /* A size that is named again goes on to further primes of the seed. */
        uint64_t first = 0;
        for (size_t earlier = 0; earlier < i; earlier++) {
            first += asked->sizes[earlier] == asked->sizes[i] ? asked->count : 0;
        }
        for (uint64_t index = first; index < first + asked->count; index++) {
            rsautl_group group;
            RU_TRY(find(self, asked->sizes[i], index, &group, err));
            self->found++;
            cli_status_clear();
            RU_TRY(rsautl_group_write(&group, asked->format, out, err));
            RU_TRY(ru_sink_flush(out, err));
        }
    }
    return RSAUTL_OK;
}

static rsautl_status fall_back(const run *self, rsautl_sink *out, rsautl_error *err)
{
    const request *asked = self->asked;
    const uint64_t wanted = asked->count * asked->size_count;
    const char *name = rsautl_group_at_least(asked->sizes[0]);
    if (name == NULL || asked->no_fallback || wanted > 1 || asked->seed.length > 0 ||
        asked->kind != RSAUTL_PRIME_SAFE || asked->format == RSAUTL_GROUP_MODULI) {
        const bool loses = self->found > 0 && !asked->keep_partial;
        return RU_FAIL_HINT(err, RSAUTL_ERR_TIMEOUT,
                            loses ? "allow more time, or keep what is found with --keep-partial"
                                  : "allow more time, or use --group",
                            "time ran out with %" PRIu64 " of %" PRIu64 " primes found%s",
                            self->found, wanted, self->found > 0 && !loses ? " and written" : "");
    }
    cli_warn(NULL, "time ran out: writing the RFC 3526 group %s instead", name);
    rsautl_group group;
    RU_TRY(rsautl_group_named(name, &group, err));
    return rsautl_group_write(&group, asked->format, out, err);
}

/* Holds the output back, so that a timeout can drop it. */
static rsautl_status find_in_time(run *self, rsautl_sink *out, rsautl_error *err)
{
    ru_buffer held = {0};
    rsautl_sink *holder = NULL;
    RU_TRY(ru_buffer_sink(&held, &holder, err));
    rsautl_status status = find_all(self, holder, err);
    const bool late = status == RSAUTL_ERR_TIMEOUT;
    if (status == RSAUTL_OK || (late && self->asked->keep_partial)) {
        status = rsautl_sink_write(out, held.data, held.length, err);
    }
    if (late && (status == RSAUTL_OK || status == RSAUTL_ERR_TIMEOUT)) {
        status = fall_back(self, out, err);
    }
    rsautl_sink_free(holder);
    ru_buffer_free(&held);
    return status;
}

static void print_profile(const run *self)
{
    const rsautl_prime_progress *total = &self->total;
    const struct {
        const char *name;
        const char *unit;
        rsautl_prime_phase phase;
    } rows[] = {
        {"sieve", "candidates", total->sieve},
        {"test", "base-2 tests", total->test},
        {"confirm", "Miller-Rabin rounds", total->confirm},
    };
    const uint64_t sum =
        total->sieve.nanoseconds + total->test.nanoseconds + total->confirm.nanoseconds;
    cli_status_clear();
    fprintf(stderr, "%-8s %14s %6s %12s\n", "phase", "thread-seconds", "share", "count");
    for (size_t i = 0; i < RU_COUNT(rows); i++) {
        const double time = (double)rows[i].phase.nanoseconds;
        fprintf(stderr, "%-8s %14.3f %5.1f%% %12" PRIu64 " %s\n", rows[i].name,
                time / (double)RU_SECOND, sum > 0 ? 100 * time / (double)sum : 0,
                rows[i].phase.count, rows[i].unit);
    }
    fprintf(stderr, "elapsed %.3f s; searches like these take %" PRIu64 " tests on average\n",
            cli_progress_seconds(&self->clock), total->expected_tests);
}

rsautl_status generate(const request *asked, rsautl_sink *out, bool *is_partial, rsautl_error *err)
{
    run self = {.asked = asked};
    cli_progress_start(&self.clock, NULL, RSAUTL_LENGTH_UNKNOWN);
    RU_TRY(cli_pool_new(asked->threads, &self.pool, err));
    const rsautl_status status = asked->timeout == RSAUTL_WAIT_FOREVER
                                     ? find_all(&self, out, err)
                                     : find_in_time(&self, out, err);
    *is_partial = status == RSAUTL_ERR_TIMEOUT && asked->keep_partial && self.found > 0;
    if (status == RSAUTL_OK || abandoned) {
        cli_note("found %" PRIu64 " in %.2f s; back end %s, threads %zu", self.found,
                 cli_progress_seconds(&self.clock), rsautl_backend_name(self.total.backend),
                 rsautl_pool_threads(self.pool));
        if (asked->profile) {
            print_profile(&self);
        }
    }
    if (!abandoned) {
        rsautl_pool_free(self.pool);
    }
    return status;
}
