/*
 * OpenPGP messages of every length and framing, from every kind of source, whole and damaged.
 * Runs under ThreadSanitizer.
 */
#include <stdio.h>
#include <unistd.h>

#include "format/pgp/message/packet_sink.h"
#include "format/pgp/message/reader.h"
#include "stream/fd.h"
#include "support/forge.h"
#include "support/streams.h"

#define CHUNK (64 * RU_KIB)
#define BATCH RU_PGP_BATCH_SIZE

typedef enum feed_kind {
    FEED_WHOLE,
    FEED_FILE, /* which the workers read for themselves */
    FEED_STALLING,
    FEED_COUNT
} feed_kind;

static const rsautl_cipher cascade[] = {RSAUTL_CIPHER_AES128, RSAUTL_CIPHER_AES192,
                                        RSAUTL_CIPHER_AES256};
static rsautl_keys *key;
static rsautl_pool *pool;
static ru_buffer noise;
static ru_buffer sealed;
static ru_buffer opened;

static int set_up(void **state)
{
    (void)state;
    test_rng rng = {1};
    noise = test_random_buffer(&rng, 10 * BATCH);
    key = test_keys("pgp/cv25519.sec", RSAUTL_KEY_PRIVATE);
    assert_ok(rsautl_pool_new(3, &pool, &err));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    rsautl_pool_free(pool);
    rsautl_keys_free(key);
    ru_buffer_free(&noise);
    ru_buffer_free(&sealed);
    ru_buffer_free(&opened);
    return 0;
}

static rsautl_source *source_of(feed_kind feed, ru_span data)
{
    rsautl_source *source = NULL;
    if (feed == FEED_WHOLE) {
        assert_ok(rsautl_memory_source(data.data, data.length, &source, &err));
    } else if (feed == FEED_FILE) {
        assert_ok(ru_owned_fd_source(test_file_with(data), "file", &source, &err));
    } else {
        source = test_pieces(data, TEST_STALLS, 1 + data.length / 30, data.length);
    }
    return source;
}

static ru_span plain(size_t length)
{
    return (ru_span){noise.data, length};
}

static rsautl_encrypt_options writing(rsautl_mode mode, size_t layers)
{
    return (rsautl_encrypt_options){
        .recipients = key, .mode = mode, .ciphers = cascade, .cipher_count = layers, .pool = pool};
}

static void seal_source(const rsautl_encrypt_options *options, rsautl_source *source)
{
    ru_buffer_free(&sealed);
    sealed = test_encrypt_source(options, source);
}

static void seal(const rsautl_encrypt_options *options, feed_kind feed, size_t length)
{
    seal_source(options, source_of(feed, plain(length)));
}

static rsautl_status unseal(rsautl_pool *threads, feed_kind feed, size_t length)
{
    const rsautl_decrypt_options options = {.keys = key, .pool = threads};
    return test_decrypt_source(&options, source_of(feed, (ru_span){sealed.data, length}), &opened);
}

static void expect_plain(rsautl_pool *threads, feed_kind feed, size_t length)
{
    assert_ok(unseal(threads, feed, sealed.length));
    require(ru_span_equal(ru_buffer_span(&opened), plain(length)));
}

/* The framing takes a varying few bytes, so each edge is swept from well before it. */
static void lengths_around_every_edge_come_back(void **state)
{
    (void)state;
    static const size_t edges[] = {70, 512, 4 * RU_KIB + 32, CHUNK, BATCH};
    size_t round = 0;
    for (size_t i = 0; i < RU_COUNT(edges); i++) {
        for (size_t length = edges[i] - 70; length <= edges[i] + 20; length++, round++) {
            for (rsautl_mode mode = RSAUTL_MODE_OCB; mode <= RSAUTL_MODE_SEIPD2; mode++) {
                rsautl_encrypt_options options = writing(mode, 1);
                options.pool = round % 2 == 0 ? pool : NULL;
                seal(&options, round % FEED_COUNT, length);
                expect_plain(options.pool, round / 3 % FEED_COUNT, length);
            }
        }
    }
}

