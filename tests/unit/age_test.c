/* Seeded properties of the age format, through the library. Runs under ThreadSanitizer. */
#include "support/streams.h"

#include "base/base64.h"
#include "base/text.h"
#include "format/age/bech32.h"
#include "format/age/payload.h"
#include "rsautl/partial.h"

static rsautl_keys *keys;
static rsautl_pool *pool;

static ru_buffer encrypt(ru_span plain, bool armor)
{
    return test_encrypt(&(rsautl_encrypt_options){.recipients = keys, .armor = armor, .pool = pool},
                        plain);
}

static rsautl_status decrypt(ru_span sealed, ru_buffer *plain)
{
    return test_decrypt(&(rsautl_decrypt_options){.keys = keys, .pool = pool}, sealed, plain);
}

static void any_length_comes_back_however_it_is_delivered(void **state)
{
    (void)state;
    test_rng rng = {1};
    ru_buffer back = {0};
    for (size_t round = 0; round < 60; round++) {
        const size_t chunks = test_random_below(&rng, 10);
        ru_buffer plain =
            test_random_buffer(&rng, chunks * RU_AGE_CHUNK_SIZE + round % 3 - (chunks > 0));
        rsautl_pool *threads = round % 4 < 2 ? pool : NULL;
        const rsautl_encrypt_options options = {
            .recipients = keys, .armor = round % 2 == 1, .pool = threads};
        const test_delivery delivery = (test_delivery)test_random_below(&rng, 3);
        ru_buffer sealed = test_encrypt_source(
            &options, test_pieces(ru_buffer_span(&plain), delivery, 100000, round));
        assert_ok(test_decrypt_source(&(rsautl_decrypt_options){.keys = keys, .pool = threads},
                                      test_pieces(ru_buffer_span(&sealed), delivery, 9000, round),
                                      &back));
        test_assert_same(ru_buffer_span(&back), ru_buffer_span(&plain));
        ru_buffer_free(&plain);
        ru_buffer_free(&sealed);
    }
    ru_buffer_free(&back);
}

static void every_changed_bit_and_every_cut_is_refused(void **state)
{
    (void)state;
    ru_buffer back = {0};
    for (size_t armor = 0; armor < 2; armor++) {
        ru_buffer sealed = encrypt(RU_SPAN_LITERAL("backup"), armor);
        /* Armor may end without its line end, or with another blank. */
        for (size_t at = 0; at < sealed.length - armor; at++) {
            assert_int_not_equal(decrypt((ru_span){sealed.data, at}, &back), RSAUTL_OK);
            for (unsigned bit = 1; bit < 256; bit <<= 1) {
                sealed.data[at] ^= (uint8_t)bit;
                assert_int_not_equal(decrypt(ru_buffer_span(&sealed), &back), RSAUTL_OK);
                assert_int_equal(back.length, 0);
                sealed.data[at] ^= (uint8_t)bit;
            }
        }
        ru_buffer_free(&sealed);
    }
    ru_buffer_free(&back);
}

static void padding_is_found_after_a_tag_that_ends_with_zero(void **state)
{
    (void)state;
    const ru_span plain = RU_SPAN_LITERAL("backup");
    ru_buffer sealed = {0};
    ru_buffer back = {0};
    do {
        ru_buffer_free(&sealed);
        sealed = encrypt(plain, false);
    } while (sealed.data[sealed.length - 1] != 0);
    ru_buffer_put_be(&sealed, 0, 5);
    assert_fails(decrypt(ru_buffer_span(&sealed), &back), RSAUTL_ERR_DATA, "5 bytes of zeros");
    test_assert_same(ru_buffer_span(&back), plain);
    ru_buffer_free(&sealed);
    ru_buffer_free(&back);
}

