/*
 * A growing byte buffer that wipes what it held; {0} is an empty one. A failed allocation is
 * remembered, so a run of appends needs one ru_buffer_check at its end.
 */
#ifndef RU_BASE_BUFFER_H
#define RU_BASE_BUFFER_H

#include "base/bytes.h"
#include "base/error.h"

typedef struct ru_buffer {
    uint8_t *data;
    size_t length; /* the owner may set it to anything up to the capacity */
    size_t capacity;
    bool failed;
} ru_buffer;

/* Makes the capacity at least `capacity`, keeping the first `length` bytes. */
RSAUTL_MUST_CHECK rsautl_status ru_buffer_reserve(ru_buffer *buffer, size_t capacity,
                                                  rsautl_error *err);

/* Adds `length` bytes for the caller to fill. NULL when memory has run out. */
uint8_t *ru_buffer_extend(ru_buffer *buffer, size_t length);

void ru_buffer_put(ru_buffer *buffer, const void *data, size_t length);
void ru_buffer_put_span(ru_buffer *buffer, ru_span span);
void ru_buffer_put_be(ru_buffer *buffer, uint64_t value, size_t width);

RSAUTL_MUST_CHECK rsautl_status ru_buffer_check(const ru_buffer *buffer, rsautl_error *err);

/* Wipes and frees, leaving an empty buffer. */
void ru_buffer_free(ru_buffer *buffer);

static inline ru_span ru_buffer_span(const ru_buffer *buffer)
{
    return (ru_span){buffer->data, buffer->length};
}

#endif
