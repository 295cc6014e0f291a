/* Round trips and damage in both wholesale formats. Runs under ThreadSanitizer. */
#include "format/wholesale/wholesale.h"
#include "key/set.h"
#include "support/streams.h"

enum {
    BLOCK = 128,
    PAYLOAD1 = BLOCK - 42,
    PAYLOAD2 = BLOCK - 66,
    PREAMBLE = 16
};

static const rsautl_format formats[] = {RSAUTL_FORMAT_RSA, RSAUTL_FORMAT_RSA1};
static rsautl_keys *keys;
static rsautl_pool *pool;
static ru_buffer data;
static ru_buffer plain;

static int set_up(void **state)
{
    (void)state;
    keys = test_keys("wholesale/test1024.der", RSAUTL_KEY_PRIVATE);
    assert_ok(rsautl_pool_new(3, &pool, &err));
    data = test_random_buffer(&(test_rng){4}, 400000);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    rsautl_keys_free(keys);
    rsautl_pool_free(pool);
    ru_buffer_free(&data);
    ru_buffer_free(&plain);
    return 0;
}

static ru_span prefix(size_t length)
{
    require(length <= data.length);
    return (ru_span){data.data, length};
}

static ru_buffer seal(rsautl_format format, size_t length)
{
    return test_encrypt(&(rsautl_encrypt_options){.recipients = keys, .format = format},
                        prefix(length));
}

static rsautl_status open_on_pool(const ru_buffer *sealed)
{
    return test_decrypt(&(rsautl_decrypt_options){.keys = keys, .pool = pool},
                        ru_buffer_span(sealed), &plain);
}

static size_t file_size(rsautl_format format, size_t length)
{
    return format == RSAUTL_FORMAT_RSA1
               ? BLOCK * (ru_div_up(16 + length, PAYLOAD1) + 1)
               : PREAMBLE + BLOCK * (1 + ru_max(1, ru_div_up(length, PAYLOAD2)));
}

/* The seed picks threads or none, and memory or an awkward source, for each direction. */
static void round_trip(rsautl_format format, size_t length, uint64_t seed)
{
    test_rng rng = {seed};
    const rsautl_encrypt_options writing = {
        .recipients = keys, .format = format, .pool = test_random(&rng) % 2 ? pool : NULL};
    const rsautl_decrypt_options reading = {.keys = keys,
                                            .pool = test_random(&rng) % 2 ? pool : NULL};
    ru_buffer sealed =
        test_random(&rng) % 3 == 0
            ? test_encrypt(&writing, prefix(length))
            : test_encrypt_source(&writing, test_pieces(prefix(length), TEST_STALLS, 900, seed));
    assert_int_equal(sealed.length, file_size(format, length));
    const test_delivery delivery = test_random(&rng) % 2 ? TEST_STALLS : TEST_LENDS;
    assert_ok(test_decrypt_source(
        &reading, test_pieces(ru_buffer_span(&sealed), delivery, 3000, seed), &plain));
    test_assert_same(ru_buffer_span(&plain), prefix(length));
    ru_buffer_free(&sealed);
}

static void every_short_length_round_trips(void **state)
{
    (void)state;
    for (size_t length = 0; length <= 2 * PAYLOAD1 + 1; length++) {
        round_trip(RSAUTL_FORMAT_RSA, length, length);
        round_trip(RSAUTL_FORMAT_RSA1, length, length);
    }
}

