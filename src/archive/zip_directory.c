/* The central directory says what a ZIP holds. It must list just the members that went by. */
#include <inttypes.h>
#include <stdlib.h>

#include "archive/zip_record.h"

enum {
    END_LENGTH = 22,
    END64_LENGTH = 56,
    END64_LEAD = 12,
    LOCATOR_LENGTH = 20
};

/* What the end records say of the directory. */
typedef struct summary {
    uint64_t count;
    uint64_t length;
    uint64_t offset;
} summary;

static int compare_offset(const void *key, const void *item)
{
    const uint64_t a = *(const uint64_t *)key;
    const uint64_t b = ((const ru_member *)item)->zip.offset;
    return (a > b) - (a < b);
}

static bool same_extent(const ru_zip_header *header, const ru_member *member)
{
    const uint64_t descriptor = member->zip.stored - header->compressed_size;
    return member->zip.has_descriptor
               ? descriptor >= RU_ZIP_DESCRIPTOR_MIN && descriptor <= RU_ZIP_DESCRIPTOR_MAX
               : descriptor == 0;
}

static rsautl_status confirm(const ru_zip_header *header, ru_members *members, rsautl_error *err)
{
    ru_member *member = members->count == 0
                            ? NULL
                            : bsearch(&header->offset, members->items, members->count,
                                      sizeof *member, compare_offset);
    if (member == NULL || member->zip.confirmed) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the ZIP is damaged: its central directory lists '%.*s', which is missing",
                       (int)ru_min(header->name.length, 200), (const char *)header->name.data);
    }
    if (header->name_crc != member->zip.name_crc || header->method != member->zip.method ||
        header->size != member->size || !same_extent(header, member)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       RU_MEMBER_LABEL " is damaged: it differs from the central directory",
                       member->name);
    }
    if (header->data_crc != member->zip.data_crc) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, RU_MEMBER_LABEL " is damaged: its CRC is wrong",
                       member->name);
    }
    member->zip.confirmed = true;
    /* A member that came as a folder was not offered as a file, and cannot become one now. */
    return member->kind == RU_MEMBER_FILE ? ru_zip_describe(header, members, member, err)
                                          : RSAUTL_OK;
}

static rsautl_status skip(rsautl_source *in, size_t length, rsautl_error *err)
{
    ru_cursor cursor;
    RU_TRY(ru_zip_peek(in, length, &cursor, err));
    ru_source_consume(in, length);
    return RSAUTL_OK;
}

static rsautl_status expect(rsautl_source *in, ru_zip_signature wanted, rsautl_error *err)
{
    uint32_t signature;
    RU_TRY(ru_zip_peek_signature(in, &signature, err));
    if (signature != wanted) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the ZIP is damaged: there is no header at byte %" PRIu64,
                       rsautl_source_position(in));
    }
    return RSAUTL_OK;
}

/* In a narrow field, all ones point to the ZIP64 record, and some writers let a count wrap. */
static bool field_agrees(ru_cursor *cursor, size_t width, uint64_t seen)
{
    const uint64_t ones = UINT64_MAX >> (64 - 8 * width);
    const uint64_t value = ru_zip_integer(cursor, width);
    return value == ones || value == (seen & ones);
}

/* Both end records have these fields, the ZIP64 one in greater widths. */
static rsautl_status check_summary(ru_cursor *cursor, bool wide, const summary *seen,
                                   rsautl_error *err)
{
    const size_t disk_width = wide ? 4 : 2;
    const size_t count_width = wide ? 8 : 2;
    const size_t offset_width = wide ? 8 : 4;
    const bool first_disk = field_agrees(cursor, disk_width, 0);
    if (!first_disk || !field_agrees(cursor, disk_width, 0)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "this is one part of a split ZIP");
    }
    ru_cursor_take(cursor, count_width); /* the members on this disk */
    if (!field_agrees(cursor, count_width, seen->count) ||
        !field_agrees(cursor, offset_width, seen->length) ||
        !field_agrees(cursor, offset_width, seen->offset)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the ZIP is damaged: its end record does not match its central directory");
    }
    return RSAUTL_OK;
}

static rsautl_status read_end64(rsautl_source *in, const summary *seen, rsautl_error *err)
{
    ru_cursor cursor;
    RU_TRY(ru_zip_peek(in, END64_LENGTH, &cursor, err));
    ru_cursor_take(&cursor, 4);
    /* Beyond a megabyte of extensions, the locator is not found and the ZIP is refused. */
    const size_t length = END64_LEAD + ru_clamp(RU_MIB, ru_zip_integer(&cursor, 8));
    ru_cursor_take(&cursor, 4); /* versions */
    RU_TRY(check_summary(&cursor, true, seen, err));
    RU_TRY(skip(in, length, err));
    RU_TRY(expect(in, RU_ZIP_LOCATOR, err));
    return skip(in, LOCATOR_LENGTH, err);
}

static rsautl_status read_end(rsautl_source *in, const summary *seen, rsautl_error *err)
{
    ru_cursor cursor;
    RU_TRY(expect(in, RU_ZIP_END, err));
    RU_TRY(ru_zip_peek(in, END_LENGTH, &cursor, err));
    ru_cursor_take(&cursor, 4);
    RU_TRY(check_summary(&cursor, false, seen, err));
    const size_t comment_length = (size_t)ru_zip_integer(&cursor, 2);
    return skip(in, END_LENGTH + comment_length, err);
}

rsautl_status ru_zip_check_directory(rsautl_source *in, ru_members *members, rsautl_error *err)
{
    summary seen = {.offset = rsautl_source_position(in)};
    uint32_t signature;
    RU_TRY(ru_zip_peek_signature(in, &signature, err));
    while (signature == RU_ZIP_CENTRAL) {
        ru_zip_header header;
        RU_TRY(ru_zip_peek_header(in, RU_ZIP_CENTRAL, &header, err));
        RU_TRY(confirm(&header, members, err));
        ru_source_consume(in, header.length);
        seen.count++;
        seen.length += header.length;
        RU_TRY(ru_zip_peek_signature(in, &signature, err));
    }
    if (signature == RU_ZIP_END64) {
        RU_TRY(read_end64(in, &seen, err));
    }
    RU_TRY(read_end(in, &seen, err));
    for (size_t i = 0; i < members->count; i++) {
        if (!members->items[i].zip.confirmed) {
            return RU_FAIL(err, RSAUTL_ERR_DATA,
                           "the ZIP is damaged: its central directory lacks " RU_MEMBER_LABEL,
                           members->items[i].name);
        }
    }
    return RSAUTL_OK;
}