static void a_range_is_exact_and_a_cut_file_never_seems_to_end(void **state)
{
    (void)state;
    test_rng rng = {2};
    ru_buffer plain = test_random_buffer(&rng, 5 * RU_AGE_CHUNK_SIZE);
    ru_buffer sealed = encrypt(ru_buffer_span(&plain), false);
    const rsautl_decrypt_options options = {.keys = keys, .pool = pool};
    for (size_t round = 0; round < 40; round++) {
        const bool is_cut = round % 2 == 1;
        const size_t kept = plain.length - (is_cut ? RU_AGE_CHUNK_SIZE : 0);
        const size_t start = test_random_below(&rng, plain.length);
        const size_t length = 1 + test_random_below(&rng, 3 * RU_AGE_CHUNK_SIZE);
        rsautl_source *in = NULL;
        rsautl_source *range = NULL;
        ru_buffer got = {0};
        assert_ok(rsautl_memory_source(
            sealed.data, sealed.length - (is_cut ? RU_AGE_SEALED_CHUNK_SIZE : 0), &in, &err));
        assert_ok(rsautl_decrypt_range(&options, in, start, length, &range, &err));
        const rsautl_status status = test_drain(range, &got);
        assert_int_equal(status, is_cut && start + length > kept ? RSAUTL_ERR_DATA : RSAUTL_OK);
        const size_t available = start < kept ? ru_min(length, kept - start) : 0;
        test_assert_same(ru_buffer_span(&got), (ru_span){plain.data + start, available});
        ru_buffer_free(&got);
        rsautl_source_free(range);
        rsautl_source_free(in);
    }
    ru_buffer_free(&plain);
    ru_buffer_free(&sealed);
}

static void bech32_notices_any_one_wrong_character(void **state)
{
    (void)state;
    /* The example identity of the age specification holds 32 bytes of 0x42. */
    char text[] = "AGE-SECRET-KEY-1GFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPQ4EGAEX";
    const ru_span span = ru_span_of(text);
    ru_buffer bytes = {0};
    ru_span prefix;
    assert_true(ru_bech32_decode(span, &prefix, &bytes));
    test_assert_same(ru_buffer_span(&bytes), RU_SPAN_LITERAL("BBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBB"));
    for (size_t at = 0; at < span.length; at++) {
        const char right = text[at];
        for (unsigned byte = 0; byte < 256; byte++) {
            text[at] = (char)byte;
            bytes.length = 0;
            assert_int_equal(ru_bech32_decode(span, &prefix, &bytes), text[at] == right);
        }
        text[at] = right;
    }
    ru_buffer_free(&bytes);
}

static void base64_has_one_spelling(void **state)
{
    (void)state;
    static const char characters[] = "AQgwBE/=- \t\r\n";
    test_rng rng = {3};
    size_t accepted = 0;
    for (size_t round = 0; round < 100000; round++) {
        uint8_t text[8];
        const ru_span span = {text, 1 + test_random_below(&rng, sizeof text)};
        const ru_base64_form form = (ru_base64_form)(round % 2);
        for (size_t i = 0; i < sizeof text; i++) {
            text[i] = (uint8_t)characters[test_random_below(&rng, sizeof characters - 1)];
        }
        ru_buffer bytes = {0};
        ru_buffer again = {0};
        if (ru_base64_decode(span, form, &bytes)) {
            accepted++;
            ru_base64_put(&again, ru_buffer_span(&bytes), form);
            test_assert_same(ru_buffer_span(&again), span);
        }
        ru_buffer_free(&bytes);
        ru_buffer_free(&again);
    }
    assert_true(accepted > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_length_comes_back_however_it_is_delivered),
        cmocka_unit_test(every_changed_bit_and_every_cut_is_refused),
        cmocka_unit_test(padding_is_found_after_a_tag_that_ends_with_zero),
        cmocka_unit_test(a_range_is_exact_and_a_cut_file_never_seems_to_end),
        cmocka_unit_test(bech32_notices_any_one_wrong_character),
        cmocka_unit_test(base64_has_one_spelling)};
    keys = test_keys("frozen/age.sec", RSAUTL_KEY_PRIVATE);
    assert_ok(rsautl_pool_new(2, &pool, &err));
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rsautl_pool_free(pool);
    rsautl_keys_free(keys);
    return failures;
}
