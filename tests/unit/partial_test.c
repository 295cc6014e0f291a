/*
 * Ranges and salvage over seeded sizes and damage: a range is never wrong, salvage never gives a
 * wrong byte other than zero, and one bad sector costs at most 192 KiB. Runs under ThreadSanitizer.
 */
#include "base/memory.h"
#include "rsautl/partial.h"
#include "support/forge.h"
#include "support/streams.h"

#define PART (64 * RU_KIB)
#define FRAME (4 * RU_MIB)
#define SECTOR (4 * RU_KIB)

typedef enum damage_kind {
    DAMAGE_NONE,
    DAMAGE_BIT,
    DAMAGE_ZEROED_SECTOR,
    DAMAGE_RANDOM_SECTOR,
    DAMAGE_SCATTERED,
    DAMAGE_CUT,
    DAMAGE_PADDED,
    DAMAGE_PADDED_AND_SECTOR,
    DAMAGE_COUNT
} damage_kind;

static rsautl_pool *pool;
static rsautl_keys *key;
static test_rng rng = {14};
static ru_buffer noise;

static int set_up(void **state)
{
    (void)state;
    noise = test_random_buffer(&rng, 24 * PART);
    /* Half of the bytes are the length of a full part, to mislead a reader that guesses. */
    for (size_t i = 0; i < noise.length; i++) {
        noise.data[i] = noise.data[i] < 128 ? 0xF0 : noise.data[i];
    }
    key = test_keys("pgp/cv25519.sec", RSAUTL_KEY_PRIVATE);
    assert_ok(rsautl_pool_new(2, &pool, &err));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    rsautl_pool_free(pool);
    rsautl_keys_free(key);
    ru_buffer_free(&noise);
    return 0;
}

/* Leaves the first `header` bytes alone, and favours the end, where the layout is irregular. */
static void damage(ru_buffer *file, size_t header, damage_kind kind)
{
    for (size_t i = 0; i < (kind == DAMAGE_SCATTERED ? 5U : 1U) && file->length > header; i++) {
        const size_t reach = test_random_below(&rng, 2) == 0 ? file->length : 3 * PART;
        const size_t at =
            file->length - 1 - test_random_below(&rng, ru_min(reach, file->length - header));
        const size_t length = ru_min(SECTOR, file->length - at);
        if (kind == DAMAGE_BIT) {
            file->data[at] ^= (uint8_t)(1U << test_random_below(&rng, 8));
        } else if (kind == DAMAGE_ZEROED_SECTOR || kind == DAMAGE_PADDED_AND_SECTOR) {
            memset(file->data + at, 0, length);
        } else if (kind == DAMAGE_RANDOM_SECTOR || kind == DAMAGE_SCATTERED) {
            test_random_fill(&rng, file->data + at, length);
        } else if (kind == DAMAGE_CUT) {
            file->length = at;
        }
    }
    if (kind >= DAMAGE_PADDED) {
        const size_t length = 1 + test_random_below(&rng, ru_min(file->length, 5 * PART));
        memset(ru_buffer_extend(file, length), 0, length);
    }
}

/* Whether the files are compressed with zstd. */
static bool zstd;

static void check_ranges(const rsautl_decrypt_options *options, rsautl_source *in, ru_span plain,
                         bool whole)
{
    static uint8_t got[3 * PART];
    rsautl_seekable *seekable = NULL;
    if (rsautl_seekable_open(options, in, &seekable, &err) != RSAUTL_OK) {
        require(!whole && err.status == RSAUTL_ERR_DATA);
        return;
    }
    for (size_t i = 0; i < 8; i++) {
        const size_t back = test_random_below(&rng, i % 2 == 0 ? plain.length + 10 : 300);
        const size_t offset = plain.length + 10 - ru_min(back, plain.length + 10);
        const size_t wanted = 1 + test_random_below(&rng, i % 4 < 2 ? 100 : sizeof got);
        const ru_span rest = ru_span_after(plain, ru_min(offset, plain.length));
        size_t length = 0;
        const rsautl_status status =
            rsautl_seekable_read(seekable, offset, got, wanted, &length, &err);
        require(ru_span_starts_with(rest, (ru_span){got, length}));
        require(status == RSAUTL_OK ? length == ru_min(wanted, rest.length)
                                    : status == RSAUTL_ERR_DATA && !whole);
    }
    rsautl_seekable_free(seekable);
}

