/* Choosing a back end, the known-answer test, and the checks that all back ends share. */
#include "support/unit.h"

#include "modexp/table.h"
#include "support/backends.h"

/* A back end of the AVX-512 shape in which one lane of one operation can be made to go wrong. */
typedef enum fault {
    NONE,
    FLIP_LOW_BIT,
    GIVE_ZERO
} fault;

static struct {
    const char *operation;
    size_t lane;
    fault fault;
} broken;

static uint64_t twist(const char *operation, size_t lane, uint64_t value)
{
    if (lane != broken.lane || broken.fault == NONE || strcmp(operation, broken.operation) != 0) {
        return value;
    }
    return broken.fault == GIVE_ZERO ? 0 : value ^ 1;
}

#define LANES 8
#define LIMB_BITS 52
#define BLOCK ((size_t)10)
#define TWIST twist
#include "support/plain_lanes.h"

static const ru_backend breakable = RU_VECTOR_BACKEND(RSAUTL_BACKEND_AVX512, LANES, 1);

static void every_backend_knows_the_answers(void **state)
{
    (void)state;
    for (const test_backend *e = test_backends(); e->name != NULL; e++) {
        bool right = false;
        assert_ok(ru_backend_self_test(e->backend, &right, &err));
        assert_true(right);
    }
}

static void any_wrong_lane_operation_fails_the_test(void **state)
{
    (void)state;
    static const char *const operations[] = {
        "vec_all",  "vec_add",   "vec_sub",      "vec_and",     "vec_or",
        "vec_left", "vec_right", "vec_right_by", "vec_add_low", "vec_add_high",
    };
    bool right = false;
    broken.fault = NONE;
    assert_ok(ru_backend_self_test(&breakable, &right, &err));
    assert_true(right);
    for (size_t i = 0; i < RU_COUNT(operations); i++) {
        for (fault f = FLIP_LOW_BIT; f <= GIVE_ZERO; f++) {
            broken.operation = operations[i];
            broken.lane = (broken.lane + 1) % LANES;
            broken.fault = f;
            assert_ok(ru_backend_self_test(&breakable, &right, &err));
            assert_false(right);
        }
    }
}

static bool never(void)
{
    return false;
}

static void auto_passes_over_what_cannot_run_or_is_wrong(void **state)
{
    (void)state;
    ru_backend_row choices[] = {
        {"avx512", &breakable, NULL, NULL, RSAUTL_BACKEND_AVX512, false},
        {"avx2", &test_backend_plain29, never, "another processor", RSAUTL_BACKEND_AVX2, false},
        {"openssl", &ru_backend_openssl, NULL, NULL, RSAUTL_BACKEND_OPENSSL, false},
    };
    const size_t count = RU_COUNT(choices);
    const ru_backend *backend = NULL;
    broken.operation = "vec_add_high";
    broken.fault = FLIP_LOW_BIT;
    assert_fails(ru_backend_choose(choices, count, RSAUTL_BACKEND_AVX512, &backend, &err),
                 RSAUTL_ERR_SYSTEM, "the avx512 back end failed its known-answer test");
    assert_fails(ru_backend_choose(choices, count, RSAUTL_BACKEND_AVX2, &backend, &err),
                 RSAUTL_ERR_SYSTEM, "the avx2 back end needs another processor");
    assert_ok(ru_backend_choose(choices, count, RSAUTL_BACKEND_AUTO, &backend, &err));
    assert_ptr_equal(backend, &ru_backend_openssl);

    broken.fault = NONE;
    assert_ok(ru_backend_choose(choices, count, RSAUTL_BACKEND_AUTO, &backend, &err));
    assert_ptr_equal(backend, &breakable);
}

/* test_backends() has the fastest last. */
static void this_processor_gets_all_its_backends(void **state)
{
    (void)state;
    const ru_backend *fastest = NULL, *backend = NULL;
    for (const test_backend *e = test_backends(); e->name != NULL; e++) {
        if (!e->plain) {
            fastest = e->backend;
            assert_ok(ru_backend_get(fastest->id, &backend, &err));
            assert_ptr_equal(backend, fastest);
            assert_string_equal(rsautl_backend_name(backend->id), e->name);
        }
    }
    assert_ok(ru_backend_get(RSAUTL_BACKEND_AUTO, &backend, &err));
    assert_ptr_equal(backend, fastest);
    assert_null(rsautl_backend_name(RSAUTL_BACKEND_CUDA + 1));
    assert_fails(rsautl_backend_check(RSAUTL_BACKEND_CUDA + 1, &err), RSAUTL_ERR_USAGE,
                 "no back end");
}

