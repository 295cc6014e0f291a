/* Borrowed text. None of this is for the bytes of a secret, only for where it starts and ends. */
#ifndef RU_BASE_TEXT_H
#define RU_BASE_TEXT_H

#include <strings.h>

#include "base/cursor.h"

static inline ru_span ru_span_of(const char *text)
{
    return (ru_span){(const uint8_t *)text, strlen(text)};
}

static inline bool ru_is_blank(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* Without the blanks and line ends at either end. */
static inline ru_span ru_span_trim(ru_span text)
{
    while (text.length > 0 && ru_is_blank(text.data[0])) {
        text = ru_span_after(text, 1);
    }
    while (text.length > 0 && ru_is_blank(text.data[text.length - 1])) {
        text.length--;
    }
    return text;
}

/* Whether `text` starts with `prefix`, in either letter case. */
static inline bool ru_text_starts_with(ru_span text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return text.length >= length && strncasecmp((const char *)text.data, prefix, length) == 0;
}

/* Where `text` first holds `word`, or its length. */
static inline size_t ru_text_find(ru_span text, const char *word)
{
    const uint8_t *found =
        text.length > 0 ? memmem(text.data, text.length, word, strlen(word)) : NULL;
    return found != NULL ? (size_t)(found - text.data) : text.length;
}

/* Takes what comes before `separator`, or all that is left, and moves past the separator. */
static inline ru_span ru_cursor_field(ru_cursor *cursor, uint8_t separator)
{
    const ru_span rest = cursor->rest;
    const uint8_t *end = rest.length > 0 ? memchr(rest.data, separator, rest.length) : NULL;
    const size_t length = end != NULL ? (size_t)(end - rest.data) : rest.length;
    ru_cursor_take(cursor, length + (end != NULL));
    return (ru_span){rest.data, length};
}

#endif
