#include "base/base64.h"

#include <openssl/evp.h>

#include "base/memory.h"

void ru_base64_put(ru_buffer *out, ru_span bytes, ru_base64_form form)
{
    const size_t padded = 4 * ru_div_up(bytes.length, 3);
    uint8_t *text = ru_buffer_extend(out, padded + 1); /* OpenSSL adds a NUL */
    if (text != NULL) {
        EVP_EncodeBlock(text, bytes.data, (int)bytes.length);
        out->length -= 1 + (form == RU_BASE64_PADDED ? 0 : padded - ru_div_up(4 * bytes.length, 3));
    }
}

/* The last two or three characters give one or two bytes, and their spare bits must be zero. */
static bool decode_tail(ru_span text, uint8_t *out)
{
    uint8_t group[4] = {'A', 'A', 'A', 'A'};
    uint8_t bytes[3] = {0};
    memcpy(group, text.data, text.length);
    const bool valid = EVP_DecodeBlock(bytes, group, 4) == 3 && bytes[text.length - 1] == 0;
    memcpy(out, bytes, text.length - 1);
    ru_wipe(group, sizeof group);
    ru_wipe(bytes, sizeof bytes);
    return valid;
}

bool ru_base64_decode(ru_span text, ru_base64_form form, ru_buffer *out)
{
    if (text.length == 0) {
        return true;
    }
    if (form == RU_BASE64_PADDED && text.length % 4 != 0) {
        return false;
    }
    for (size_t i = 0; form == RU_BASE64_PADDED && i < 2; i++) {
        text.length -= text.data[text.length - 1] == '=';
    }
    /* OpenSSL takes "=" anywhere as zero bits. It also skips blanks, which the count then shows. */
    const size_t tail = text.length % 4;
    const size_t body = text.length - tail;
    const size_t size = body / 4 * 3;
    if (tail == 1 || memchr(text.data, '=', text.length) != NULL) {
        return false;
    }
    uint8_t *bytes = ru_buffer_extend(out, size + (tail > 0 ? tail - 1 : 0));
    return bytes != NULL &&
           (body == 0 || EVP_DecodeBlock(bytes, text.data, (int)body) == (int)size) &&
           (tail == 0 || decode_tail(ru_span_after(text, body), bytes + size));
}