static void misuse_and_cancelling(void **state)
{
    (void)state;
    const ru_numbers n = ru_shared((const uint8_t *)"\x01\x01", 2);
    for (const test_backend *e = test_backends(); e->name != NULL; e++) {
        const size_t lanes = e->backend->lanes;
        ru_mod *mod = NULL;
        uint8_t out[2];
        bool passed = false;
        assert_fails(ru_mod_new(e->backend, 0, &mod, &err), RSAUTL_ERR_USAGE, "not 0");
        assert_fails(ru_mod_new(e->backend, 2049, &mod, &err), RSAUTL_ERR_USAGE, "not 2049");
        assert_ok(ru_mod_new(e->backend, 2, &mod, &err));
        assert_fails(ru_mod_set(mod, 0, n, &err), RSAUTL_ERR_USAGE, "a batch has");
        assert_fails(ru_mod_set(mod, lanes + 1, n, &err), RSAUTL_ERR_USAGE, "a batch has");
        assert_fails(ru_mod_set(mod, 1, ru_shared(n.data, 1), &err), RSAUTL_ERR_USAGE, "not 2");
        assert_ok(ru_mod_set(mod, 1, n, &err));
        assert_fails(ru_mod_pow_public(mod, 1, out, n, 0, &err), RSAUTL_ERR_USAGE, "cannot be 0");

        atomic_bool cancel = true;
        ru_mod_watch(mod, &cancel);
        assert_fails(ru_mod_pow(mod, 1, out, n, n, &err), RSAUTL_ERR_TIMEOUT, "cancelled");
        assert_fails(ru_mod_fermat2(mod, 1, &passed, &err), RSAUTL_ERR_TIMEOUT, "cancelled");
        assert_fails(ru_mod_miller_rabin(mod, 1, n, &passed, &err), RSAUTL_ERR_TIMEOUT,
                     "cancelled");
        atomic_store(&cancel, false);
        assert_ok(ru_mod_fermat2(mod, 1, &passed, &err));
        assert_true(passed);
        ru_mod_free(mod);
    }
}

static atomic_bool stop;
static size_t squarings;

static void stopping_square(const ru_montgomery *m, void *out, const void *a)
{
    kernel.square(m, out, a);
    atomic_store(&stop, ++squarings >= 20);
}

static void cancelling_cuts_an_exponentiation_short(void **state)
{
    (void)state;
    ru_kernel stopping = kernel;
    ru_backend backend = breakable;
    stopping.square = stopping_square;
    backend.kernel = &stopping;
    broken.fault = NONE;
    uint8_t bytes[32], out[sizeof bytes];
    memset(bytes, 0xff, sizeof bytes);
    const ru_numbers n = ru_shared(bytes, sizeof bytes);
    ru_mod *mod = NULL;
    assert_ok(ru_mod_new(&backend, sizeof bytes, &mod, &err));
    assert_ok(ru_mod_set(mod, 1, n, &err));
    ru_mod_watch(mod, &stop);
    for (int fermat = 0; fermat < 2; fermat++) {
        bool passed = false;
        squarings = 0;
        atomic_store(&stop, false);
        assert_fails(fermat ? ru_mod_fermat2(mod, 1, &passed, &err)
                            : ru_mod_pow(mod, 1, out, n, n, &err),
                     RSAUTL_ERR_TIMEOUT, "cancelled");
        assert_in_range(squarings, 20, 25);
    }
    ru_mod_free(mod);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_backend_knows_the_answers),
        cmocka_unit_test(any_wrong_lane_operation_fails_the_test),
        cmocka_unit_test(auto_passes_over_what_cannot_run_or_is_wrong),
        cmocka_unit_test(this_processor_gets_all_its_backends),
        cmocka_unit_test(misuse_and_cancelling),
        cmocka_unit_test(cancelling_cuts_an_exponentiation_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
