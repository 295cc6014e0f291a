#include "format/age/header.h"

#include <openssl/crypto.h>
#include <stdlib.h>

#include "base/base64.h"
#include "base/memory.h"
#include "base/text.h"

#define VERSION_LINE RU_AGE_MAGIC "v1"
#define ARROW "-> "
#define DASHES "---"

enum {
    LINE_WIDTH = 64,
    LINE_BYTES = 48
};

ru_span ru_age_word(const ru_age_stanza *stanza, size_t index)
{
    ru_cursor words = ru_cursor_over(ru_buffer_span(&stanza->words));
    while (index-- > 0) {
        ru_cursor_field(&words, ' ');
    }
    return ru_cursor_field(&words, ' ');
}

bool ru_age_word_is(const ru_age_stanza *stanza, size_t index, const char *text)
{
    return ru_span_equal(ru_age_word(stanza, index), ru_span_of(text));
}

static rsautl_status decode_exactly(ru_span text, uint8_t *out, size_t size, bool *valid,
                                    rsautl_error *err)
{
    ru_buffer bytes = {0};
    *valid = ru_base64_decode(text, RU_BASE64_UNPADDED, &bytes) && bytes.length == size;
    if (*valid) {
        memcpy(out, bytes.data, size);
    }
    const rsautl_status status = ru_buffer_check(&bytes, err);
    ru_buffer_free(&bytes);
    return status;
}

rsautl_status ru_age_decode_word(const ru_age_stanza *stanza, size_t index, uint8_t *out,
                                 size_t size, bool *valid, rsautl_error *err)
{
    return decode_exactly(ru_age_word(stanza, index), out, size, valid, err);
}

void ru_age_add_word(ru_age_stanza *stanza, ru_span bytes)
{
    ru_buffer_put(&stanza->words, " ", 1);
    ru_base64_put(&stanza->words, bytes, RU_BASE64_UNPADDED);
}

void ru_age_stanza_clear(ru_age_stanza *stanza)
{
    ru_buffer_free(&stanza->words);
    ru_buffer_free(&stanza->body);
}

void ru_age_put_stanza(ru_buffer *out, const char *prefix, const ru_age_stanza *stanza)
{
    out->failed |= stanza->words.failed || stanza->body.failed;
    ru_buffer_put_span(out, RU_SPAN_LITERAL(ARROW));
    ru_buffer_put_span(out, ru_span_of(prefix));
    ru_buffer_put_span(out, ru_buffer_span(&stanza->words));
    ru_buffer_put(out, "\n", 1);
    ru_cursor body = ru_cursor_over(ru_buffer_span(&stanza->body));
    ru_span line;
    do {
        line = ru_cursor_take(&body, ru_min(LINE_BYTES, body.rest.length));
        ru_base64_put(out, line, RU_BASE64_UNPADDED);
        ru_buffer_put(out, "\n", 1);
    } while (line.length == LINE_BYTES);
}

static rsautl_status refuse_malformed(const char *what, rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_DATA, "the age header is damaged: %s", what);
}

/* Appends a line to `transcript`, and lends it without its LF until the next one. */
static rsautl_status read_line(rsautl_source *in, ru_buffer *transcript, ru_span *line,
                               rsautl_error *err)
{
    const size_t start = transcript->length;
    for (const uint8_t *end = NULL; end == NULL;) {
        ru_span next;
        RU_TRY(ru_source_peek(in, 1, &next, err));
        if (next.length == 0) {
            return RU_FAIL(err, RSAUTL_ERR_DATA, "is cut off inside its age header");
        }
        end = memchr(next.data, '\n', next.length);
        next.length = end != NULL ? (size_t)(end - next.data) + 1 : next.length;
        if (next.length > RU_AGE_HEADER_MAX - transcript->length) {
            return RU_FAIL(err, RSAUTL_ERR_DATA, "the age header is over the limit of %zu MiB",
                           RU_AGE_HEADER_MAX / RU_MIB);
        }
        ru_buffer_put_span(transcript, next);
        RU_TRY(ru_buffer_check(transcript, err));
        ru_source_consume(in, next.length);
    }
    *line = (ru_span){transcript->data + start, transcript->length - start - 1};
    return RSAUTL_OK;
}

/* Words are not empty, and have only visible ASCII. */
static bool are_words(ru_span text)
{
    uint8_t previous = ' ';
    for (size_t i = 0; i < text.length; previous = text.data[i++]) {
        if (text.data[i] < ' ' || text.data[i] > '~' || (text.data[i] == ' ' && previous == ' ')) {
            return false;
        }
    }
    return previous != ' ';
}

static rsautl_status read_after_first_line(rsautl_source *in, ru_buffer *transcript, ru_span line,
                                           ru_age_stanza *stanza, rsautl_error *err)
{
    const ru_span arrow = RU_SPAN_LITERAL(ARROW);
    if (!ru_span_starts_with(line, arrow) || !are_words(ru_span_after(line, arrow.length))) {
        return refuse_malformed("a stanza's first line is malformed", err);
    }
    ru_buffer_put_span(&stanza->words, ru_span_after(line, arrow.length));
    RU_TRY(ru_buffer_check(&stanza->words, err));
    do {
        RU_TRY(read_line(in, transcript, &line, err));
        if (line.length > LINE_WIDTH ||
            !ru_base64_decode(line, RU_BASE64_UNPADDED, &stanza->body)) {
            RU_TRY(ru_buffer_check(&stanza->body, err));
            return refuse_malformed("a stanza's body is malformed", err);
        }
    } while (line.length == LINE_WIDTH);
    return RSAUTL_OK;
}