static void note_loss(void *context, const rsautl_loss *loss)
{
    ru_buffer_put(context, loss, sizeof *loss);
}

/* After a guessed loss the output may go on with any later frame, so take those between out. */
static void drop_hidden_frames(ru_buffer *expected, ru_span got, size_t at)
{
    require(expected->data != NULL && got.data != NULL && got.length >= at + 1000);
    while (expected->length - at > FRAME && memcmp(expected->data + at, got.data + at, 1000) != 0) {
        expected->length -= FRAME;
        memmove(expected->data + at, expected->data + at + FRAME, expected->length - at);
    }
}

/* Returns how much is lost. The output must be the plaintext, but for just the reported losses. */
static size_t check_salvage(const rsautl_decrypt_options *options, rsautl_source *in, ru_span plain)
{
    ru_buffer losses = {0};
    ru_buffer got = {0};
    ru_buffer expected = {0};
    rsautl_source *source = NULL;
    size_t lost = 0;
    if (rsautl_decrypt_salvage(options, in, note_loss, &losses, &source, &err) != RSAUTL_OK ||
        test_drain(source, &got) != RSAUTL_OK) {
        require(err.status == RSAUTL_ERR_DATA && got.length == 0);
        lost = plain.length;
    } else {
        ru_buffer_put_span(&expected, plain);
    }
    const rsautl_loss *loss = (const void *)losses.data;
    for (size_t i = 0; i < losses.length / sizeof *loss; i++) {
        require(loss[i].offset <= expected.length && (zstd || !loss[i].guessed));
        if (loss[i].guessed) {
            drop_hidden_frames(&expected, ru_buffer_span(&got), loss[i].offset + loss[i].length);
        }
        const size_t length = ru_clamp(expected.length - loss[i].offset, loss[i].length);
        ru_wipe(length > 0 ? expected.data + loss[i].offset : NULL, length);
        expected.length -= loss[i].length == RSAUTL_LENGTH_UNKNOWN ? length : 0;
        lost += length;
    }
    test_assert_same(ru_buffer_span(&got), ru_buffer_span(&expected));
    rsautl_source_free(source);
    ru_buffer_free(&losses);
    ru_buffer_free(&got);
    ru_buffer_free(&expected);
    return lost;
}

/* Damages the file, tries both ways of reading it, frees it, and returns what salvage lost. */
static size_t try_file(ru_buffer file, size_t header, ru_span plain, rsautl_keys *keys,
                       size_t round)
{
    const damage_kind kind = round % DAMAGE_COUNT;
    const rsautl_decrypt_options options = {
        .keys = keys, .zstd = zstd, .pool = round % 3 == 0 ? NULL : pool};
    rsautl_source *in = NULL;
    damage(&file, header, kind);
    assert_ok(rsautl_memory_source(file.data, file.length, &in, &err));
    const bool whole = kind == DAMAGE_NONE || kind == DAMAGE_PADDED;
    check_ranges(&options, in, plain, whole);
    const size_t lost = check_salvage(&options, in, plain);
    require(lost == 0 || !whole);
    if (kind == DAMAGE_CUT && keys == key && header < 200 && !zstd) {
        require(plain.length - lost + 2 * PART >= file.length);
    }
    rsautl_source_free(in);
    ru_buffer_free(&file);
    return kind == DAMAGE_SCATTERED || kind == DAMAGE_CUT ? 0 : lost;
}

/* Many of the lengths end near a chunk's end, where tiny parts lengthen the packet. */
static void our_messages_lose_little(void **state)
{
    (void)state;
    for (size_t round = 0; round < 640; round++) {
        const size_t parts = test_random_below(&rng, round % 5 == 0 ? 23 : 6);
        const size_t short_by = test_random_below(&rng, round % 7 < 4 ? 200 : PART + 1);
        const ru_span plain = {noise.data, (parts + 1) * PART + 40 - ru_min(short_by, PART)};
        const rsautl_encrypt_options options = {.recipients = key,
                                                .signing_key = round % 11 < 3 ? key : NULL,
                                                .mode = round % 5 < 2 ? RSAUTL_MODE_SEIPD2
                                                                      : RSAUTL_MODE_OCB};
        ru_buffer file = test_encrypt_source(
            &options, test_pieces(plain, TEST_STALLS, 1 + plain.length / 3, round));
        assert_in_range(try_file(file, 190, plain, key, round), 0, 192 * RU_KIB);
    }
}

