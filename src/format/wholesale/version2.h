/* The layout of version 2. */
#ifndef RU_FORMAT_WHOLESALE_VERSION2_H
#define RU_FORMAT_WHOLESALE_VERSION2_H

#include "format/wholesale/block.h"

#define RU_WHOLESALE2_KEY_ID_SIZE 8
#define RU_WHOLESALE2_PREAMBLE_SIZE (RU_WHOLESALE_MAGIC_SIZE + RU_WHOLESALE2_KEY_ID_SIZE)
/* Block 0 carries the secret and then the content flags. */
#define RU_WHOLESALE2_HEADER_SIZE (RU_WHOLESALE_SECRET_SIZE + 1)
#define RU_WHOLESALE2_SIGNED_PARTS 3

typedef enum ru_wholesale2_content {
    RU_WHOLESALE2_COMPRESSED = 1,
    RU_WHOLESALE2_SIGNED = 2
} ru_wholesale2_content;

static inline void ru_wholesale2_preamble(const ru_key *key,
                                          uint8_t preamble[RU_WHOLESALE2_PREAMBLE_SIZE])
{
    ru_store_be(preamble, RU_WHOLESALE_MAGIC, 4);
    ru_store_be(preamble + 4, 2, 4);
    memcpy(preamble + RU_WHOLESALE_MAGIC_SIZE, key->digest, RU_WHOLESALE2_KEY_ID_SIZE);
}

/* The signature covers the file's secret, and thus every block, since their labels contain it. */
static inline void ru_wholesale2_signed_parts(ru_span preamble, ru_span header,
                                              ru_span parts[RU_WHOLESALE2_SIGNED_PARTS])
{
    parts[0] = RU_SPAN_LITERAL("rsautl wholesale sender\0");
    parts[1] = preamble;
    parts[2] = header;
}

#endif