static void lengths_around_batches_round_trip(void **state)
{
    (void)state;
    for (ru_rsa_direction direction = RU_RSA_ENCRYPT; direction <= RU_RSA_DECRYPT; direction++) {
        ru_rsa *rsa = NULL;
        assert_ok(ru_rsa_new(ru_keys_bare(keys), RU_RSA_SHA1, direction, RSAUTL_BACKEND_AUTO, &rsa,
                             &err));
        const size_t batch = ru_rsa_batch_size(rsa);
        ru_rsa_free(rsa);
        for (size_t step = 0; step < 3; step++) {
            round_trip(RSAUTL_FORMAT_RSA, batch * PAYLOAD2 - 1 + step, step);
            round_trip(RSAUTL_FORMAT_RSA1, batch * PAYLOAD1 - 16 - 1 + step, step);
        }
        if (direction == RU_RSA_DECRYPT) {
            /* The trailer ends a batch; and more batches than the pipeline has slots. */
            round_trip(RSAUTL_FORMAT_RSA1, (batch - 1) * PAYLOAD1 - 16, 1);
            round_trip(RSAUTL_FORMAT_RSA, 10 * batch * PAYLOAD2, 5);
        }
    }
}

static void compressed_data_round_trips(void **state)
{
    (void)state;
    ru_buffer text = {0};
    for (size_t i = 0; i < 3000; i++) {
        ru_buffer_put_span(&text, prefix(1 + i % 200));
    }
    const rsautl_encrypt_options writing = {.recipients = keys, .compression = 6, .pool = pool};
    const size_t lengths[] = {0, 1, text.length};
    for (size_t i = 0; i < RU_COUNT(lengths); i++) {
        ru_buffer sealed = test_encrypt(&writing, (ru_span){text.data, lengths[i]});
        require(sealed.length < text.length / 10);
        assert_ok(open_on_pool(&sealed));
        test_assert_same(ru_buffer_span(&plain), (ru_span){text.data, lengths[i]});
        sealed.length -= BLOCK;
        assert_fails(open_on_pool(&sealed), RSAUTL_ERR_DATA, "cut off");
        ru_buffer_free(&sealed);
    }
    ru_buffer_free(&text);
}

static void a_flipped_bit_releases_just_the_blocks_before_it(void **state)
{
    (void)state;
    ru_buffer sealed = seal(RSAUTL_FORMAT_RSA, 6 * PAYLOAD2);
    test_rng rng = {5};
    for (size_t at = 0; at < sealed.length;
         at += at < PREAMBLE ? 1 : 1 + test_random_below(&rng, 12)) {
        const uint8_t bit = (uint8_t)(1U << test_random_below(&rng, 8));
        sealed.data[at] ^= bit;
        if (at < PREAMBLE) {
            require(open_on_pool(&sealed) != RSAUTL_OK && plain.length == 0);
        } else {
            const size_t block = (at - PREAMBLE) / BLOCK;
            assert_fails(open_on_pool(&sealed), RSAUTL_ERR_DATA, "does not verify");
            test_assert_same(ru_buffer_span(&plain), prefix((ru_max(block, 1) - 1) * PAYLOAD2));
        }
        sealed.data[at] ^= bit;
    }
    ru_buffer_free(&sealed);
}

static void every_cut_is_an_error(void **state)
{
    (void)state;
    for (size_t i = 0; i < RU_COUNT(formats); i++) {
        ru_buffer sealed = seal(formats[i], 200);
        const size_t known_from = formats[i] == RSAUTL_FORMAT_RSA1 ? BLOCK : 0;
        while (sealed.length > 0) {
            sealed.length -= sealed.length % 8 == 0 ? 1 : 7;
            if (sealed.length >= known_from) {
                assert_fails(open_on_pool(&sealed), RSAUTL_ERR_DATA, "cut off");
            } else {
                require(open_on_pool(&sealed) != RSAUTL_OK);
            }
            test_assert_same(ru_buffer_span(&plain), prefix(plain.length));
        }
        ru_buffer_free(&sealed);
    }
}

static void trailing_data_is_an_error(void **state)
{
    (void)state;
    const size_t extras[] = {1, BLOCK - 1, BLOCK, 500 * BLOCK};
    for (size_t i = 0; i < RU_COUNT(formats) * RU_COUNT(extras); i++) {
        ru_buffer sealed = seal(formats[i % 2], 300);
        ru_buffer_put_span(&sealed, prefix(extras[i / 2]));
        assert_fails(open_on_pool(&sealed), RSAUTL_ERR_DATA, "after the end");
        ru_buffer_free(&sealed);
    }
}