/* The one part of this packet reaches 20 bytes past the place where a second length could be. */
static void ciphertext_is_not_taken_for_the_last_length(void **state)
{
    (void)state;
    const rsautl_encrypt_options options = {.recipients = key, .mode = RSAUTL_MODE_OCB};
    ru_span plain = {noise.data, PART - 1000};
    for (bool found = false; !found;) {
        ru_buffer file = test_encrypt(&options, plain);
        const size_t place = 2U + file.data[1] + 2 + PART; /* after the session key packet */
        found = file.length == place + 20 && file.data[place] == 19;
        if (found) {
            assert_int_equal(try_file(file, 190, plain, key, DAMAGE_NONE), 0);
        } else {
            plain.length += place + 20 - file.length;
            ru_buffer_free(&file);
        }
    }
}

static void age_files_lose_only_the_bad_chunks(void **state)
{
    (void)state;
    rsautl_keys *identity = test_keys("frozen/age.sec", RSAUTL_KEY_PRIVATE);
    for (size_t round = 0; round < 120; round++) {
        /* Padding hides where a short last chunk ends, so those rounds only damage a sector. */
        const size_t kind = round % DAMAGE_COUNT < DAMAGE_PADDED ? round : DAMAGE_ZEROED_SECTOR;
        const ru_span plain = {noise.data,
                               (1 + test_random_below(&rng, 12)) * PART + round % 3 - 1};
        const ru_buffer file =
            test_encrypt(&(rsautl_encrypt_options){.recipients = identity}, plain);
        assert_in_range(try_file(file, 200, plain, identity, kind), 0, 2 * PART);
    }
    rsautl_keys_free(identity);
}

static void foreign_messages_are_walked(void **state)
{
    (void)state;
    for (size_t round = 0; round < 160; round++) {
        const ru_span plain = {noise.data, 600 + test_random_below(&rng, 6 * PART)};
        const unsigned low = (unsigned)test_random_below(&rng, 17);
        const unsigned high = round % 3 == 0 ? (unsigned)ru_max(low, 9) : 17;
        ru_buffer file = {0};
        forge_set(&file, plain);
        forge_prepend(&file, RU_SPAN_LITERAL("b\4name\0\0\0\0"));
        forge_parts(&file, RU_PGP_TAG_LITERAL, &rng, low, high);
        forge_prepend(&file, RU_SPAN_LITERAL("\xCA\3PGP"));
        forge_ocb(&file, 4 + (unsigned)test_random_below(&rng, 8));
        forge_parts(&file, RU_PGP_TAG_OCB, &rng, low, high);
        forge_address(&file, key);
        try_file(file, 200, plain, key, round);
    }
}

static void wholesale_files_lose_only_the_bad_blocks(void **state)
{
    (void)state;
    rsautl_keys *rsa = test_keys("wholesale/test1024.der", RSAUTL_KEY_PRIVATE);
    for (size_t round = 0; round < 48; round++) {
        const ru_span plain = {noise.data, 62 * test_random_below(&rng, 150) + round % 3};
        const rsautl_encrypt_options options = {.recipients = rsa,
                                                .signing_key = round % 5 == 0 ? key : NULL};
        assert_in_range(try_file(test_encrypt(&options, plain), 16 + 2 * 128, plain, rsa, round), 0,
                        (SECTOR / 128 + 1) * 62);
    }
    rsautl_keys_free(rsa);
}

static void zstd_loses_only_frames(void **state)
{
    (void)state;
    ru_buffer text = {0};
    for (size_t i = 0; i < 1100; i++) {
        ru_buffer_put(&text, noise.data + i * 1000, 1000);
        memset(ru_buffer_extend(&text, 11000), (int)i, 11000);
    }
    ru_buffer file = test_encrypt(
        &(rsautl_encrypt_options){.recipients = key, .mode = RSAUTL_MODE_OCB, .zstd = 1},
        ru_buffer_span(&text));
    zstd = true;
    for (size_t round = 0; round < 24; round++) {
        ru_buffer copy = {0};
        ru_buffer_put_span(&copy, ru_buffer_span(&file));
        assert_in_range(try_file(copy, 150, ru_buffer_span(&text), key, round), 0, 2 * FRAME);
    }
    zstd = false;
    ru_buffer_free(&file);
    ru_buffer_free(&text);
}

