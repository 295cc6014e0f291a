#include "base/buffer.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    SMALLEST_CAPACITY = 64
};

/* This does not use realloc, which would free the old content without wiping it. */
static bool grow(ru_buffer *buffer, size_t capacity)
{
    uint8_t *data = malloc(capacity);
    if (data == NULL) {
        return false;
    }
    if (buffer->length > 0) {
        memcpy(data, buffer->data, buffer->length);
    }
    ru_free_wiped(buffer->data, buffer->capacity);
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

rsautl_status ru_buffer_reserve(ru_buffer *buffer, size_t capacity, rsautl_error *err)
{
    if (capacity > buffer->capacity && !grow(buffer, capacity)) {
        return RU_FAIL_MEMORY(err);
    }
    return RSAUTL_OK;
}

uint8_t *ru_buffer_extend(ru_buffer *buffer, size_t length)
{
    if (buffer->failed || length > SIZE_MAX / 2 - buffer->length) {
        buffer->failed = true;
        return NULL;
    }
    const size_t needed = ru_max(buffer->length + length, SMALLEST_CAPACITY);
    if (needed > buffer->capacity && !grow(buffer, ru_max(needed, 2 * buffer->capacity))) {
        buffer->failed = true;
        return NULL;
    }
    buffer->length += length;
    return buffer->data + buffer->length - length;
}

void ru_buffer_put(ru_buffer *buffer, const void *data, size_t length)
{
    uint8_t *room = ru_buffer_extend(buffer, length);
    if (room != NULL && length > 0) {
        memcpy(room, data, length);
    }
}

void ru_buffer_put_span(ru_buffer *buffer, ru_span span)
{
    ru_buffer_put(buffer, span.data, span.length);
}

void ru_buffer_put_be(ru_buffer *buffer, uint64_t value, size_t width)
{
    uint8_t *room = ru_buffer_extend(buffer, width);
    if (room != NULL) {
        ru_store_be(room, value, width);
    }
}

rsautl_status ru_buffer_check(const ru_buffer *buffer, rsautl_error *err)
{
    return buffer->failed ? RU_FAIL_MEMORY(err) : RSAUTL_OK;
}

void ru_buffer_free(ru_buffer *buffer)
{
    ru_free_wiped(buffer->data, buffer->capacity);
    *buffer = (ru_buffer){0};
}
