#include "archive/zip_name.h"

#include <iconv.h>
#include <sys/stat.h>

#define DOS_FOLDER 0x10

/* One byte over the limit is enough for a name to be refused. */
#define RAW_SIZE ((size_t)RU_MEMBER_NAME_MAX + 2)
#define PATH_SIZE (4 * RAW_SIZE)

/* *valid says whether `text` is in that character set. */
static rsautl_status to_utf8(const char *charset, char *text, char utf8[PATH_SIZE], bool *valid,
                             rsautl_error *err)
{
    iconv_t converter = iconv_open("UTF-8", charset);
    if ((intptr_t)converter == -1) {
        return RU_FAIL_ERRNO(err, NULL, "cannot convert a member's name to UTF-8");
    }
    size_t room = PATH_SIZE;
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

static bool is_ascii(const char *text)
{
    while (*text != '\0' && (unsigned char)*text < 0x80) {
        text++;
    }
    return *text == '\0';
}

/* The lack of the UTF-8 flag is no guide: macOS and zip write UTF-8 without it. */
static rsautl_status decode(char *raw, const char *charset, bool from_unix, char path[PATH_SIZE],
                            rsautl_error *err)
{
    bool valid = true;
    if (charset == NULL && is_ascii(raw)) {
        memcpy(path, raw, strlen(raw) + 1);
    } else {
        RU_TRY(to_utf8(charset != NULL ? charset : "UTF-8", raw, path, &valid, err));
    }
    if (!valid && charset != NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "try another character set with --names",
                            "the name of " RU_MEMBER_LABEL " is not valid %s", raw, charset);
    }
    if (!from_unix) {
        mend_separators(valid ? path : raw, !valid);
    }
    return valid ? RSAUTL_OK : to_utf8("CP437", raw, path, &valid, err);
}

rsautl_status ru_zip_describe(ru_archive *archive, const ru_zip_header *header, ru_member *member,
                              rsautl_error *err)
{
    char raw[RAW_SIZE];
    char path[PATH_SIZE];
    const bool has_unicode_name = header->unicode_name.length > 0;
    const ru_span name = has_unicode_name ? header->unicode_name : header->name;
    const size_t length = ru_min(name.length, sizeof raw - 1);
    memcpy(raw, name.data, length);
    raw[length] = '\0';
    if (strlen(raw) != length) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the name of " RU_MEMBER_LABEL " holds a zero byte",
                       raw);
    }
    const bool is_unicode = has_unicode_name || (header->flags & RU_ZIP_UTF8) != 0;
    RU_TRY(decode(raw, is_unicode ? NULL : archive->names, header->from_unix, path, err));
    if (member->kind == RU_MEMBER_FILE) {
        member->kind = kind_of(header, path);
    }
    /* Some writers put the Unicode name in only one of the two headers. */
    if (member->zip.has_unicode_name && !has_unicode_name) {
        return RSAUTL_OK;
    }
    member->zip.has_unicode_name = has_unicode_name;
    return ru_members_name(&archive->members, member, path, err);
}
