/* ZIPs that zip and bsdtar do not write, the limits, and damage at every byte. */
#include "support/unit.h"

#include <stdio.h>
#define ZLIB_CONST
#include <zlib.h>

#include "archive/archive.h"

typedef struct zip_writer {
    ru_buffer body;
    ru_buffer directory;
    size_t count;
} zip_writer;

typedef enum descriptor {
    NONE,
    PLAIN,
    BARE, /* without its signature */
    WIDE  /* with 64-bit sizes that the header does not announce, as Java writes it */
} descriptor;

typedef struct zip_item {
    const char *name;
    ru_span extra;
    bool deflated;
    descriptor descriptor;
    ru_span stored;
    uint64_t size;
    uint64_t crc;
} zip_item;

static void put(ru_buffer *out, uint64_t value, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        ru_buffer_put_be(out, value >> (8 * i), 1);
    }
}

static void put_header(ru_buffer *out, const zip_item *item, bool with_sums, size_t extra_length)
{
    put(out, 20, 2);
    put(out, item->descriptor == NONE ? 0 : 8, 2);
    put(out, item->deflated ? 8 : 0, 2);
    put(out, 0x50210000, 4);
    put(out, with_sums ? item->crc : 0, 4);
    put(out, with_sums ? item->stored.length : 0, 4);
    put(out, !with_sums ? 0 : item->descriptor == WIDE ? UINT32_MAX : item->size, 4);
    put(out, strlen(item->name), 2);
    put(out, extra_length, 2);
}

static void add(zip_writer *zip, const zip_item *item)
{
    const bool wide = item->descriptor == WIDE;
    ru_buffer *out = &zip->directory;
    ru_buffer_put(out, "PK\1\2\24\0", 6);
    put_header(out, item, true, item->extra.length + (wide ? 12 : 0));
    put(out, 0, 6);
    put(out, 0, 4);
    put(out, zip->body.length, 4);
    ru_buffer_put(out, item->name, strlen(item->name));
    ru_buffer_put_span(out, item->extra);
    if (wide) {
        put(out, 0x00080001, 4);
        put(out, item->size, 8);
    }

    out = &zip->body;
    ru_buffer_put(out, "PK\3\4", 4);
    put_header(out, item, item->descriptor == NONE, item->extra.length);
    ru_buffer_put(out, item->name, strlen(item->name));
    ru_buffer_put_span(out, item->extra);
    ru_buffer_put_span(out, item->stored);
    if (item->descriptor != NONE) {
        ru_buffer_put(out, "PK\7\10", item->descriptor == BARE ? 0 : 4);
        put(out, item->crc, 4);
        put(out, item->stored.length, wide ? 8 : 4);
        put(out, item->size, wide ? 8 : 4);
    }
    zip->count++;
}

static ru_buffer finish(zip_writer *zip)
{
    ru_buffer out = zip->body;
    ru_buffer_put_span(&out, ru_buffer_span(&zip->directory));
    ru_buffer_put(&out, "PK\5\6\0\0\0\0", 8);
    put(&out, zip->count, 2);
    put(&out, zip->count, 2);
    put(&out, zip->directory.length, 4);
    put(&out, zip->body.length, 4);
    put(&out, 0, 2);
    ru_buffer_free(&zip->directory);
    assert_ok(ru_buffer_check(&out, &err));
    return out;
}

