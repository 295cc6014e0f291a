#include "archive/zip_record.h"

#include <iconv.h>
#include <sys/stat.h>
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
enum {
    DOS_FOLDER = 0x10
};

uint64_t ru_zip_integer(ru_cursor *cursor, size_t width)
{
    const ru_span bytes = ru_cursor_take(cursor, width);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.length; i++) {
        value |= (uint64_t)bytes.data[i] << (8 * i);
    }
    return value;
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
        } else if (id == EXTRA_UNICODE_PATH && ru_cursor_u8(&field) == 1 &&
                   ru_zip_integer(&field, 4) == header->name_crc) {
            header->unicode_name = ru_cursor_take_rest(&field);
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

/* Writes up to `room` bytes, the NUL included. *valid says whether `text` is in that charset. */
static rsautl_status to_utf8(const char *charset, char *text, char *utf8, size_t room, bool *valid,
                             rsautl_error *err)
{
    iconv_t converter = iconv_open("UTF-8", charset);
    if ((intptr_t)converter == -1) {
        return RU_FAIL_ERRNO(err, NULL, "cannot convert a member's name to UTF-8");
    }
    size_t left = strlen(text) + 1;
    *valid = iconv(converter, &text, &left, &utf8, &room) != (size_t)-1;
    iconv_close(converter);
    return RSAUTL_OK;
}

/*
 * Turns backslashes into slashes. Shift JIS, GBK and Big5 also use the backslash's code as the
 * second byte of a character, so with `maybe_double_byte` any that could be one is left alone.
 */
static void mend_separators(char *path, bool maybe_double_byte)
{
    bool second_in_gbk = false;
    bool second_in_sjis = false;
    for (; *path != '\0'; path++) {
        const unsigned char byte = (unsigned char)*path;
        if (byte == '\\' && !second_in_gbk && !second_in_sjis) {
            *path = '/';
        }
        const bool can_lead = maybe_double_byte && byte > 0x80;
        const bool alone_in_sjis = (byte >= 0xa0 && byte < 0xe0) || byte > 0xfc;
        second_in_gbk = can_lead && !second_in_gbk;
        second_in_sjis = can_lead && !second_in_sjis && !alone_in_sjis;
    }
}

static ru_member_kind kind_of(const ru_zip_header *header, const char *path)
{
    if (path[0] != '\0' && path[strlen(path) - 1] == '/') {
        return RU_MEMBER_FOLDER;
    }
    const uint32_t type = header->from_unix ? (header->attributes >> 16) & S_IFMT : 0;
    if (type == S_IFLNK) {
        return RU_MEMBER_LINK;
    }
    /* zip gives what it reads from a pipe or a terminal the type of that: it is a file. */
    if (header->size > 0 || type == S_IFREG) {
        return RU_MEMBER_FILE;
    }
    if (type == S_IFDIR || (header->attributes & DOS_FOLDER) != 0) {
        return RU_MEMBER_FOLDER;
    }
    return type == S_IFCHR || type == S_IFBLK || type == S_IFSOCK ? RU_MEMBER_SPECIAL
                                                                  : RU_MEMBER_FILE;
}

rsautl_status ru_zip_describe(const ru_zip_header *header, ru_members *members, ru_member *member,
                              rsautl_error *err)
{
    /* One byte over the limit is enough for the name to be refused. */
    char raw[RU_MEMBER_NAME_MAX + 2];
    char path[3 * sizeof raw];
    const ru_span name = header->unicode_name.length > 0 ? header->unicode_name : header->name;
    const size_t length = ru_min(name.length, sizeof raw - 1);
    memcpy(raw, name.data, length);
    raw[length] = '\0';
    if (strlen(raw) != length) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the name of " RU_MEMBER_LABEL " holds a zero byte",
                       raw);
    }
    /* The header's UTF-8 flag is no guide: macOS and zip write UTF-8 without it. */
    bool is_utf8;
    RU_TRY(to_utf8("UTF-8", raw, path, sizeof path, &is_utf8, err));
    if (!header->from_unix) {
        mend_separators(raw, !is_utf8);
    }
    RU_TRY(to_utf8(is_utf8 ? "UTF-8" : "CP437", raw, path, sizeof path, &is_utf8, err));
    member->kind = kind_of(header, path);
    return ru_members_name(members, member, path, err);
}