static void a_block_belongs_to_one_place_in_one_file(void **state)
{
    (void)state;
    for (size_t i = 0; i < RU_COUNT(formats) * 2; i++) {
        const rsautl_format format = formats[i % 2];
        ru_buffer sealed = seal(format, 500);
        ru_buffer twin = seal(format, 500);
        const size_t third = (format == RSAUTL_FORMAT_RSA ? PREAMBLE : 0) + 2 * BLOCK;
        memcpy(sealed.data + third, i < 2 ? twin.data + third : sealed.data + third + BLOCK, BLOCK);
        assert_fails(open_on_pool(&sealed), RSAUTL_ERR_DATA, "damaged or forged");
        if (format == RSAUTL_FORMAT_RSA) {
            test_assert_same(ru_buffer_span(&plain), prefix(PAYLOAD2));
        }
        ru_buffer_free(&sealed);
        ru_buffer_free(&twin);
    }
}

static void version1_holds_the_data_to_its_length(void **state)
{
    (void)state;
    rsautl_encryptor *encryptor = NULL;
    rsautl_sink *out = NULL;
    const rsautl_encrypt_options options = {.recipients = keys, .format = RSAUTL_FORMAT_RSA1};
    assert_ok(rsautl_encryptor_new(&options, &encryptor, &err));
    assert_ok(rsautl_callback_sink(NULL, NULL, &out, &err));
    for (size_t length = 999; length <= 1001; length += 2) {
        rsautl_sink *sink = NULL;
        assert_ok(rsautl_encryptor_open(encryptor, out, 1000, &sink, &err));
        require((rsautl_sink_write(sink, data.data, length, &err) == RSAUTL_OK) == (length < 1000));
        assert_fails(rsautl_sink_finish(sink, &err), RSAUTL_ERR_SYSTEM, "changed its size");
        rsautl_sink_free(sink);
    }
    rsautl_sink_free(out);
    rsautl_encryptor_free(encryptor);
}

static void a_flush_writes_all_but_the_newest_block(void **state)
{
    (void)state;
    ru_buffer sealed = {0};
    rsautl_encryptor *encryptor = NULL;
    rsautl_sink *out = NULL;
    rsautl_sink *sink = NULL;
    const rsautl_encrypt_options options = {.recipients = keys, .pool = pool};
    assert_ok(rsautl_encryptor_new(&options, &encryptor, &err));
    assert_ok(ru_buffer_sink(&sealed, &out, &err));
    assert_ok(rsautl_encryptor_open(encryptor, out, RSAUTL_LENGTH_UNKNOWN, &sink, &err));
    for (size_t length = 1; length <= 5 * PAYLOAD2; length++) {
        assert_ok(rsautl_sink_write(sink, data.data + length - 1, 1, &err));
        assert_ok(ru_sink_flush(sink, &err));
        assert_int_equal(sealed.length, file_size(RSAUTL_FORMAT_RSA, length) - BLOCK);
    }
    assert_ok(rsautl_sink_finish(sink, &err));
    assert_ok(open_on_pool(&sealed));
    test_assert_same(ru_buffer_span(&plain), prefix(5 * PAYLOAD2));
    rsautl_sink_free(sink);
    rsautl_sink_free(out);
    rsautl_encryptor_free(encryptor);
    ru_buffer_free(&sealed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_short_length_round_trips),
        cmocka_unit_test(lengths_around_batches_round_trip),
        cmocka_unit_test(compressed_data_round_trips),
        cmocka_unit_test(a_flipped_bit_releases_just_the_blocks_before_it),
        cmocka_unit_test(every_cut_is_an_error),
        cmocka_unit_test(trailing_data_is_an_error),
        cmocka_unit_test(a_block_belongs_to_one_place_in_one_file),
        cmocka_unit_test(version1_holds_the_data_to_its_length),
        cmocka_unit_test(a_flush_writes_all_but_the_newest_block),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
