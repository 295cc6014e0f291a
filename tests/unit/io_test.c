#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "os/cpus.h"
#include "stream/fd.h"
#include "stream/region.h"
#include "support/streams.h"

/* One seeded way of taking bytes from `source`; gives what is left of `rest`. */
static ru_span take_somehow(rsautl_source *source, ru_span rest, test_rng *rng)
{
    static uint8_t copy[100000];
    const size_t wanted =
        1 + test_random_below(rng, test_random_below(rng, 8) == 0 ? sizeof copy : 300);
    ru_span got = {copy, 0};
    switch (test_random_below(rng, 4)) {
    case 0:
        assert_ok(ru_source_next(source, wanted, &got, &err));
        assert_in_range(got.length, 1, wanted);
        break;
    case 1:
        assert_ok(rsautl_source_read(source, copy, wanted, &got.length, &err));
        assert_in_range(got.length, 1, wanted);
        break;
    case 2:
        assert_ok(ru_source_fill(source, copy, wanted, &got.length, &err));
        assert_int_equal(got.length, ru_min(wanted, rest.length));
        break;
    default:
        assert_ok(ru_source_peek(source, wanted, &got, &err));
        require(got.length >= ru_min(wanted, rest.length) && ru_span_starts_with(rest, got));
        got.length = test_random_below(rng, got.length + 1);
        ru_source_consume(source, got.length);
    }
    require(ru_span_starts_with(rest, got));
    return ru_span_after(rest, got.length);
}

static void every_mix_of_calls_gives_the_same_bytes(void **state)
{
    (void)state;
    test_rng rng = {2};
    ru_buffer data = test_random_buffer(&rng, 300000);
    for (size_t round = 0; round < 60; round++) {
        ru_span rest = ru_buffer_span(&data);
        rsautl_source *source =
            test_pieces(rest, round % 2 ? TEST_LENDS : TEST_READS, (size_t)8 << round % 15, round);
        while (rest.length > 0) {
            rest = take_somehow(source, rest, &rng);
            assert_int_equal(rsautl_source_position(source), data.length - rest.length);
        }
        assert_ok(ru_source_next(source, 1, &rest, &err));
        assert_int_equal(rest.length, 0);
        rsautl_source_free(source);
    }
    ru_buffer_free(&data);
}

static void a_region_follows_the_reading(void **state)
{
    (void)state;
    test_rng rng = {3};
    ru_buffer data = test_random_buffer(&rng, 200000);

    rsautl_source *source = NULL;
    ru_span lent;
    ru_region region;
    assert_ok(ru_owned_fd_source(test_file_with(ru_buffer_span(&data)), "file", &source, &err));
    assert_ok(ru_source_next(source, 10, &lent, &err));
    assert_int_equal(rsautl_source_length(source), data.length - 10);
    require(ru_source_region(source, &region));

    uint8_t bytes[30];
    struct iovec pieces[] = {{bytes, 7}, {bytes + 7, 0}, {bytes + 7, 23}};
    size_t length = 0;
    assert_ok(ru_region_read(&region, region.length - 20, pieces, 3, &length, &err));
    test_assert_same((ru_span){bytes, length}, ru_span_after(ru_buffer_span(&data), 199980));

    assert_ok(ru_source_skip(source, 150000, &err));
    assert_ok(ru_source_next(source, 50, &lent, &err));
    test_assert_same(lent, (ru_span){data.data + 150010, 50});
    rsautl_source_free(source);
    ru_buffer_free(&data);
}

