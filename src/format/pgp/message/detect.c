#include "format/pgp/message/detect.h"

#include "stream/armor/armor.h"

/* How far we look past text or ignorable packets. */
#define SEARCH_LIMIT RU_MIB

/* The values that the first byte of each packet's body can have. */
static const char *first_bytes(ru_pgp_tag tag)
{
    switch (tag) {
    case RU_PGP_TAG_PUBLIC_SESSION:
    case RU_PGP_TAG_ONE_PASS:
        return "\3\6";
    case RU_PGP_TAG_SIGNATURE:
    case RU_PGP_TAG_SYMMETRIC_SESSION:
    case RU_PGP_TAG_SECRET_KEY:
    case RU_PGP_TAG_PUBLIC_KEY:
        return "\4\5\6";
    case RU_PGP_TAG_COMPRESSED:
        return "\1\2\3";
    case RU_PGP_TAG_MARKER:
        return "P";
    case RU_PGP_TAG_LITERAL:
        return "btu";
    case RU_PGP_TAG_SEIPD:
    case RU_PGP_TAG_OCB:
        return "\1\2";
    default:
        return "";
    }
}

static bool is_known(ru_pgp_tag tag, uint8_t first)
{
    return first != 0 && strchr(first_bytes(tag), first) != NULL;
}

bool ru_pgp_is_ignorable(const ru_pgp_header *header, uint8_t first)
{
    const ru_pgp_tag tag = header->tag;
    if (tag == RU_PGP_TAG_PUBLIC_SESSION || tag == RU_PGP_TAG_SYMMETRIC_SESSION) {
        return header->extent == RU_PGP_WHOLE && !is_known(tag, first);
    }
    return header->extent != RU_PGP_UNBOUNDED && ru_pgp_tag_is_ignorable(tag);
}

rsautl_status ru_pgp_detect_binary(rsautl_source *in, bool *found, rsautl_error *err)
{
    *found = false;
    for (size_t offset = 0; offset <= SEARCH_LIMIT;) {
        ru_span start;
        RU_TRY(ru_source_peek(in, offset + RU_PGP_HEADER_MAX + 1, &start, err));
        ru_cursor cursor = ru_cursor_over(ru_span_after(start, ru_min(offset, start.length)));
        ru_pgp_header header;
        if (!ru_pgp_header_read(&cursor, &header)) {
            return RSAUTL_OK;
        }
        const size_t body = start.length - cursor.rest.length;
        const uint8_t first =
            header.extent == RU_PGP_WHOLE && header.length == 0 ? 0 : ru_cursor_u8(&cursor);
        /* UTF-8 can look like an ignorable packet, so a byte that no text has must follow one. */
        *found = is_known(header.tag, first) && (offset == 0 || first < '\t');
        if (*found || header.extent != RU_PGP_WHOLE || header.length >= 1024 * RU_MIB ||
            !ru_pgp_is_ignorable(&header, first)) {
            return RSAUTL_OK;
        }
        offset = body + header.length;
    }
    /* Text and random bytes hardly ever pass for so long a run of ignorable packets. */
    *found = true;
    return RSAUTL_OK;
}

/*
 * The search for armor doubles its reach, so that a pipe is not kept waiting for a megabyte. It
 * ends at a NUL, or an archive would pass for an armored file within it.
 */
rsautl_status ru_pgp_detect(rsautl_source *in, bool *found, rsautl_error *err)
{
    RU_TRY(ru_pgp_detect_binary(in, found, err));
    ru_span text;
    for (size_t reach = 16; !*found; reach = ru_min(2 * text.length, SEARCH_LIMIT)) {
        RU_TRY(ru_source_peek(in, reach, &text, err));
        text.length = strnlen((const char *)text.data, ru_min(text.length, SEARCH_LIMIT));
        *found = ru_armor_detect(text) != RU_ARMOR_NONE;
        if (text.length < reach || text.length == SEARCH_LIMIT) {
            break;
        }
    }
    return RSAUTL_OK;
}