static ru_buffer deflated(ru_span data, int flush)
{
    ru_buffer out = {0};
    z_stream stream = {.next_in = data.data, .avail_in = (uInt)data.length, .avail_out = 8192};
    stream.next_out = ru_buffer_extend(&out, stream.avail_out);
    require(deflateInit2(&stream, 6, Z_DEFLATED, -15, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    require(deflate(&stream, flush) >= Z_OK && stream.avail_out > 0);
    out.length = stream.total_out;
    deflateEnd(&stream);
    return out;
}

static void add_text(zip_writer *zip, zip_item item, const char *text)
{
    const ru_span data = {(const uint8_t *)text, strlen(text)};
    ru_buffer packed = deflated(data, Z_FINISH);
    item.stored = item.deflated ? ru_buffer_span(&packed) : data;
    item.size = data.length;
    item.crc = crc32_z(0, data.data, data.length);
    add(zip, &item);
    ru_buffer_free(&packed);
}

/* Gives the files' data, if `with_data`, and then " NAME=SIZE" for each member. */
static rsautl_status describe(ru_archive *archive, bool with_data, ru_buffer *out)
{
    rsautl_source *data;
    RU_TRY(ru_archive_next(archive, &data, &err));
    while (data != NULL) {
        if (with_data) {
            RU_TRY(ru_source_slurp(data, RU_MIB, out, &err));
        }
        RU_TRY(ru_archive_next(archive, &data, &err));
    }
    const ru_members *members = ru_archive_members(archive);
    for (size_t i = 0; i < members->count; i++) {
        char line[128];
        snprintf(line, sizeof line, " %s=%llu", members->items[i].name,
                 (unsigned long long)members->items[i].size);
        ru_buffer_put(out, line, strlen(line));
    }
    return RSAUTL_OK;
}

/* Whatever it accepts must be described by `expected`. */
static rsautl_status read_zip(ru_span zip, bool with_data, const char *expected)
{
    rsautl_source *in;
    assert_ok(rsautl_memory_source(zip.data, zip.length, &in, &err));
    ru_archive *archive = NULL;
    ru_buffer text = {0};
    rsautl_status status = ru_archive_open(in, (ru_archive_options){0}, &archive, &err);
    if (status == RSAUTL_OK) {
        status = describe(archive, with_data, &text);
    }
    if (status == RSAUTL_OK) {
        ru_buffer_put(&text, "", 1);
        assert_string_equal((const char *)text.data, expected);
    }
    ru_buffer_free(&text);
    ru_archive_free(archive);
    rsautl_source_free(in);
    return status;
}

static const char mixed_content[] = "oneone PK\7\10 twothreefour d=0 d/a=6 b=9 c=5 e=0 f=4";

static ru_buffer mixed_zip(void)
{
    zip_writer zip = {0};
    add_text(&zip, (zip_item){.name = "d/", .deflated = true, .descriptor = PLAIN}, "");
    add_text(&zip, (zip_item){.name = "d\\a", .deflated = true, .descriptor = PLAIN}, "oneone");
    add_text(&zip, (zip_item){.name = "b", .descriptor = PLAIN}, " PK\7\10 two");
    add_text(&zip, (zip_item){.name = "c", .deflated = true, .descriptor = BARE}, "three");
    add_text(&zip, (zip_item){.name = "e", .descriptor = PLAIN}, "");
    add_text(&zip, (zip_item){.name = "f"}, "four");
    return finish(&zip);
}

static void a_cut_at_any_byte_is_refused(void **state)
{
    (void)state;
    ru_buffer zip = mixed_zip();
    for (size_t length = 0; length < zip.length; length++) {
        assert_int_equal(read_zip((ru_span){zip.data, length}, true, ""), RSAUTL_ERR_DATA);
    }
    ru_buffer_free(&zip);
}

static void a_changed_bit_is_refused_or_changes_no_name_and_no_data(void **state)
{
    (void)state;
    ru_buffer zip = mixed_zip();
    assert_ok(read_zip(ru_buffer_span(&zip), true, mixed_content));
    size_t refused = 0;
    for (size_t bit = 0; bit < 8 * zip.length; bit++) {
        const uint8_t mask = (uint8_t)(1U << bit % 8);
        zip.data[bit / 8] ^= mask;
        const rsautl_status status = read_zip(ru_buffer_span(&zip), true, mixed_content);
        require(status == RSAUTL_OK || status == RSAUTL_ERR_DATA);
        refused += status != RSAUTL_OK;
        zip.data[bit / 8] ^= mask;
    }
    require(refused > 4 * zip.length);
    ru_buffer_free(&zip);
}

static void a_unicode_path_counts_only_while_it_is_up_to_date(void **state)
{
    (void)state;
    ru_buffer extra = {0};
    ru_buffer_put(&extra, "up\11\0\1", 5);
    put(&extra, crc32_z(0, (const uint8_t *)"\xa4\xa0", 2), 4);
    ru_buffer_put(&extra, "да", 4);
    zip_writer writer = {0};
    add_text(&writer, (zip_item){.name = "\xa4\xa0", .extra = ru_buffer_span(&extra)}, "1");
    add_text(&writer, (zip_item){.name = "renamed", .extra = ru_buffer_span(&extra)}, "2");
    ru_buffer zip = finish(&writer);
    assert_ok(read_zip(ru_buffer_span(&zip), true, "12 да=1 renamed=1"));
    ru_buffer_free(&zip);
    ru_buffer_free(&extra);
}

static void a_folder_cannot_hide_data(void **state)
{
    (void)state;
    for (descriptor kind = NONE; kind <= PLAIN; kind++) {
        zip_writer writer = {0};
        add_text(&writer, (zip_item){.name = "d/", .deflated = true, .descriptor = kind}, "data");
        ru_buffer zip = finish(&writer);
        assert_fails(read_zip(ru_buffer_span(&zip), true, ""), RSAUTL_ERR_DATA, "member 'd'");
        ru_buffer_free(&zip);
    }
}

static void a_member_of_over_4_gib_as_java_writes_it(void **state)
{
    (void)state;
    static uint8_t pattern[RU_MIB];
    for (size_t i = 0; i < sizeof pattern; i++) {
        pattern[i] = (uint8_t)i; /* zlib inflates this faster than zeros */
    }
    ru_buffer piece = deflated((ru_span){pattern, sizeof pattern}, Z_FULL_FLUSH);
    const uLong piece_crc = crc32_z(0, pattern, sizeof pattern);
    ru_buffer stored = {0};
    zip_item item = {.name = "big", .deflated = true, .descriptor = WIDE};
    for (; item.size <= UINT64_C(1) << 32; item.size += sizeof pattern) {
        ru_buffer_put_span(&stored, ru_buffer_span(&piece));
        item.crc = crc32_combine((uLong)item.crc, piece_crc, sizeof pattern);
    }
    ru_buffer_put(&stored, "\3\0", 2); /* an empty last block */
    item.stored = ru_buffer_span(&stored);
    zip_writer writer = {0};
    add(&writer, &item);
    add_text(&writer, (zip_item){.name = "next"}, "1");
    ru_buffer zip = finish(&writer);
    assert_ok(read_zip(ru_buffer_span(&zip), false, " big=4296015872 next=1"));
    ru_buffer_free(&zip);
    ru_buffer_free(&stored);
    ru_buffer_free(&piece);
}

static void members_and_their_names_are_limited(void **state)
{
    (void)state;
    ru_members members = {.name_bytes = RU_MEMBER_NAMES_MAX - 3};
    ru_member *member;
    for (size_t i = 0; i < RU_MEMBER_COUNT_MAX; i++) {
        assert_ok(ru_members_add(&members, &member, &err));
    }
    assert_fails(ru_members_add(&members, &member, &err), RSAUTL_ERR_DATA, "1000000 members");
    assert_ok(ru_members_name(&members, member, "abc", &err));
    assert_ok(ru_members_name(&members, member, "./def", &err));
    assert_fails(ru_members_name(&members, member - 1, "g", &err), RSAUTL_ERR_DATA, "128 MiB");
    ru_members_free(&members);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_at_any_byte_is_refused),
        cmocka_unit_test(a_changed_bit_is_refused_or_changes_no_name_and_no_data),
        cmocka_unit_test(a_unicode_path_counts_only_while_it_is_up_to_date),
        cmocka_unit_test(a_folder_cannot_hide_data),
        cmocka_unit_test(a_member_of_over_4_gib_as_java_writes_it),
        cmocka_unit_test(members_and_their_names_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
