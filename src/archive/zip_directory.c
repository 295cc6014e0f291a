#include "archive/zip_directory.h"

#include <inttypes.h>
#include <stdlib.h>

#include "archive/zip_name.h"

enum {
    END64_LENGTH = 56,
    END64_LEAD = 12,
    LOCATOR_LENGTH = 20
};

/* What the end records say of the directory. */
typedef struct summary {
    uint64_t count;
    uint64_t length;
    uint64_t offset;
    bool is_split; /* the end records set this */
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

/* The plain names can differ if both headers give the same Unicode name. */
static bool same_name(const ru_zip_header *header, const ru_member *member)
{
    return header->name_crc == member->zip.name_crc ||
           (header->unicode_crc != 0 && header->unicode_crc == member->zip.unicode_crc);
}

static ru_member *member_at(const ru_members *members, uint64_t offset)
{
    return members->count == 0 ? NULL
                               : bsearch(&offset, members->items, members->count,
                                         sizeof *members->items, compare_offset);
}

/*
 * Where the directory's offsets count from: the start of the file, or the end of a stub that was
 * put in front of the ZIP without adjusting them.
 */
static uint64_t find_origin(const ru_members *members, const ru_zip_header *first)
{
    const uint64_t stub = members->count == 0 ? 0 : members->items[0].zip.offset;
    const ru_member *member = member_at(members, stub + first->offset);
    return member != NULL && same_name(first, member) ? stub : 0;
}

static rsautl_status confirm(ru_archive *archive, const ru_zip_header *header, uint64_t origin,
                             rsautl_error *err)
{
    ru_member *member = member_at(&archive->members, origin + header->offset);
    if (member == NULL || member->zip.confirmed) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the ZIP is damaged: its central directory lists '%.*s', which is missing",
                       (int)ru_min(header->name.length, 200), (const char *)header->name.data);
    }
    if (!same_name(header, member) || header->method != member->zip.method ||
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
    return ru_zip_describe(archive, header, member, err);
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
static rsautl_status check_summary(ru_cursor *cursor, bool wide, summary *seen, rsautl_error *err)
{
    const size_t disk_width = wide ? 4 : 2;
    const size_t count_width = wide ? 8 : 2;
    const size_t offset_width = wide ? 8 : 4;
    const bool first_disk = field_agrees(cursor, disk_width, 0);
    if (!first_disk || !field_agrees(cursor, disk_width, 0)) {
        seen->is_split = true;
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "'zip -s 0 NAME.zip --out whole.zip' joins them",
                            "this is one part of a split ZIP");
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

static rsautl_status read_end64(rsautl_source *in, summary *seen, rsautl_error *err)
{
    ru_cursor cursor;
    RU_TRY(ru_zip_peek(in, END64_LENGTH, &cursor, err));
    ru_cursor_take(&cursor, 4);
    /* Beyond a megabyte of extensions, the locator is not found and the ZIP is refused. */
    const size_t length = END64_LEAD + ru_clamp(RU_MIB, ru_zip_integer(&cursor, 8));
    ru_cursor_take(&cursor, 4); /* versions */
    RU_TRY(check_summary(&cursor, true, seen, err));
    RU_TRY(ru_zip_skip(in, length, err));
    RU_TRY(expect(in, RU_ZIP_LOCATOR, err));
    return ru_zip_skip(in, LOCATOR_LENGTH, err);
}

static rsautl_status read_end(rsautl_source *in, summary *seen, rsautl_error *err)
{
    ru_cursor cursor;
    RU_TRY(expect(in, RU_ZIP_END, err));
    RU_TRY(ru_zip_peek(in, RU_ZIP_END_LENGTH, &cursor, err));
    ru_cursor_take(&cursor, 4);
    RU_TRY(check_summary(&cursor, false, seen, err));
    const size_t comment_length = (size_t)ru_zip_integer(&cursor, 2);
    return ru_zip_skip(in, RU_ZIP_END_LENGTH + comment_length, err);
}

/* An Android package has its signatures between the last member and the directory. */
static rsautl_status skip_signing_block(rsautl_source *in, rsautl_error *err)
{
    static const char end[] = "APK Sig Block 42PK\1\2";
    ru_span ahead;
    RU_TRY(ru_source_peek(in, RU_MIB, &ahead, err));
    const uint8_t *found = memmem(ahead.data, ru_min(ahead.length, RU_MIB), end, sizeof end - 1);
    const size_t length = found == NULL ? 0 : (size_t)(found - ahead.data) + sizeof end - 1 - 4;
    if (ru_zip_find_local((ru_span){ahead.data, length}) == length) {
        ru_source_consume(in, length);
    }
    return RSAUTL_OK;
}

/*
 * Reads the directory and the end records. The first entry that differs from its member is noted in
 * *mismatch, and reading goes on, since the end records may show that the ZIP is split.
 */
static rsautl_status read_entries(ru_archive *archive, summary *seen, rsautl_error *mismatch,
                                  rsautl_error *err)
{
    rsautl_source *in = archive->in;
    uint64_t origin = 0;
    uint32_t signature;
    RU_TRY(ru_zip_peek_signature(in, &signature, err));
    if (signature != RU_ZIP_CENTRAL) {
        RU_TRY(skip_signing_block(in, err));
        RU_TRY(ru_zip_peek_signature(in, &signature, err));
    }
    const uint64_t start = rsautl_source_position(in);
    while (signature == RU_ZIP_CENTRAL) {
        ru_zip_header header;
        RU_TRY(ru_zip_peek_header(in, RU_ZIP_CENTRAL, &header, err));
        origin = seen->count == 0 ? find_origin(&archive->members, &header) : origin;
        if (mismatch->status == RSAUTL_OK) {
            mismatch->status = confirm(archive, &header, origin, mismatch);
        }
        ru_source_consume(in, header.length);
        seen->count++;
        seen->length += header.length;
        RU_TRY(ru_zip_peek_signature(in, &signature, err));
    }
    seen->offset = start - origin;
    RU_TRY(signature == RU_ZIP_END64 ? read_end64(in, seen, err) : RSAUTL_OK);
    return read_end(in, seen, err);
}

rsautl_status ru_zip_check_directory(ru_archive *archive, rsautl_error *err)
{
    const ru_members *members = &archive->members;
    summary seen = {0};
    rsautl_error mismatch = {0};
    const rsautl_status status = read_entries(archive, &seen, &mismatch, err);
    if (mismatch.status != RSAUTL_OK && !seen.is_split) {
        *err = mismatch;
        return err->status;
    }
    RU_TRY(status);
    for (size_t i = 0; i < members->count; i++) {
        if (!members->items[i].zip.confirmed) {
            return RU_FAIL(err, RSAUTL_ERR_DATA,
                           "the ZIP is damaged: its central directory lacks " RU_MEMBER_LABEL,
                           members->items[i].name);
        }
    }
    return RSAUTL_OK;
}
