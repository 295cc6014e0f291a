/* ASCII armor. The input is read as text, and is also armored and read back. */
#include "fuzz/fuzz.h"
#include "stream/armor/armor.h"

/* Appends the kind and the bytes of each block, and frees `text`. *out is cut back on an error. */
static bool read_blocks(rsautl_source *text, ru_buffer *out)
{
    bool good = true;
    for (ru_armor_kind kind = RU_ARMOR_OTHER; good && kind != RU_ARMOR_NONE;) {
        const size_t before = out->length;
        rsautl_source *block = NULL;
        good = fuzz_passed(ru_armor_source(text, NULL, NULL, &kind, &block, &err), FUZZ_DATA);
        if (good && kind != RU_ARMOR_NONE) {
            ru_buffer_put_be(out, kind, 1);
            good = kind == RU_ARMOR_SIGNED_TEXT || fuzz_drain(block, FUZZ_DATA, out) == RSAUTL_OK;
        }
        out->length = good ? out->length : before;
        rsautl_source_free(block);
    }
    rsautl_source_free(text);
    return good;
}

static void read_as_text(ru_span input)
{
    ru_buffer whole = {0};
    ru_buffer pieces = {0};
    const bool good = read_blocks(fuzz_whole(input), &whole);
    require(read_blocks(fuzz_pieces(input), &pieces) == good);
    test_assert_same(ru_buffer_span(&pieces), ru_buffer_span(&whole));
    /* Whatever can be read must be recognised. */
    require(whole.length == 0 || ru_armor_detect(input) != RU_ARMOR_NONE);
    ru_buffer_free(&whole);
    ru_buffer_free(&pieces);
}

static void round_trip(ru_span input)
{
    ru_buffer text = {0};
    ru_buffer back = {0};
    rsautl_sink *out = NULL;
    rsautl_sink *armor = NULL;
    rsautl_source *source = fuzz_pieces(input);
    assert_ok(ru_buffer_sink(&text, &out, &err));
    assert_ok(ru_armor_sink(RU_ARMOR_MESSAGE, true, out, &armor, &err));
    assert_ok(rsautl_copy(source, armor, &err));
    assert_ok(rsautl_sink_finish(armor, &err));
    require(read_blocks(fuzz_pieces(ru_buffer_span(&text)), &back));
    require(back.length > 0 && back.data[0] == RU_ARMOR_MESSAGE);
    test_assert_same(ru_span_after(ru_buffer_span(&back), 1), input);
    rsautl_source_free(source);
    rsautl_sink_free(armor);
    rsautl_sink_free(out);
    ru_buffer_free(&text);
    ru_buffer_free(&back);
}

void fuzz_one(ru_span input)
{
    read_as_text(input);
    round_trip(input);
}
