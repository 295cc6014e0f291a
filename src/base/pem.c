#include "base/pem.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <stdio.h>

#include "base/text.h"

bool ru_text_is_utf16(ru_span text)
{
    const uint8_t *start = text.data;
    return ru_span_starts_with(text, RU_SPAN_LITERAL("\xff\xfe")) ||
           ru_span_starts_with(text, RU_SPAN_LITERAL("\xfe\xff")) ||
           (text.length >= 4 && isprint(start[0] | start[1]) && isprint(start[2] | start[3]) &&
            ((start[0] | start[2]) == 0 || (start[1] | start[3]) == 0));
}

const char *ru_pem_hint(ru_span text)
{
    if (ru_text_is_utf16(text)) {
        return "it is saved as UTF-16; convert it: iconv -f UTF-16 -t UTF-8";
    }
    return ru_text_find(text, "\\n") < text.length && memchr(text.data, 0, text.length) == NULL
               ? "PEM must have real line ends, and not a literal \\n"
               : "";
}

/* Takes the text before `marker`, and the marker. Without one the cursor is overrun. */
static ru_span take_until(ru_cursor *text, const char *marker)
{
    const ru_span before = ru_cursor_take(text, ru_text_find(text->rest, marker));
    ru_cursor_take(text, strlen(marker));
    return before;
}

bool ru_pem_next(ru_cursor *text, ru_pem_block *block)
{
    block->before = take_until(text, "-----BEGIN ");
    if (text->overrun) {
        return false;
    }
    const ru_span label = take_until(text, "-----");
    snprintf(block->label, sizeof block->label, "%.*s",
             (int)ru_min(label.length, sizeof block->label), (const char *)label.data);
    block->body = take_until(text, "-----");
    block->is_whole = ru_span_starts_with(text->rest, RU_SPAN_LITERAL("END "));
    return true;
}

static ru_span take_line(ru_cursor *text)
{
    while (text->rest.length > 0 && isspace(text->rest.data[0])) {
        ru_cursor_take(text, 1);
    }
    return ru_cursor_take(text, ru_span_first_line(text->rest).length);
}

rsautl_status ru_pem_decode(const ru_pem_block *block, rsautl_status refusal, ru_buffer *headers,
                            ru_buffer *der, rsautl_error *err)
{
    ru_cursor lines = ru_cursor_over(block->body);
    ru_span base64 = lines.rest;
    for (ru_span line = take_line(&lines); ru_text_find(line, ":") < line.length;
         line = take_line(&lines)) {
        ru_buffer_put_span(headers, line);
        ru_buffer_put(headers, "\n", 1);
        base64 = lines.rest;
    }
    ru_buffer_put(headers, "", 1);
    RU_TRY(ru_buffer_check(headers, err));
    RU_TRY(ru_buffer_reserve(der, base64.length + 3, err));

    EVP_ENCODE_CTX *decoder = EVP_ENCODE_CTX_new();
    if (decoder == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    int length = 0;
    int rest = 0;
    EVP_DecodeInit(decoder);
    const bool decoded =
        EVP_DecodeUpdate(decoder, der->data, &length, base64.data, (int)base64.length) >= 0 &&
        EVP_DecodeFinal(decoder, der->data + length, &rest) == 1;
    EVP_ENCODE_CTX_free(decoder);
    der->length = (size_t)length + (size_t)rest;
    if (decoded && der->length > 0 && block->is_whole) {
        return RSAUTL_OK;
    }
    return RU_FAIL_HINT(err, refusal, ru_pem_hint(block->body), "the PEM block '%s' is %s",
                        block->label, block->is_whole ? "damaged" : "cut off");
}
