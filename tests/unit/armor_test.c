/* ASCII armor as it is written, as people pass it on, and damaged. */
#include "support/uneven.h"

#include "stream/armor/armor.h"

#define BEGIN "-----BEGIN PGP MESSAGE-----"
#define END "-----END PGP MESSAGE-----"
/* "123456789" and its CRC-24, 21CF02. */
#define BODY "MTIzNDU2Nzg5"
#define SUM "=Ic8C"
#define PLAIN BEGIN "\n\n" BODY "\n" SUM "\n" END "\n"
#define LONG_TEXT                                                                                  \
    "words and more words and more words and more words and more words and more words "

static test_rng rng = {1};
static unsigned warnings; /* about the latest block */

static void count_warning(void *context, const char *subject, const char *message)
{
    (void)context;
    assert_string_equal(subject, "file");
    require(strstr(message, "checksum") != NULL);
    warnings++;
}

static ru_span span_of(const char *text)
{
    return (ru_span){(const uint8_t *)text, strlen(text)};
}

static ru_buffer armored(ru_armor_kind kind, ru_span data)
{
    ru_buffer text = {0};
    rsautl_sink *out = NULL;
    rsautl_sink *sink = NULL;
    assert_ok(ru_buffer_sink(&text, &out, &err));
    assert_ok(ru_armor_sink(kind, true, out, &sink, &err));
    ru_sink_adopt(sink, out);
    test_write_unevenly(sink, data, &rng, 200);
    assert_ok(rsautl_sink_finish(sink, &err));
    rsautl_sink_free(sink);
    return text;
}

static rsautl_status read_block(rsautl_source *in, ru_armor_kind *kind, ru_buffer *out)
{
    rsautl_source *source = NULL;
    out->length = 0;
    warnings = 0;
    const rsautl_ui ui = {.warn = count_warning};
    rsautl_status status = ru_armor_source(in, &ui, "file", kind, &source, &err);
    if (source != NULL) {
        status = test_read_unevenly(source, out, &rng, 1000);
    }
    rsautl_source_free(source);
    return status;
}

/* Fails the test if `text` reads as anything but `wanted` in silence. No block at all is a usage
 * error. */
static rsautl_status read_as(ru_span text, size_t largest, ru_span wanted)
{
    rsautl_source *in = test_uneven_source(text, &rng, largest);
    ru_armor_kind kind = RU_ARMOR_NONE;
    ru_buffer data = {0};
    rsautl_status status = read_block(in, &kind, &data);
    assert_int_equal(ru_armor_detect(text), kind);
    status = kind == RU_ARMOR_NONE ? RSAUTL_ERR_USAGE : status;
    require(status != RSAUTL_OK || warnings > 0 || ru_span_equal(ru_buffer_span(&data), wanted));
    rsautl_source_free(in);
    ru_buffer_free(&data);
    return status;
}

static void the_sink_writes_the_known_form(void **state)
{
    (void)state;
    ru_buffer text = armored(RU_ARMOR_MESSAGE, span_of("123456789"));
    require(ru_span_equal(ru_buffer_span(&text), span_of(PLAIN)));
    ru_buffer_free(&text);
}

static void every_length_makes_the_round_trip(void **state)
{
    (void)state;
    for (size_t round = 0; round < 300; round++) {
        /* Around a line's end, the reader's buffer and the writer's. */
        const size_t length = round % 100 + (size_t[]){0, 24150, 48290}[round / 100];
        ru_buffer data = test_random_buffer(&rng, length);
        ru_buffer text = armored(RU_ARMOR_PRIVATE_KEY, ru_buffer_span(&data));
        assert_ok(read_as(ru_buffer_span(&text), round % 2 ? 90 : RU_MIB, ru_buffer_span(&data)));
        ru_buffer_free(&data);
        ru_buffer_free(&text);
    }
}

static void armor_as_people_pass_it_on_is_read(void **state)
{
    (void)state;
    static const char *const texts[] = {
        (BEGIN "\r\n\r\n" BODY "\r\n" SUM "\r\n" END "\r\n"),
        (BEGIN "\r\r" BODY "\r" SUM "\r" END "\r"),
        ("\xef\xbb\xbf" PLAIN),
        ("  \xef\xbb\xbf" PLAIN),
        ("Here it is, from " BEGIN " on:\n\n-----\n" PLAIN "-- \nregards\n"),
        (LONG_TEXT LONG_TEXT LONG_TEXT "\n" PLAIN),
        ("  \t" BEGIN "  \n  \n  MTIzND \n\n  U2Nzg5\t\n  " SUM " \n\n  " END),
        (BEGIN "\nVersion: 1\nComment: a=b - " LONG_TEXT LONG_TEXT "\n\n" BODY "\n" SUM "\n" END),
        (BEGIN "\nComment: no empty line follows\n" BODY "\n" SUM "\n" END),
        (BEGIN "\n" BODY "\n" END),
        (BEGIN "\n\n" BODY SUM END),
    };
    for (size_t i = 0; i < 2 * RU_COUNT(texts); i++) {
        assert_ok(read_as(span_of(texts[i / 2]), i % 2 ? 3 : RU_MIB, span_of("123456789")));
        assert_int_equal(warnings, 0);
    }
    assert_ok(read_as(span_of(BEGIN "\n\nMQ==\n" END), 3, span_of("1")));
    assert_ok(read_as(span_of(BEGIN "\n\nMQ=\n=\n" END), 3, span_of("1")));
    assert_ok(read_as(span_of(BEGIN "\n\nMTI\n" END), 3, span_of("12")));
}