static void long_cascades_come_back_from_every_source(void **state)
{
    (void)state;
    for (feed_kind feed = 0; feed < FEED_COUNT; feed++) {
        for (rsautl_mode mode = RSAUTL_MODE_OCB; mode <= RSAUTL_MODE_SEIPD2; mode++) {
            const rsautl_encrypt_options options = writing(mode, 3);
            seal(&options, feed, noise.length - feed);
            expect_plain(pool, feed, noise.length - feed);
        }
    }
}

/* Returns how many layers end on a chunk of 17 to 40 bytes, where lengthened ones land. */
static size_t check_tails(void)
{
    const rsautl_decrypt_options options = {.keys = key, .signers = key};
    ru_pgp_reader reader = {0};
    rsautl_source *in = source_of(FEED_WHOLE, ru_buffer_span(&sealed));
    assert_ok(ru_pgp_reader_start(&reader, &options, in, &err));
    for (ru_span data = plain(1); data.length > 0;) {
        assert_ok(ru_pgp_body_next(&reader.literal, SIZE_MAX, &data, &err));
        assert_ok(ru_pgp_signatures_hash(&reader.signatures, data, &err));
    }
    assert_ok(ru_pgp_reader_finish(&reader, &err));
    size_t near = 0;
    for (size_t i = 1; i <= reader.suite_count; i++) {
        const uint64_t length = rsautl_source_position(reader.levels[i].packets);
        require(length < CHUNK || length % CHUNK == 0 || length % CHUNK > 16);
        near += length % CHUNK > 16 && length % CHUNK <= 40;
    }
    ru_pgp_reader_clear(&reader);
    rsautl_source_free(in);
    return near;
}

static void no_layer_ends_on_a_short_chunk(void **state)
{
    (void)state;
    for (unsigned compression = 0; compression <= 1; compression++) {
        rsautl_encrypt_options options = writing(RSAUTL_MODE_OCB, 3 - 2 * compression);
        options.signing_key = key;
        options.compression = compression;
        size_t near = 0;
        for (size_t length = CHUNK - (compression ? 320 : 720); length < CHUNK - 100; length += 3) {
            seal(&options, length / 3 % FEED_COUNT, length);
            near += check_tails();
        }
        assert_in_range(near, 5 * options.cipher_count, 1000);
    }
}

/* As behind a great many recipients, where the packet is too short to have parts. */
static void a_short_packet_avoids_a_short_chunk_too(void **state)
{
    (void)state;
    static const size_t lengths[] = {0, 190, 200, 543, 544, 545, 4000};
    ru_pgp_layer layer = {.suite = {ru_cipher_by_id(RSAUTL_CIPHER_AES256), &ru_pgp_ocb}};
    memcpy(layer.key, forged_session.bytes, sizeof layer.key);
    for (size_t i = 0; i < RU_COUNT(lengths); i++) {
        ru_buffer padding = {0};
        forge_set(&padding, plain(CHUNK - lengths[i] - 10));
        forge_packet(&padding, RU_PGP_TAG_PADDING);
        const ru_pgp_packet_shape shape = {.tag = RU_PGP_TAG_LITERAL,
                                           .start = RU_SPAN_LITERAL("b\0\0\0\0\0")};
        rsautl_sink *sinks[3];
        sealed.length = 0;
        assert_ok(ru_buffer_sink(&sealed, &sinks[0], &err));
        assert_ok(ru_pgp_ocb.sink(&layer, NULL, 0, sinks[0], &sinks[1], &err));
        assert_ok(ru_pgp_packet_sink(&shape, sinks[1], &sinks[2], &err));
        ru_sink_adopt(sinks[2], sinks[1]);
        ru_sink_adopt(sinks[2], sinks[0]);
        assert_ok(rsautl_sink_write(sinks[1], padding.data, padding.length, &err));
        assert_ok(rsautl_sink_write(sinks[2], noise.data, lengths[i], &err));
        assert_ok(rsautl_sink_finish(sinks[2], &err));
        rsautl_sink_free(sinks[2]);
        ru_buffer_free(&padding);

        assert_in_range(sealed.length - (19 + CHUNK + 3 * 16), 17, 40);
        forge_packet(&sealed, RU_PGP_TAG_OCB);
        forge_address(&sealed, key);
        expect_plain(NULL, FEED_WHOLE, lengths[i]);
    }
}

