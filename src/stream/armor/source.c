/*
 * Only the BEGIN line and the headers are read as lines. After them blanks mean nothing, so any
 * indentation, line end and line length will do, and the first '=' or '-' starts the trailer.
 */
#include <openssl/evp.h>
#include <stdio.h>

#include "base/text.h"
#include "base/ui.h"
#include "stream/armor/lines.h"

/* How much of a line is looked at to tell what it is. */
#define LINE_VIEW 128
#define GROUP_CHARACTERS 4
#define GROUP_BYTES 3
#define GROUPS (8 * RU_KIB)
#define PADDING_MAX 2

typedef struct armor_source {
    rsautl_source base;
    rsautl_source *in;
    const rsautl_ui *ui;
    const char *name;
    char end_line[LINE_VIEW];
    bool ended;
    gcry_md_hd_t checksum;
    uint8_t text[GROUPS * GROUP_CHARACTERS]; /* base64 that is not yet decoded */
    size_t text_length;
    uint8_t bytes[GROUPS * GROUP_BYTES];
} armor_source;

static rsautl_status damaged(const char *reason, rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_DATA, "the ASCII armor is damaged: %s", reason);
}

static rsautl_status cut_off(rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_DATA, "the ASCII armor is cut off before its END line");
}

static size_t count_line(ru_span text)
{
    return ru_span_first_line(text).length;
}

/* Consumes the run of bytes that `count` measures, however long it is. */
static rsautl_status skip(rsautl_source *in, size_t (*count)(ru_span), rsautl_error *err)
{
    ru_span ahead;
    size_t length = 0;
    do {
        RU_TRY(ru_source_peek(in, 1, &ahead, err));
        length = count(ahead);
        ru_source_consume(in, length);
    } while (length > 0 && length == ahead.length);
    return RSAUTL_OK;
}

/* Shows the start of the next line that is not blank, or nothing at the end. */
static rsautl_status peek_line(rsautl_source *in, ru_span *line, rsautl_error *err)
{
    RU_TRY(skip(in, ru_armor_count_blanks, err));
    RU_TRY(ru_source_peek(in, LINE_VIEW, line, err));
    *line = ru_span_first_line((ru_span){line->data, ru_min(line->length, LINE_VIEW)});
    return RSAUTL_OK;
}

/* Binary OpenPGP has a version or an algorithm from 1 to 8 early on. NUL may be mere padding. */
static bool is_binary(ru_span line)
{
    bool binary = false;
    for (size_t i = 0; i < line.length; i++) {
        binary = binary || (line.data[i] != '\0' && line.data[i] < '\t');
    }
    return binary;
}

static rsautl_status find_begin(armor_source *self, ru_armor_kind *kind, rsautl_error *err)
{
    ru_span line;
    do {
        ru_span label;
        ru_span rest;
        RU_TRY(peek_line(self->in, &line, err));
        *kind = ru_armor_parse_begin(line, &label, &rest);
        if (*kind == RU_ARMOR_NONE && is_binary(line)) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "if files were joined, take them apart",
                                "there is binary data beside the ASCII armor");
        }
        if (*kind != RU_ARMOR_NONE && rest.length > 0) {
            return damaged(ru_span_starts_with(rest, RU_SPAN_LITERAL("\\"))
                               ? "it has a literal \\n for each line end, as in JSON"
                               : "text follows BEGIN on its line, so the line ends may be lost",
                           err);
        }
        if (*kind != RU_ARMOR_NONE) {
            snprintf(self->end_line, sizeof self->end_line, RU_ARMOR_END "%.*s" RU_ARMOR_DASHES,
                     (int)label.length, (const char *)label.data);
        }
        RU_TRY(skip(self->in, count_line, err));
    } while (*kind == RU_ARMOR_NONE && line.length > 0);
    return RSAUTL_OK;
}

/* A header is known by its colon, because the empty line after the last one often gets lost. */
static rsautl_status skip_headers(rsautl_source *in, rsautl_error *err)
{
    for (;;) {
        ru_span line;
        RU_TRY(peek_line(in, &line, err));
        if (line.length == 0 || memchr(line.data, ':', line.length) == NULL) {
            return RSAUTL_OK;
        }
        RU_TRY(skip(in, count_line, err));
    }
}

static size_t length_before(const uint8_t *text, size_t length, char stop)
{
    const uint8_t *found = memchr(text, stop, length);
    return found == NULL ? length : (size_t)(found - text);
}

/* Adds the characters at hand to `text`, and says whether the trailer comes next. */
static rsautl_status gather(armor_source *self, bool *at_trailer, rsautl_error *err)
{
    ru_span ahead;
    RU_TRY(ru_source_peek(self->in, 1, &ahead, err));
    if (ahead.length == 0) {
        return cut_off(err);
    }
    const size_t offered = ru_min(ahead.length, sizeof self->text - self->text_length);
    const size_t length = length_before(ahead.data, length_before(ahead.data, offered, '='), '-');
    const uint8_t *const from = ahead.data;
    size_t kept = self->text_length;
    for (size_t i = 0; i < length; i++) {
        const uint8_t byte = from[i];
        self->text[kept] = byte;
        kept += !ru_armor_is_blank(byte);
    }
    self->text_length = kept;
    ru_source_consume(self->in, length);
    *at_trailer = length < offered;
    return RSAUTL_OK;
}