/* A sender can write any zstd data, with any seek table. */
static void malformed_zstd_is_an_error(void **state)
{
    (void)state;
    const rsautl_decrypt_options options = {.keys = key};
    rsautl_encrypt_options writing = {.recipients = key, .mode = RSAUTL_MODE_OCB, .zstd = 1};
    const ru_span plain = {noise.data, 40};
    ru_buffer file = test_encrypt(&writing, plain);
    ru_buffer frames = {0};
    assert_ok(test_decrypt(&options, ru_buffer_span(&file), &frames));
    writing.zstd = 0;
    for (size_t bit = 0; bit < 8 * frames.length; bit += 3) {
        uint8_t got[100];
        size_t length = 0;
        rsautl_source *in = NULL;
        rsautl_seekable *seekable = NULL;
        frames.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
        ru_buffer_free(&file);
        file = test_encrypt(&writing, ru_buffer_span(&frames));
        frames.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
        assert_ok(rsautl_memory_source(file.data, file.length, &in, &err));
        assert_ok(rsautl_seekable_open(&(rsautl_decrypt_options){.keys = key, .zstd = true}, in,
                                       &seekable, &err));
        const rsautl_status status =
            rsautl_seekable_read(seekable, 0, got, sizeof got, &length, &err);
        require(status == RSAUTL_OK ? ru_span_equal((ru_span){got, length}, plain)
                                    : status == RSAUTL_ERR_DATA);
        rsautl_seekable_free(seekable);
        rsautl_source_free(in);
    }
    ru_buffer_free(&file);
    ru_buffer_free(&frames);
}

static void parts_that_keep_changing_size_are_limited(void **state)
{
    (void)state;
    ru_buffer file = {0};
    rsautl_source *in = NULL;
    rsautl_seekable *seekable = NULL;
    memset(ru_buffer_extend(&file, 4 * RU_MIB), 0, 4 * RU_MIB);
    forge_parts(&file, RU_PGP_TAG_LITERAL, &rng, 0, 1);
    forge_ocb(&file, 10);
    forge_packet(&file, RU_PGP_TAG_OCB);
    forge_address(&file, key);
    assert_ok(rsautl_memory_source(file.data, file.length, &in, &err));
    assert_ok(rsautl_seekable_open(&(rsautl_decrypt_options){.keys = key}, in, &seekable, &err));
    assert_fails(rsautl_seekable_read(seekable, 4000000, &(uint8_t){0}, 1, &(size_t){0}, &err),
                 RSAUTL_ERR_DATA, "more than 1048576 times");
    rsautl_seekable_free(seekable);
    rsautl_source_free(in);
    ru_buffer_free(&file);
}

/* The mark is no more than a claim until a chunk verifies under it. */
static void a_changed_mark_verifies_nothing(void **state)
{
    (void)state;
    const ru_span plain = {noise.data, 5 * PART};
    ru_buffer file =
        test_encrypt(&(rsautl_encrypt_options){.recipients = key, .mode = RSAUTL_MODE_OCB}, plain);
    uint8_t *mark = memmem(file.data, 200, "rsautl", 7);
    require(mark != NULL);
    for (size_t i = 0; i < 7; i++) {
        rsautl_source *in = NULL;
        rsautl_seekable *seekable = NULL;
        mark[i] ^= 1;
        assert_ok(rsautl_memory_source(file.data, file.length, &in, &err));
        assert_fails(
            rsautl_seekable_open(&(rsautl_decrypt_options){.keys = key}, in, &seekable, &err),
            RSAUTL_ERR_DATA, "session key");
        rsautl_source_free(in);
        mark[i] ^= 1;
    }
    ru_buffer_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(our_messages_lose_little),
        cmocka_unit_test(ciphertext_is_not_taken_for_the_last_length),
        cmocka_unit_test(age_files_lose_only_the_bad_chunks),
        cmocka_unit_test(foreign_messages_are_walked),
        cmocka_unit_test(wholesale_files_lose_only_the_bad_blocks),
        cmocka_unit_test(zstd_loses_only_frames),
        cmocka_unit_test(malformed_zstd_is_an_error),
        cmocka_unit_test(parts_that_keep_changing_size_are_limited),
        cmocka_unit_test(a_changed_mark_verifies_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