rsautl_status ru_age_read_stanza(rsautl_source *in, ru_buffer *transcript, ru_age_stanza *stanza,
                                 rsautl_error *err)
{
    ru_span line;
    RU_TRY(read_line(in, transcript, &line, err));
    return read_after_first_line(in, transcript, line, stanza, err);
}

rsautl_status ru_age_header_add(ru_age_header *header, rsautl_status refusal,
                                ru_age_stanza **stanza, rsautl_error *err)
{
    if (header->count == RU_AGE_STANZAS_MAX) {
        return RU_FAIL(err, refusal, "the age header is over the limit of %d recipients",
                       RU_AGE_STANZAS_MAX);
    }
    if (header->stanzas == NULL) {
        header->stanzas = calloc(RU_AGE_STANZAS_MAX, sizeof *header->stanzas);
    }
    if (header->stanzas == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    *stanza = &header->stanzas[header->count++];
    return RSAUTL_OK;
}

static rsautl_status check_version(ru_span line, rsautl_error *err)
{
    if (ru_span_equal(line, RU_SPAN_LITERAL(VERSION_LINE))) {
        return RSAUTL_OK;
    }
    if (ru_span_starts_with(line, RU_SPAN_LITERAL(VERSION_LINE "\r"))) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA,
                            "copy the original again as binary, or encrypt with -a",
                            "is a binary age file whose line ends were changed to CRLF");
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "it is damaged, or a newer age wrote it",
                        "does not start with the line " VERSION_LINE);
}

rsautl_status ru_age_header_read(rsautl_source *in, ru_age_header *header, rsautl_error *err)
{
    const ru_span mac_mark = RU_SPAN_LITERAL(DASHES " ");
    ru_span line;
    RU_TRY(read_line(in, &header->text, &line, err));
    RU_TRY(check_version(line, err));
    RU_TRY(read_line(in, &header->text, &line, err));
    do {
        ru_age_stanza *stanza = NULL;
        RU_TRY(ru_age_header_add(header, RSAUTL_ERR_DATA, &stanza, err));
        RU_TRY(read_after_first_line(in, &header->text, line, stanza, err));
        RU_TRY(read_line(in, &header->text, &line, err));
    } while (!ru_span_starts_with(line, mac_mark));
    bool valid = false;
    RU_TRY(decode_exactly(ru_span_after(line, mac_mark.length), header->mac, sizeof header->mac,
                          &valid, err));
    header->text.length = (size_t)(line.data - header->text.data) + strlen(DASHES);
    return valid ? RSAUTL_OK : refuse_malformed("its MAC is malformed", err);
}

static rsautl_status compute_mac(const ru_buffer *text, const ru_age_file_key *file_key,
                                 uint8_t mac[RU_AGE_KEY_SIZE], rsautl_error *err)
{
    uint8_t key[RU_AGE_KEY_SIZE];
    rsautl_status status =
        ru_age_hkdf(RU_SPAN_ARRAY(file_key->bytes), (ru_span){0}, "header", key, err);
    if (status == RSAUTL_OK) {
        status = ru_age_hmac(RU_SPAN_ARRAY(key), ru_buffer_span(text), mac, err);
    }
    ru_wipe(key, sizeof key);
    return status;
}

rsautl_status ru_age_header_verify(const ru_age_header *header, const ru_age_file_key *file_key,
                                   bool *valid, rsautl_error *err)
{
    uint8_t mac[RU_AGE_KEY_SIZE];
    RU_TRY(compute_mac(&header->text, file_key, mac, err));
    *valid = CRYPTO_memcmp(mac, header->mac, sizeof mac) == 0;
    ru_wipe(mac, sizeof mac);
    return RSAUTL_OK;
}

rsautl_status ru_age_header_write(const ru_age_header *header, const ru_age_file_key *file_key,
                                  ru_buffer *out, rsautl_error *err)
{
    ru_buffer_put_span(out, RU_SPAN_LITERAL(VERSION_LINE "\n"));
    for (size_t i = 0; i < header->count; i++) {
        ru_age_put_stanza(out, "", &header->stanzas[i]);
    }
    ru_buffer_put_span(out, RU_SPAN_LITERAL(DASHES));
    RU_TRY(ru_buffer_check(out, err));
    uint8_t mac[RU_AGE_KEY_SIZE];
    RU_TRY(compute_mac(out, file_key, mac, err));
    ru_buffer_put(out, " ", 1);
    ru_base64_put(out, RU_SPAN_ARRAY(mac), RU_BASE64_UNPADDED);
    ru_buffer_put(out, "\n", 1);
    if (out->length > RU_AGE_HEADER_MAX) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "give fewer recipients",
                            "the age header would be over the limit of %zu MiB",
                            RU_AGE_HEADER_MAX / RU_MIB);
    }
    return ru_buffer_check(out, err);
}

void ru_age_header_clear(ru_age_header *header)
{
    for (size_t i = 0; i < header->count; i++) {
        ru_age_stanza_clear(&header->stanzas[i]);
    }
    free(header->stanzas);
    ru_buffer_free(&header->text);
    *header = (ru_age_header){0};
}
