/* Base64 (RFC 4648) without line breaks, where only one spelling of any bytes is accepted. */
#ifndef RU_BASE_BASE64_H
#define RU_BASE_BASE64_H

#include "base/buffer.h"

typedef enum ru_base64_form {
    RU_BASE64_PADDED,
    RU_BASE64_UNPADDED
} ru_base64_form;

void ru_base64_put(ru_buffer *out, ru_span bytes, ru_base64_form form);

/* Appends the bytes. False if `text` is not canonical, or if `out` has run out of memory. */
bool ru_base64_decode(ru_span text, ru_base64_form form, ru_buffer *out);

#endif
