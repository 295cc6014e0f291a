/* Borrowed bytes, and integers in them. */
#ifndef RU_BASE_BYTES_H
#define RU_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define RU_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define RU_KIB ((size_t)1 << 10)
#define RU_MIB ((size_t)1 << 20)

typedef struct ru_span {
    const uint8_t *data;
    size_t length;
} ru_span;

/* A string literal without its terminator. */
#define RU_SPAN_LITERAL(text) ((ru_span){(const uint8_t *)("" text), sizeof(text) - 1})

static inline size_t ru_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t ru_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* The smaller of a length in memory and a length in a stream. */
static inline size_t ru_clamp(size_t length, uint64_t limit)
{
    return limit < length ? (size_t)limit : length;
}

static inline size_t ru_div_up(size_t a, size_t b)
{
    return a / b + (a % b != 0);
}

/* What follows the first `length` bytes, which the span must have. */
static inline ru_span ru_span_after(ru_span span, size_t length)
{
    return length > 0 ? (ru_span){span.data + length, span.length - length} : span;
}

/* What comes before the first CR or LF. */
static inline ru_span ru_span_first_line(ru_span text)
{
    size_t length = 0;
    while (length < text.length && text.data[length] != '\n' && text.data[length] != '\r') {
        length++;
    }
    return (ru_span){text.data, length};
}

/* Not for secrets. */
static inline bool ru_span_starts_with(ru_span span, ru_span prefix)
{
    return span.length >= prefix.length &&
           (prefix.length == 0 || memcmp(span.data, prefix.data, prefix.length) == 0);
}

/* Not for secrets. */
static inline bool ru_span_equal(ru_span a, ru_span b)
{
    return a.length == b.length && ru_span_starts_with(a, b);
}

/* Big-endian integers of 1 to 8 bytes. */
static inline uint64_t ru_load_be(const uint8_t *in, size_t width)
{
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++) {
        value = value << 8 | in[i];
    }
    return value;
}

static inline void ru_store_be(uint8_t *out, uint64_t value, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        out[i] = (uint8_t)(value >> (8 * (width - 1 - i)));
    }
}

/* Little-endian integers of up to 8 bytes. */
static inline uint64_t ru_load_le(const uint8_t *in, size_t width)
{
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++) {
        value |= (uint64_t)in[i] << (8 * i);
    }
    return value;
}

static inline void ru_store_le(uint8_t *out, uint64_t value, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        out[i] = (uint8_t)(value >> (8 * i));
    }
}

/* For the calls that only read their input, although its type has no const. */
static inline void *ru_without_const(const void *data)
{
    const union {
        const void *constant;
        void *plain;
    } pointer = {data};
    return pointer.plain;
}

#endif
