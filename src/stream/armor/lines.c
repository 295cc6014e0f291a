#include "stream/armor/lines.h"

#include <openssl/evp.h>

#include "base/text.h"

#define CRC24_SIZE 3

static const char *const labels[] = {
    [RU_ARMOR_NONE] = "",
    [RU_ARMOR_MESSAGE] = "MESSAGE",
    [RU_ARMOR_PUBLIC_KEY] = "PUBLIC KEY BLOCK",
    [RU_ARMOR_PRIVATE_KEY] = "PRIVATE KEY BLOCK",
    [RU_ARMOR_SIGNATURE] = "SIGNATURE",
    [RU_ARMOR_SIGNED_TEXT] = "SIGNED MESSAGE",
    [RU_ARMOR_OTHER] = "ARMORED FILE",
};

const char *ru_armor_label(ru_armor_kind kind)
{
    return labels[kind];
}

static bool skip_prefix(ru_cursor *cursor, ru_span prefix)
{
    const bool found = ru_span_starts_with(cursor->rest, prefix);
    ru_cursor_take(cursor, found ? prefix.length : 0);
    return found;
}

ru_armor_kind ru_armor_parse_begin(ru_span line, ru_span *label, ru_span *rest)
{
    const ru_span dashes = RU_SPAN_LITERAL(RU_ARMOR_DASHES);
    ru_cursor cursor = ru_cursor_over(line);
    ru_cursor_take(&cursor, ru_armor_count_blanks(cursor.rest));
    /* On any line, since files that each have a byte order mark get joined. */
    skip_prefix(&cursor, RU_SPAN_LITERAL("\xef\xbb\xbf"));
    ru_cursor_take(&cursor, ru_armor_count_blanks(cursor.rest));
    if (!skip_prefix(&cursor, RU_SPAN_LITERAL(RU_ARMOR_BEGIN))) {
        return RU_ARMOR_NONE;
    }
    const uint8_t *end = memmem(cursor.rest.data, cursor.rest.length, dashes.data, dashes.length);
    if (end == NULL) {
        return RU_ARMOR_NONE;
    }
    *label = ru_cursor_take(&cursor, (size_t)(end - cursor.rest.data));
    ru_cursor_take(&cursor, dashes.length);
    ru_cursor_take(&cursor, ru_armor_count_blanks(cursor.rest));
    *rest = cursor.rest;
    for (ru_armor_kind kind = RU_ARMOR_MESSAGE; kind < RU_ARMOR_OTHER; kind++) {
        if (ru_span_equal(*label, ru_span_of(labels[kind]))) {
            return kind;
        }
    }
    return RU_ARMOR_OTHER;
}

ru_armor_kind ru_armor_detect(ru_span text)
{
    ru_armor_kind kind = RU_ARMOR_NONE;
    for (ru_cursor cursor = ru_cursor_over(text);
         kind == RU_ARMOR_NONE && cursor.rest.length > 0;) {
        const ru_span line = ru_span_first_line(cursor.rest);
        ru_span label;
        ru_span rest;
        kind = ru_armor_parse_begin(line, &label, &rest);
        ru_cursor_take(&cursor, line.length + 1);
    }
    return kind;
}

rsautl_status ru_armor_checksum_new(gcry_md_hd_t *checksum, rsautl_error *err)
{
    RU_TRY(ru_gcrypt_start(err));
    return ru_gcrypt_check(gcry_md_open(checksum, GCRY_MD_CRC24_RFC2440, 0),
                           "cannot set up the armor's checksum", err);
}

void ru_armor_checksum_text(gcry_md_hd_t checksum, char text[RU_ARMOR_CHECKSUM_LENGTH + 1])
{
    text[0] = '=';
    EVP_EncodeBlock((uint8_t *)text + 1, gcry_md_read(checksum, 0), CRC24_SIZE);
}
