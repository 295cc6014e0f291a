/* What armor's writer and reader share: the lines around a block, and its checksum. */
#ifndef RU_STREAM_ARMOR_LINES_H
#define RU_STREAM_ARMOR_LINES_H

#include "base/libgcrypt.h"
#include "stream/armor/armor.h"

#define RU_ARMOR_DASHES "-----"
#define RU_ARMOR_BEGIN RU_ARMOR_DASHES "BEGIN PGP "
#define RU_ARMOR_END RU_ARMOR_DASHES "END PGP "

/* An equals sign and four characters. */
#define RU_ARMOR_CHECKSUM_LENGTH 5

/*
 * The kind of block that `line` begins, if any; then *label is what stands before the closing
 * dashes and *rest what follows them, without blanks.
 */
ru_armor_kind ru_armor_parse_begin(ru_span line, ru_span *label, ru_span *rest);

/* Feed it with gcry_md_write and free it with gcry_md_close. */
RSAUTL_MUST_CHECK rsautl_status ru_armor_checksum_new(gcry_md_hd_t *checksum, rsautl_error *err);

/* Ends the checksum and gives it as a string. */
void ru_armor_checksum_text(gcry_md_hd_t checksum, char text[RU_ARMOR_CHECKSUM_LENGTH + 1]);

/* Spaces, tabs, line ends and other control characters. */
static inline bool ru_armor_is_blank(uint8_t byte)
{
    return byte <= ' ';
}

static inline size_t ru_armor_count_blanks(ru_span text)
{
    size_t count = 0;
    while (count < text.length && ru_armor_is_blank(text.data[count])) {
        count++;
    }
    return count;
}

#endif