static void a_failed_copy_cannot_be_finished(void **state)
{
    (void)state;
    char shell[] = "sh";
    char option[] = "-c";
    char script[] = "printf half; exit 3";
    char *const argv[] = {shell, option, script, NULL};
    rsautl_source *source = NULL;
    rsautl_sink *sink = NULL;
    ru_buffer got = {0};
    assert_ok(rsautl_command_source(argv, (const uint8_t[]){1, 2}, 2, &source, &err));
    assert_ok(ru_buffer_sink(&got, &sink, &err));
    assert_fails(rsautl_copy(source, sink, &err), RSAUTL_ERR_COMMAND, "exit status 3");
    test_assert_same(ru_buffer_span(&got), RU_SPAN_LITERAL("half"));
    assert_fails(rsautl_sink_finish(sink, &err), RSAUTL_ERR_COMMAND, "exit status 3");
    assert_fails(test_drain(source, &got), RSAUTL_ERR_COMMAND, "exit status 3");
    rsautl_sink_free(sink);
    rsautl_source_free(source);
    ru_buffer_free(&got);
}

static void an_endless_file_is_read_to_the_limit(void **state)
{
    (void)state;
    ru_buffer got = test_read_file("/dev/zero", 100000);
    assert_int_equal(got.length, 100001);
    ru_buffer_free(&got);
}

static void the_tightest_cgroup_quota_counts(void **state)
{
    (void)state;
#define CGROUP FIXTURES "/cgroup/"
    assert_int_equal(ru_cgroup_cpus(CGROUP "v2.txt", CGROUP "v2"), 3);
    assert_int_equal(ru_cgroup_cpus(CGROUP "v1.txt", CGROUP "v1"), 1);
    require(ru_cgroup_cpus(CGROUP "v1-elsewhere.txt", CGROUP "v1") == SIZE_MAX);
    require(ru_cgroup_cpus(CGROUP "unlimited.txt", CGROUP "v2") == SIZE_MAX);
    require(ru_cgroup_cpus(CGROUP "missing.txt", CGROUP "v2") == SIZE_MAX);
}

static void affinity_counts(void **state)
{
    (void)state;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    require(sched_setaffinity(0, sizeof one, &one) == 0);
    assert_int_equal(rsautl_cpu_count(), 1);
}

/* Gives the span in pieces of 1000 bytes, and then fails where its end should be. */
static rsautl_status read_then_fail(void *context, void *buffer, size_t capacity, size_t *length,
                                    rsautl_error *error)
{
    ru_span *rest = context;
    *length = ru_min(ru_min(capacity, 1000), rest->length);
    memcpy(buffer, rest->data, *length);
    *rest = ru_span_after(*rest, *length);
    return *length > 0 ? RSAUTL_OK : RSAUTL_FAIL(error, RSAUTL_ERR_SYSTEM, "the tape broke");
}

static void note_position(void *context, uint64_t position)
{
    require(position > *(uint64_t *)context);
    *(uint64_t *)context = position;
}

static void a_callback_source_gives_its_data_progress_and_error(void **state)
{
    (void)state;
    uint8_t bytes[2500];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)(i % 251);
    }
    ru_span rest = {bytes, sizeof bytes};
    uint64_t position = 0;
    ru_buffer got = {0};
    rsautl_source *source = NULL;
    assert_ok(rsautl_callback_source(read_then_fail, &rest, &source, &err));
    rsautl_source_observe(source, note_position, &position);
    assert_int_equal(test_drain(source, &got), RSAUTL_ERR_SYSTEM);
    assert_string_equal(err.message, "the tape broke");
    test_assert_same(ru_buffer_span(&got), (ru_span){bytes, sizeof bytes});
    assert_int_equal(position, sizeof bytes);
    rsautl_source_free(source);
    ru_buffer_free(&got);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mix_of_calls_gives_the_same_bytes),
        cmocka_unit_test(a_region_follows_the_reading),
        cmocka_unit_test(a_callback_source_gives_its_data_progress_and_error),
        cmocka_unit_test(a_failed_copy_cannot_be_finished),
        cmocka_unit_test(an_endless_file_is_read_to_the_limit),
        cmocka_unit_test(the_tightest_cgroup_quota_counts),
        cmocka_unit_test(affinity_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