/* Decodes the whole groups or, for the last time, everything: padding may be missing. */
static rsautl_status decode(armor_source *self, bool last, ru_span *out, rsautl_error *err)
{
    size_t left = self->text_length % GROUP_CHARACTERS;
    size_t padding = 0;
    if (last && left > 0) {
        padding = GROUP_CHARACTERS - left;
        memset(self->text + self->text_length, '=', padding);
        left = 0;
    }
    if (padding > PADDING_MAX) {
        return damaged("a character is missing or too many", err);
    }
    const size_t length = self->text_length + padding - left;
    const int decoded = length > 0 ? EVP_DecodeBlock(self->bytes, self->text, (int)length) : 0;
    if (decoded < 0) {
        return damaged("it holds a character that is not base64", err);
    }
    memmove(self->text, self->text + length, left);
    self->text_length = left;
    *out = (ru_span){self->bytes, length / GROUP_CHARACTERS * GROUP_BYTES - padding};
    gcry_md_write(self->checksum, out->data, out->length);
    return RSAUTL_OK;
}

/*
 * Reads up to the END line, and keeps the start of what is not an equals sign or a blank. A line
 * with an equals sign may end in anything, since a malformed checksum is no error.
 */
static rsautl_status read_checksum(rsautl_source *in, char stated[RU_ARMOR_CHECKSUM_LENGTH + 1],
                                   rsautl_error *err)
{
    const ru_span dashes = RU_SPAN_LITERAL(RU_ARMOR_DASHES);
    bool after_sign = false;
    for (size_t length = 0;; ru_source_consume(in, 1)) {
        ru_span ahead;
        RU_TRY(ru_source_peek(in, dashes.length, &ahead, err));
        if (ahead.length == 0) {
            return cut_off(err);
        }
        const uint8_t byte = ahead.data[0];
        if (after_sign ? ru_span_starts_with(ahead, dashes) : byte == '-') {
            return RSAUTL_OK;
        }
        after_sign = byte == '=' || (after_sign && byte != '\n' && byte != '\r');
        if (byte == '=' || ru_armor_is_blank(byte)) {
            continue;
        }
        if (!after_sign && length >= GROUP_CHARACTERS) {
            return damaged("there is more after its checksum or padding than the END line", err);
        }
        if (length < RU_ARMOR_CHECKSUM_LENGTH) {
            stated[length++] = (char)byte;
        }
    }
}

static rsautl_status read_end_line(armor_source *self, rsautl_error *err)
{
    const ru_span wanted = ru_span_of(self->end_line);
    ru_span ahead;
    RU_TRY(ru_source_peek(self->in, wanted.length, &ahead, err));
    if (!ru_span_starts_with(ahead, wanted)) {
        return ru_span_starts_with(wanted, ahead)
                   ? cut_off(err)
                   : damaged("it has a stray '-', or no END line that matches BEGIN", err);
    }
    ru_source_consume(self->in, wanted.length);
    return RSAUTL_OK;
}

static rsautl_status read_last(armor_source *self, ru_span *out, rsautl_error *err)
{
    char stated[RU_ARMOR_CHECKSUM_LENGTH + 1] = "";
    RU_TRY(decode(self, true, out, err));
    RU_TRY(read_checksum(self->in, stated, err));
    RU_TRY(read_end_line(self, err));
    char checksum[RU_ARMOR_CHECKSUM_LENGTH + 1];
    ru_armor_checksum_text(self->checksum, checksum);
    if (stated[0] != '\0' && strcmp(stated, checksum + 1) != 0) {
        ru_warn(self->ui, self->name, "the checksum of the ASCII armor does not match");
    }
    self->ended = true;
    return RSAUTL_OK;
}

static rsautl_status armor_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    armor_source *self = (armor_source *)source;
    *out = (ru_span){NULL, 0};
    while (out->length == 0 && !self->ended) {
        bool at_trailer = false;
        RU_TRY(gather(self, &at_trailer, err));
        RU_TRY(at_trailer ? read_last(self, out, err) : decode(self, false, out, err));
    }
    return RSAUTL_OK;
}

static bool armor_wait(rsautl_source *source, uint64_t deadline)
{
    armor_source *self = (armor_source *)source;
    return self->ended || ru_source_wait(self->in, deadline);
}

static void armor_clear(rsautl_source *source)
{
    gcry_md_close(((armor_source *)source)->checksum);
}

static rsautl_status open_block(armor_source *self, ru_armor_kind *kind, rsautl_error *err)
{
    RU_TRY(find_begin(self, kind, err));
    RU_TRY(skip_headers(self->in, err));
    return ru_armor_checksum_new(&self->checksum, err);
}

rsautl_status ru_armor_source(rsautl_source *in, const rsautl_ui *ui, const char *name,
                              ru_armor_kind *kind, rsautl_source **source, rsautl_error *err)
{
    static const ru_source_ops ops = {.next = armor_next, .wait = armor_wait, .clear = armor_clear};
    *kind = RU_ARMOR_NONE;
    *source = NULL;
    armor_source *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->in = in;
    self->ui = ui;
    self->name = name;
    const rsautl_status status = open_block(self, kind, err);
    if (status == RSAUTL_OK && *kind != RU_ARMOR_NONE) {
        *source = &self->base;
    } else {
        rsautl_source_free(&self->base);
    }
    return status;
}
