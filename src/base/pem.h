/*
 * Finding PEM blocks in text. OpenSSL's own reader skips a block that is indented, follows a byte
 * order mark or shares its first line with other text, and so would choose the wrong key.
 */
#ifndef RU_BASE_PEM_H
#define RU_BASE_PEM_H

#include "base/buffer.h"
#include "base/cursor.h"

typedef struct ru_pem_block {
    ru_span before; /* the text that was passed over */
    char label[48];
    ru_span body; /* between the two marker lines */
    bool is_whole;
} ru_pem_block;

/* Moves past the next block. False if there is none, and then only `before` is set. */
bool ru_pem_next(ru_cursor *text, ru_pem_block *block);

/*
 * Fills two empty buffers: the header lines as a string, and the bytes of the base64. A block that
 * is damaged or cut off gives `refusal`.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pem_decode(const ru_pem_block *block, rsautl_status refusal,
                                              ru_buffer *headers, ru_buffer *der,
                                              rsautl_error *err);

/* Whether `text` is UTF-16: it has that byte order mark, or starts as ASCII with a NUL in turn. */
bool ru_text_is_utf16(ru_span text);

/* The hint for text that was saved as UTF-16 or pasted from JSON. It is empty for any other. */
const char *ru_pem_hint(ru_span text);

#endif