static void foreign_chunks_and_parts_are_read(void **state)
{
    (void)state;
    static const struct {
        int chunk_code; /* negative for CFB */
        unsigned low, high;
        size_t length;
    } cases[] = {
        {0, 0, 0, 831 * 64 + 8 - 16}, {0, 0, 12, 2 * BATCH},   {10, 13, 13, 3 * BATCH},
        {10, 4, 19, 10 * BATCH},      {13, 15, 17, 5 * BATCH}, {16, 14, 18, 10 * BATCH},
        {21, 16, 16, 3 * BATCH},      {-1, 0, 12, 2 * BATCH},  {-1, 4, 19, 6 * BATCH},
        {10, 16, 16, 9 * BATCH},      {10, 15, 16, 9 * BATCH}, {10, 16, 17, 9 * BATCH},
    };
    test_rng rng = {2};
    for (size_t i = 0; i < RU_COUNT(cases); i++) {
        const bool ocb = cases[i].chunk_code >= 0;
        forge_set(&sealed, plain(cases[i].length));
        forge_prepend(&sealed, RU_SPAN_LITERAL("b\0\0\0\0\0"));
        forge_parts(&sealed, RU_PGP_TAG_LITERAL, &rng, cases[i].low, cases[i].high);
        if (ocb) {
            forge_ocb(&sealed, (unsigned)cases[i].chunk_code);
        } else {
            forge_cfb(&sealed, true);
        }
        forge_parts(&sealed, ocb ? RU_PGP_TAG_OCB : RU_PGP_TAG_SEIPD, &rng, cases[i].low,
                    cases[i].high);
        forge_address(&sealed, key);
        for (feed_kind feed = 0; feed < FEED_COUNT; feed++) {
            expect_plain((i + feed) % 3 > 0 ? pool : NULL, feed, cases[i].length);
        }
    }
}

static void every_length_of_a_last_chunk_is_read(void **state)
{
    (void)state;
    for (size_t length = 0; length < 200; length++) {
        forge_literal(&sealed, 'b', plain(length));
        forge_layer(&sealed, RU_PGP_TAG_OCB, key);
        expect_plain(NULL, length % FEED_COUNT, length);
    }
}

static void damage_repeatedly(const rsautl_encrypt_options *options, size_t length, size_t rounds)
{
    test_rng rng = {length};
    seal(options, FEED_WHOLE, length);
    for (size_t round = 0; round < rounds; round++) {
        const bool cut = round % 4 == 0;
        const size_t near_end = test_random_below(&rng, ru_min(sealed.length, 100));
        const size_t place =
            round % 5 == 0 ? sealed.length - 1 - near_end : test_random_below(&rng, sealed.length);
        const uint8_t bit = (uint8_t)(cut ? 0 : 1U << test_random_below(&rng, 8));
        sealed.data[place] ^= bit;
        const rsautl_status status = unseal(pool, round % FEED_COUNT, cut ? place : sealed.length);
        sealed.data[place] ^= bit;
        if (status == RSAUTL_OK) {
            require(!cut || options->armor);
            require(ru_span_equal(ru_buffer_span(&opened), plain(length)));
        } else {
            require(status == RSAUTL_ERR_DATA || (status == RSAUTL_ERR_KEY && place < 200));
            require(options->mode == RSAUTL_MODE_CFB ||
                    ru_span_starts_with(plain(length), ru_buffer_span(&opened)));
        }
    }
}

