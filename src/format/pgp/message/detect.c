#include "format/pgp/message/decrypt.h"

#include "format/pgp/packet.h"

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
    case RU_PGP_TAG_CFB:
    case RU_PGP_TAG_OCB:
        return "\1\2";
    default:
        return "";
    }
}

bool ru_pgp_is_binary(ru_span start)
{
    ru_cursor in = ru_cursor_over(start);
    ru_pgp_header header;
    if (!ru_pgp_header_read(&in, &header)) {
        return false;
    }
    const uint8_t first = ru_cursor_u8(&in);
    return first != 0 && strchr(first_bytes(header.tag), first) != NULL;
}