static void a_wrong_or_malformed_checksum_is_a_warning(void **state)
{
    (void)state;
    static const char *const texts[] = {
        (BEGIN "\n\n" BODY "\n=Ic8D\n" END),
        (BEGIN "\n\n" BODY "\n=Ic8\n" END),
        (BEGIN "\n\n" BODY "\n=3DIc8C\n" END),
        (BEGIN "\n\n" BODY "\n=Ic8C and-more*\r\n" END),
    };
    ru_buffer data = {0};
    for (size_t i = 0; i < RU_COUNT(texts); i++) {
        rsautl_source *in = test_uneven_source(span_of(texts[i]), &rng, 3);
        ru_armor_kind kind = RU_ARMOR_NONE;
        assert_ok(read_block(in, &kind, &data));
        require(ru_span_equal(ru_buffer_span(&data), span_of("123456789")));
        assert_int_equal(warnings, 1);
        rsautl_source_free(in);
    }
    ru_buffer_free(&data);
}

static void damage_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {BEGIN "\n\n> " BODY "\n> " SUM "\n> " END, "not base64"},
        {BEGIN "\n\n\xc2\xa0" BODY "\n" END, "not base64"},
        {BEGIN "\n\n" BODY "A\n" END, "a character is missing"},
        {BEGIN "\n\nMQ==\n" BODY "\n" END, "more after"},
        {BEGIN "\n\n" BODY "\n-----END PGP SIGNATURE-----\n", "matches BEGIN"},
        {BEGIN "\n\n" BODY "\n" PLAIN, "matches BEGIN"},
        {BEGIN "\n\n" BODY "\n" SUM "\n", "cut off"},
        {BEGIN "\\n\\n" BODY "\\n" END, "literal \\n"},
        {BEGIN "  " BODY " " SUM " " END, "line ends"},
    };
    for (size_t i = 0; i < RU_COUNT(cases); i++) {
        assert_fails(read_as(span_of(cases[i][0]), 5, span_of("123456789")), RSAUTL_ERR_DATA,
                     cases[i][1]);
    }
}

static void no_cut_or_flip_gives_other_data_in_silence(void **state)
{
    (void)state;
    ru_buffer data = test_random_buffer(&rng, 100);
    ru_buffer text = armored(RU_ARMOR_MESSAGE, ru_buffer_span(&data));
    for (size_t at = 0; at < text.length - 1; at++) {
        require(read_as((ru_span){text.data, at}, 50, ru_buffer_span(&data)) != RSAUTL_OK);
        for (unsigned bit = 0; bit < 8; bit++) {
            text.data[at] ^= (uint8_t)(1U << bit);
            require(read_as(ru_buffer_span(&text), 50, ru_buffer_span(&data)) <= RSAUTL_ERR_USAGE);
            text.data[at] ^= (uint8_t)(1U << bit);
        }
    }
    ru_buffer_free(&data);
    ru_buffer_free(&text);
}

static void joined_blocks_are_read_in_turn_with_their_kinds(void **state)
{
    (void)state;
    static const char *const gaps[] = {"", "\n\xef\xbb\xbf", "\nnote\n"};
    ru_buffer file = {0};
    for (ru_armor_kind kind = RU_ARMOR_MESSAGE; kind <= RU_ARMOR_OTHER; kind++) {
        ru_buffer text = armored(kind, span_of(ru_armor_label(kind)));
        ru_buffer_put(&file, text.data, text.length - 1);
        ru_buffer_put_span(&file, span_of(gaps[kind % RU_COUNT(gaps)]));
        ru_buffer_free(&text);
    }
    rsautl_source *in = test_uneven_source(ru_buffer_span(&file), &rng, 40);
    ru_buffer data = {0};
    for (unsigned wanted = RU_ARMOR_MESSAGE; wanted <= RU_ARMOR_OTHER + 1; wanted++) {
        ru_armor_kind kind = RU_ARMOR_NONE;
        assert_ok(read_block(in, &kind, &data));
        assert_int_equal(kind, wanted <= RU_ARMOR_OTHER ? wanted : RU_ARMOR_NONE);
        require(ru_span_equal(ru_buffer_span(&data), span_of(ru_armor_label(kind))));
    }
    rsautl_source_free(in);
    ru_buffer_free(&file);
    ru_buffer_free(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sink_writes_the_known_form),
        cmocka_unit_test(every_length_makes_the_round_trip),
        cmocka_unit_test(armor_as_people_pass_it_on_is_read),
        cmocka_unit_test(a_wrong_or_malformed_checksum_is_a_warning),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(no_cut_or_flip_gives_other_data_in_silence),
        cmocka_unit_test(joined_blocks_are_read_in_turn_with_their_kinds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