static void a_flip_or_a_cut_never_gives_other_plaintext(void **state)
{
    (void)state;
    for (rsautl_mode mode = RSAUTL_MODE_OCB; mode <= RSAUTL_MODE_SEIPD2; mode++) {
        rsautl_encrypt_options options = writing(mode, 1);
        damage_repeatedly(&options, 40, 600);
        damage_repeatedly(&options, 2 * BATCH + 100, 60);
        options.cipher_count = 2;
        options.compression = 1;
        options.signing_key = key;
        damage_repeatedly(&options, 5000, 200);
        options.armor = true;
        damage_repeatedly(&options, 300, 200);
    }
}

static void the_chunks_before_a_fault_are_given(void **state)
{
    (void)state;
    const rsautl_encrypt_options options = writing(RSAUTL_MODE_OCB, 1);
    seal(&options, FEED_FILE, 3 * BATCH);
    const size_t place = 2 * BATCH + 2 * CHUNK + 5000;
    for (feed_kind feed = 0; feed < FEED_COUNT; feed++) {
        assert_fails(unseal(pool, feed, place), RSAUTL_ERR_DATA, "cut off");
        assert_in_range(opened.length, place - 5100, place);
        sealed.data[place] ^= 1;
        assert_fails(unseal(pool, feed, sealed.length), RSAUTL_ERR_DATA, "integrity check");
        assert_in_range(opened.length, place - 5100, place);
        sealed.data[place] ^= 1;
    }
}

/* A message that is being written into `sealed`. */
typedef struct writer {
    rsautl_encryptor *encryptor;
    rsautl_sink *sink;
} writer;

static writer start_writing(const rsautl_encrypt_options *options)
{
    writer made;
    rsautl_sink *out = NULL;
    sealed.length = 0;
    assert_ok(ru_buffer_sink(&sealed, &out, &err));
    assert_ok(rsautl_encryptor_new(options, &made.encryptor, &err));
    assert_ok(rsautl_encryptor_open(made.encryptor, out, RSAUTL_LENGTH_UNKNOWN, &made.sink, &err));
    ru_sink_adopt(made.sink, out);
    return made;
}

static void abandon(writer unfinished)
{
    rsautl_sink_free(unfinished.sink);
    rsautl_encryptor_free(unfinished.encryptor);
}

typedef struct resizing {
    int fd;
    size_t length;
} resizing;

static void resize_file(void *context, uint64_t position)
{
    (void)position;
    const resizing *change = context;
    require(ftruncate(change->fd, (off_t)change->length) == 0);
}

/* A file of `data`, which gets another length as soon as it is being read. */
static rsautl_source *restless_file(ru_span data, resizing *change)
{
    rsautl_source *source = NULL;
    change->fd = test_file_with(data);
    assert_ok(ru_owned_fd_source(change->fd, "file", &source, &err));
    rsautl_source_observe(source, resize_file, change);
    return source;
}

static void a_file_that_changes_gives_a_message_or_an_error(void **state)
{
    (void)state;
    for (rsautl_mode mode = RSAUTL_MODE_OCB; mode <= RSAUTL_MODE_SEIPD2; mode++) {
        const rsautl_encrypt_options options = writing(mode, 1);
        resizing change = {.length = 2 * BATCH};
        const writer message = start_writing(&options);
        rsautl_source *file = restless_file(plain(5 * BATCH), &change);
        assert_fails(rsautl_copy(file, message.sink, &err), RSAUTL_ERR_SYSTEM, "shrank");
        rsautl_source_free(file);
        assert_fails(rsautl_sink_finish(message.sink, &err), RSAUTL_ERR_SYSTEM, "shrank");
        abandon(message);
        assert_fails(unseal(pool, FEED_WHOLE, sealed.length), RSAUTL_ERR_DATA, "cut off");

        change.length = 7 * BATCH;
        seal_source(&options, restless_file(plain(5 * BATCH), &change));
        assert_ok(unseal(pool, FEED_FILE, sealed.length));
        assert_int_equal(opened.length, 7 * BATCH);
        require(ru_span_starts_with(ru_buffer_span(&opened), plain(5 * BATCH)));

        const rsautl_decrypt_options reading = {.keys = key, .pool = pool};
        change.length = 3 * BATCH;
        assert_fails(
            test_decrypt_source(&reading, restless_file(ru_buffer_span(&sealed), &change), &opened),
            RSAUTL_ERR_SYSTEM, "shrank");
    }
}

