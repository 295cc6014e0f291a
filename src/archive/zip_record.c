#include "archive/zip_record.h"

#include <zlib.h>

enum {
    LOCAL_LENGTH = 30,
    CENTRAL_LENGTH = 46
};
enum {
    EXTRA_ZIP64 = 0x0001,
    EXTRA_UNICODE_PATH = 0x7075
};
enum {
    HOST_UNIX = 3,
    HOST_MACOS = 19
};

uint64_t ru_zip_integer(ru_cursor *cursor, size_t width)
{
    const ru_span bytes = ru_cursor_take(cursor, width);
    return ru_load_le(bytes.data, bytes.length);
}

rsautl_status ru_zip_peek(rsautl_source *in, size_t length, ru_cursor *cursor, rsautl_error *err)
{
    ru_span ahead;
    RU_TRY(ru_source_peek(in, length, &ahead, err));
    if (ahead.length < length) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the ZIP is cut off before the end of its central directory");
    }
    *cursor = ru_cursor_over((ru_span){ahead.data, length});
    return RSAUTL_OK;
}

rsautl_status ru_zip_skip(rsautl_source *in, size_t length, rsautl_error *err)
{
    ru_cursor cursor;
    RU_TRY(ru_zip_peek(in, length, &cursor, err));
    ru_source_consume(in, length);
    return RSAUTL_OK;
}

rsautl_status ru_zip_peek_signature(rsautl_source *in, uint32_t *signature, rsautl_error *err)
{
    ru_cursor cursor;
    RU_TRY(ru_zip_peek(in, 4, &cursor, err));
    *signature = (uint32_t)ru_zip_integer(&cursor, 4);
    return RSAUTL_OK;
}

static void widen(uint64_t *value, ru_cursor *zip64)
{
    if (*value == UINT32_MAX && zip64->rest.length >= 8) {
        *value = ru_zip_integer(zip64, 8);
    }
}

static void parse_extra(ru_cursor extra, ru_zip_header *header)
{
    while (extra.rest.length > 0) {
        const uint64_t id = ru_zip_integer(&extra, 2);
        const size_t length = (size_t)ru_zip_integer(&extra, 2);
        ru_cursor field = ru_cursor_over(ru_cursor_take(&extra, length));
        if (id == EXTRA_ZIP64) {
            widen(&header->size, &field);
            widen(&header->compressed_size, &field);
            widen(&header->offset, &field);
        } else if (id == EXTRA_UNICODE_PATH && ru_cursor_u8(&field) == 1) {
            const bool is_current = ru_zip_integer(&field, 4) == header->name_crc;
            const ru_span name = ru_cursor_take_rest(&field);
            header->unicode_crc = (uint32_t)crc32_z(0, name.data, name.length);
            header->unicode_name = is_current ? name : (ru_span){0};
        }
    }
}

rsautl_status ru_zip_peek_header(rsautl_source *in, ru_zip_signature signature,
                                 ru_zip_header *header, rsautl_error *err)
{
    const bool central = signature == RU_ZIP_CENTRAL;
    const size_t fixed_length = central ? CENTRAL_LENGTH : LOCAL_LENGTH;
    ru_cursor cursor;
    RU_TRY(ru_zip_peek(in, fixed_length, &cursor, err));
    *header = (ru_zip_header){0};
    ru_cursor_take(&cursor, 4);
    if (central) {
        const uint64_t host = ru_zip_integer(&cursor, 2) >> 8;
        header->from_unix = host == HOST_UNIX || host == HOST_MACOS;
    }
    ru_cursor_take(&cursor, 2); /* the version needed */
    header->flags = (uint16_t)ru_zip_integer(&cursor, 2);
    header->method = (uint16_t)ru_zip_integer(&cursor, 2);
    ru_cursor_take(&cursor, 4); /* the time, which libarchive knows more kinds of */
    header->data_crc = (uint32_t)ru_zip_integer(&cursor, 4);
    header->compressed_size = ru_zip_integer(&cursor, 4);
    header->size = ru_zip_integer(&cursor, 4);
    const size_t name_length = (size_t)ru_zip_integer(&cursor, 2);
    const size_t extra_length = (size_t)ru_zip_integer(&cursor, 2);
    header->length = fixed_length + name_length + extra_length;
    if (central) {
        header->length += (size_t)ru_zip_integer(&cursor, 2); /* the comment */
        ru_cursor_take(&cursor, 4);                           /* disk and internal attributes */
        header->attributes = (uint32_t)ru_zip_integer(&cursor, 4);
        header->offset = ru_zip_integer(&cursor, 4);
    }

    RU_TRY(ru_zip_peek(in, header->length, &cursor, err));
    ru_cursor_take(&cursor, fixed_length);
    header->name = ru_cursor_take(&cursor, name_length);
    header->name_crc = (uint32_t)crc32_z(0, header->name.data, header->name.length);
    parse_extra(ru_cursor_over(ru_cursor_take(&cursor, extra_length)), header);
    return RSAUTL_OK;
}

/* The code of a self-extractor holds the signature too, but not the fields that follow it. */
static bool is_plausible_local(ru_span data)
{
    ru_cursor cursor = ru_cursor_over(ru_span_after(data, 4));
    const uint8_t version = ru_cursor_u8(&cursor);
    ru_cursor_take(&cursor, 3);
    const uint64_t method = ru_zip_integer(&cursor, 2);
    ru_cursor_take(&cursor, 16);
    const size_t name_length = (size_t)ru_zip_integer(&cursor, 2);
    ru_cursor_take(&cursor, 2);
    const ru_span name = ru_cursor_take(&cursor, name_length);
    return version < 100 && method < 100 && name.length > 0 &&
           memchr(name.data, 0, name.length) == NULL;
}

size_t ru_zip_find_local(ru_span data)
{
    for (size_t at = 0;; at++) {
        const uint8_t *found = memmem(data.data + at, data.length - at, "PK\3\4", 4);
        at = found == NULL ? data.length : (size_t)(found - data.data);
        if (found == NULL || is_plausible_local(ru_span_after(data, at))) {
            return at;
        }
    }
}

bool ru_zip_has_end(ru_span data)
{
    return data.length >= RU_ZIP_END_LENGTH &&
           memcmp(data.data + data.length - RU_ZIP_END_LENGTH, "PK\5\6", 4) == 0;
}
