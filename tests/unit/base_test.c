#include "base/ct.h"
#include "base/cursor.h"
#include "base/random.h"
#include "base/ui.h"
#include "support/unit.h"

static void a_cursor_reads_what_a_buffer_wrote(void **state)
{
    (void)state;
    ru_buffer buffer = {0};
    test_rng rng = {1};
    for (size_t i = 0; i < 1000; i++) {
        ru_buffer_put_be(&buffer, test_random(&rng), 1 + i % 8);
    }
    assert_ok(ru_buffer_check(&buffer, &err));
    ru_cursor cursor = ru_cursor_over(ru_buffer_span(&buffer));
    rng.state = 1;
    for (size_t i = 0; i < 1000; i++) {
        const size_t width = 1 + i % 8;
        require(ru_cursor_be(&cursor, width) ==
                (test_random(&rng) & UINT64_MAX >> (64 - 8 * width)));
    }
    require(ru_cursor_done(&cursor));
    ru_buffer_free(&buffer);
}

static void an_overrun_gives_zeros_and_sticks(void **state)
{
    (void)state;
    ru_cursor cursor = ru_cursor_over(RU_SPAN_LITERAL("\x01\x02\x03"));
    assert_int_equal(ru_cursor_be16(&cursor), 0x0102);
    assert_int_equal(ru_cursor_be16(&cursor), 0);
    assert_int_equal(ru_cursor_u8(&cursor), 0);
    require(cursor.overrun && !ru_cursor_done(&cursor));
}

static void a_failed_append_is_remembered(void **state)
{
    (void)state;
    ru_buffer buffer = {0};
    assert_null(ru_buffer_extend(&buffer, SIZE_MAX));
    ru_buffer_put_be(&buffer, 1, 1);
    assert_fails(ru_buffer_check(&buffer, &err), RSAUTL_ERR_SYSTEM, "out of memory");
    ru_buffer_free(&buffer);
}

static void masks_agree_with_comparisons(void **state)
{
    (void)state;
    const size_t values[] = {0, 1, 2, 255, SIZE_MAX / 2, SIZE_MAX / 2 + 1, SIZE_MAX - 1, SIZE_MAX};
    for (size_t i = 0; i < RU_COUNT(values); i++) {
        for (size_t j = 0; j < RU_COUNT(values); j++) {
            const size_t a = values[i];
            const size_t b = values[j];
            require(ru_ct_equal(a, b) == (a == b ? SIZE_MAX : 0));
            require(ru_ct_less(a, b) == (a < b ? SIZE_MAX : 0));
            require(ru_ct_select(ru_ct_less(a, b), a, b) == ru_min(a, b));
        }
    }
}

static void generators_are_independent(void **state)
{
    (void)state;
    uint8_t drawn[2][32] = {{0}};
    for (size_t i = 0; i < 2; i++) {
        ru_rng *rng = NULL;
        assert_ok(ru_rng_new(&rng, &err));
        assert_ok(ru_rng_fill(rng, drawn[i], sizeof drawn[i], &err));
        ru_rng_free(rng);
    }
    assert_memory_not_equal(drawn[0], drawn[1], sizeof drawn[0]);
}

/* Offers "a", then "b", then nothing. */
static rsautl_status offer(void *context, const char *subject, unsigned attempt,
                           rsautl_passphrase *out, bool *given, rsautl_error *error)
{
    (void)context, (void)subject, (void)error;
    *out = (rsautl_passphrase){1, {(uint8_t)('a' + attempt)}};
    *given = attempt < 2;
    return RSAUTL_OK;
}

static rsautl_status opens_with(void *letter, ru_span passphrase, bool *opened, rsautl_error *error)
{
    (void)error;
    *opened = ru_span_equal(passphrase, (ru_span){letter, 1});
    return RSAUTL_OK;
}

static void each_passphrase_is_tried(void **state)
{
    (void)state;
    const rsautl_ui ui = {.passphrase = offer};
    char letter = 'b';
    assert_ok(ru_unlock(&ui, "key", opens_with, &letter, &err));
    letter = 'c';
    assert_fails(ru_unlock(&ui, "key", opens_with, &letter, &err), RSAUTL_ERR_KEY, "wrong");
    assert_string_equal(err.subject, "key");
    assert_fails(ru_unlock(NULL, "key", opens_with, &letter, &err), RSAUTL_ERR_KEY, "--pass");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cursor_reads_what_a_buffer_wrote),
        cmocka_unit_test(an_overrun_gives_zeros_and_sticks),
        cmocka_unit_test(a_failed_append_is_remembered),
        cmocka_unit_test(masks_agree_with_comparisons),
        cmocka_unit_test(generators_are_independent),
        cmocka_unit_test(each_passphrase_is_tried),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