static size_t promise_too_much(const rsautl_source *source)
{
    return rsautl_source_position(source) == 0 ? 2 * CHUNK : 0;
}

/* Another reader of the same pipe can take the bytes that were counted on to end the packet. */
static void a_broken_promise_gives_a_message_or_an_error(void **state)
{
    (void)state;
    const rsautl_encrypt_options options = writing(RSAUTL_MODE_OCB, 1);
    size_t errors = 0;
    for (size_t length = CHUNK - 10; length < CHUNK + 40; length++) {
        rsautl_source *source = test_pieces(plain(length), TEST_READS, CHUNK, length);
        ru_source_ops ops = *source->ops;
        ops.queued = promise_too_much;
        source->ops = &ops;
        const writer message = start_writing(&options);
        if (rsautl_copy(source, message.sink, &err) == RSAUTL_OK &&
            rsautl_sink_finish(message.sink, &err) == RSAUTL_OK) {
            expect_plain(NULL, FEED_WHOLE, length);
        } else {
            require(strstr(err.message, "shrank") != NULL);
            errors++;
        }
        abandon(message);
        rsautl_source_free(source);
    }
    assert_in_range(errors, 5, 30);
}

/*
 * A part of each packet waits until it is full, so a pause holds back up to three chunks' worth.
 * The pipe stays open and empty, so a reader that waited for more would hang.
 */
static void a_pause_holds_no_whole_part_back(void **state)
{
    (void)state;
    const rsautl_encrypt_options options = writing(RSAUTL_MODE_OCB, 1);
    const rsautl_decrypt_options reading = {.keys = key, .pool = pool};
    const writer message = start_writing(&options);
    assert_ok(rsautl_sink_write(message.sink, noise.data, 2 * CHUNK + 100, &err));
    assert_ok(ru_sink_flush(message.sink, &err));
    assert_in_range(sealed.length, 2 * CHUNK + 50, 2 * CHUNK + 200);
    abandon(message);

    int ends[2];
    rsautl_source *in = NULL;
    rsautl_source *reader = NULL;
    require(pipe(ends) == 0);
    assert_ok(ru_owned_fd_source(ends[0], "pipe", &in, &err));
    require(write(ends[1], sealed.data, CHUNK + 1000) == CHUNK + 1000);
    assert_ok(rsautl_decrypt_open(&reading, in, &reader, &err));
    size_t total = 0;
    for (ru_span data; ru_source_wait(reader, 0); total += data.length) {
        assert_ok(ru_source_next(reader, SIZE_MAX, &data, &err));
    }
    assert_in_range(total, CHUNK - 16, CHUNK);

    rsautl_source_free(reader);
    rsautl_source_free(in);
    close(ends[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lengths_around_every_edge_come_back),
        cmocka_unit_test(long_cascades_come_back_from_every_source),
        cmocka_unit_test(no_layer_ends_on_a_short_chunk),
        cmocka_unit_test(a_short_packet_avoids_a_short_chunk_too),
        cmocka_unit_test(foreign_chunks_and_parts_are_read),
        cmocka_unit_test(every_length_of_a_last_chunk_is_read),
        cmocka_unit_test(a_flip_or_a_cut_never_gives_other_plaintext),
        cmocka_unit_test(the_chunks_before_a_fault_are_given),
        cmocka_unit_test(a_file_that_changes_gives_a_message_or_an_error),
        cmocka_unit_test(a_broken_promise_gives_a_message_or_an_error),
        cmocka_unit_test(a_pause_holds_no_whole_part_back),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
