/*
 * The bounded reader that parsers go through. Reading past the end gives zeros or an empty span
 * and sets `overrun` for good, so a run of reads needs one check at its end.
 */
#ifndef RU_BASE_CURSOR_H
#define RU_BASE_CURSOR_H

#include "base/bytes.h"

typedef struct ru_cursor {
    ru_span rest;
    bool overrun;
} ru_cursor;

static inline ru_cursor ru_cursor_over(ru_span span)
{
    return (ru_cursor){span, false};
}

static inline ru_span ru_cursor_take(ru_cursor *cursor, size_t length)
{
    ru_span taken = {cursor->rest.data, 0};
    if (length > cursor->rest.length) {
        cursor->overrun = true;
        cursor->rest.length = 0;
    } else if (length > 0) {
        taken.length = length;
        cursor->rest.data += length;
        cursor->rest.length -= length;
    }
    return taken;
}

static inline ru_span ru_cursor_take_rest(ru_cursor *cursor)
{
    return ru_cursor_take(cursor, cursor->rest.length);
}

/* A big-endian integer of 1 to 8 bytes. */
static inline uint64_t ru_cursor_be(ru_cursor *cursor, size_t width)
{
    const ru_span bytes = ru_cursor_take(cursor, width);
    return ru_load_be(bytes.data, bytes.length);
}

static inline uint8_t ru_cursor_u8(ru_cursor *cursor)
{
    return (uint8_t)ru_cursor_be(cursor, 1);
}

static inline uint16_t ru_cursor_be16(ru_cursor *cursor)
{
    return (uint16_t)ru_cursor_be(cursor, 2);
}

static inline uint32_t ru_cursor_be32(ru_cursor *cursor)
{
    return (uint32_t)ru_cursor_be(cursor, 4);
}

/* True when everything, and no more, has been read. */
static inline bool ru_cursor_done(const ru_cursor *cursor)
{
    return !cursor->overrun && cursor->rest.length == 0;
}

#endif
