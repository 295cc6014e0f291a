/* Finding the entries in a parameter file. */
#include "prime/params.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "prime/entry.h"

#define BEGIN RU_SPAN_LITERAL("-----BEGIN ")
#define END RU_SPAN_LITERAL("-----END ")
#define FORMS "expected DH or DSA parameters as PEM or DER, moduli lines, or one number a line"

/* Beside PEM blocks stands free text, in which only a number this long is taken for an entry. */
#define DIGITS_AMID_TEXT 16

typedef struct reader {
    ru_params_fn each; /* NULL in the first pass */
    void *context;
    ru_cursor text;
    size_t line; /* the last one taken */
    size_t entries;
    bool has_pem;
    ru_span other_block; /* the label of a block that holds something else */
    /*
     * Bit n: some number of n digits has a letter. A short hexadecimal number can lack letters,
     * and is then known by its equals in length.
     */
    uint64_t hex_lengths;
} reader;

static bool skip_prefix(ru_span *text, ru_span prefix)
{
    const bool found = ru_span_starts_with(*text, prefix);
    if (found) {
        *text = (ru_span){text->data + prefix.length, text->length - prefix.length};
    }
    return found;
}

/* Drops white space at both ends, and the byte order mark that any joined file may bring. */
static ru_span trim(ru_span text)
{
    skip_prefix(&text, RU_SPAN_LITERAL("\xEF\xBB\xBF"));
    while (text.length > 0 && isspace(text.data[0])) {
        text = (ru_span){text.data + 1, text.length - 1};
    }
    while (text.length > 0 && isspace(text.data[text.length - 1])) {
        text.length--;
    }
    return text;
}

/* Takes the text before the first of `ends`, and leaves that character. */
static ru_span take_until(ru_cursor *cursor, const char *ends)
{
    size_t length = 0;
    while (length < cursor->rest.length &&
           (cursor->rest.data[length] == 0 || strchr(ends, cursor->rest.data[length]) == NULL)) {
        length++;
    }
    return ru_cursor_take(cursor, length);
}

static ru_span take_line(reader *self)
{
    const ru_span line = take_until(&self->text, "\r\n");
    ru_cursor_take(&self->text,
                   ru_span_starts_with(self->text.rest, RU_SPAN_LITERAL("\r\n")) ? 2 : 1);
    self->line++;
    return trim(line);
}

static rsautl_status at_line(size_t line, rsautl_status status, rsautl_error *err)
{
    if (status != RSAUTL_ERR_DATA) {
        return status;
    }
    const rsautl_error cause = *err;
    return RU_FAIL_HINT(err, status, cause.hint, "line %zu: %s", line, cause.message);
}

static rsautl_status deliver(reader *self, ru_params *params, size_t line, rsautl_error *err)
{
    params->line = line;
    self->entries++;
    return self->each != NULL ? self->each(self->context, params, err) : RSAUTL_OK;
}

static rsautl_status take_block(reader *self, ru_buffer *base64, rsautl_error *err)
{
    while (self->text.rest.length > 0) {
        const ru_span line = take_line(self);
        if (ru_span_starts_with(line, END)) {
            return ru_buffer_check(base64, err);
        }
        if (ru_span_starts_with(line, BEGIN)) {
            break;
        }
        ru_buffer_put_span(base64, line);
    }
    return RU_FAIL(err, RSAUTL_ERR_DATA, "the PEM block is cut off");
}

static rsautl_status decode_block(ru_span base64, ru_der_form form, ru_buffer *bytes,
                                  ru_params *params, rsautl_error *err)
{
    RU_TRY(ru_buffer_reserve(bytes, base64.length, err));
    const int length =
        base64.length > 0 ? EVP_DecodeBlock(bytes->data, base64.data, (int)base64.length) : -1;
    if (length < 0) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the PEM block is damaged");
    }
    ru_span der = {bytes->data, (size_t)length};
    return ru_entry_from_der(&der, form, params, err);
}

static ru_der_form form_of(ru_span label)
{
    if (ru_span_equal(label, RU_SPAN_LITERAL("DH PARAMETERS"))) {
        return RU_DER_PKCS3;
    }
    if (ru_span_equal(label, RU_SPAN_LITERAL("X9.42 DH PARAMETERS"))) {
        return RU_DER_X942;
    }
    return ru_span_equal(label, RU_SPAN_LITERAL("DSA PARAMETERS")) ? RU_DER_DSA : RU_DER_UNLABELLED;
}

/* Other blocks are skipped: servers keep their parameters in one file with a certificate. */
static rsautl_status read_block(reader *self, ru_span after_begin, rsautl_error *err)
{
    ru_cursor header = ru_cursor_over(after_begin);
    const ru_span label = take_until(&header, "-");
    const ru_der_form form = form_of(label);
    const size_t line = self->line;
    ru_buffer base64 = {0};
    ru_buffer bytes = {0};
    ru_params params;
    rsautl_status status = take_block(self, &base64, err);
    if (status == RSAUTL_OK && form != RU_DER_UNLABELLED) {
        status = decode_block(ru_buffer_span(&base64), form, &bytes, &params, err);
    }
    ru_buffer_free(&base64);
    ru_buffer_free(&bytes);
    RU_TRY(at_line(line, status, err));
    if (form == RU_DER_UNLABELLED) {
        self->other_block = label;
        return RSAUTL_OK;
    }
    return deliver(self, &params, line, err);
}

/* Gives one more than RU_MODULI_FIELDS for any longer line. */
static size_t split_fields(ru_span line, ru_span fields[RU_MODULI_FIELDS + 1])
{
    ru_cursor cursor = ru_cursor_over(line);
    cursor = ru_cursor_over(take_until(&cursor, "#"));
    size_t count = 0;
    while (count <= RU_MODULI_FIELDS && cursor.rest.length > 0) {
        fields[count++] = take_until(&cursor, " \t");
        cursor.rest = trim(cursor.rest);
    }
    return count;
}

static bool is_hex(reader *self, ru_span digits)
{
    const uint64_t length_bit = digits.length < 64 ? UINT64_C(1) << digits.length : 0;
    if (ru_is_digits(digits, false)) {
        return (self->hex_lengths & length_bit) != 0;
    }
    self->hex_lengths |= length_bit;
    return true;
}

static rsautl_status read_line(reader *self, ru_span line, rsautl_error *err)
{
    if (ru_span_starts_with(line, END)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "line %zu: a PEM block ends that did not begin",
                       self->line);
    }
    ru_span fields[RU_MODULI_FIELDS + 1];
    const size_t count = split_fields(line, fields);
    if (count == 0) {
        return RSAUTL_OK;
    }
    ru_span *last = &fields[count - 1];
    const bool prefixed =
        skip_prefix(last, RU_SPAN_LITERAL("0x")) || skip_prefix(last, RU_SPAN_LITERAL("0X"));
    const bool numeric = ru_is_digits(*last, true);
    const bool moduli = count == RU_MODULI_FIELDS && ru_is_digits(fields[0], false);
    const bool number = count == 1 && numeric;
    if (self->has_pem && !((moduli || number) && last->length >= DIGITS_AMID_TEXT)) {
        return RSAUTL_OK;
    }
    ru_params params;
    rsautl_status status;
    if (moduli) {
        status = ru_entry_from_moduli(fields, &params, err);
    } else if (number) {
        status = ru_entry_from_digits(*last, prefixed || is_hex(self, *last), &params, err);
    } else {
        status = RU_FAIL_HINT(err, RSAUTL_ERR_DATA, FORMS, "neither a number nor a moduli line");
    }
    RU_TRY(at_line(self->line, status, err));
    return deliver(self, &params, self->line, err);
}

static rsautl_status read_text(reader *self, ru_span file, rsautl_error *err)
{
    self->text = ru_cursor_over(file);
    self->line = 0;
    while (self->text.rest.length > 0) {
        ru_span line = take_line(self);
        RU_TRY(skip_prefix(&line, BEGIN) ? read_block(self, line, err)
                                         : read_line(self, line, err));
    }
    if (self->entries > 0) {
        return RSAUTL_OK;
    }
    if (self->other_block.length > 0) {
        return RU_FAIL_HINT(
            err, RSAUTL_ERR_DATA, FORMS, "holds a PEM block '%.*s', but no parameters",
            (int)ru_min(self->other_block.length, 64), (const char *)self->other_block.data);
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, FORMS, "holds no parameters");
}

static rsautl_status read_der(reader *self, ru_span file, rsautl_error *err)
{
    while (trim(file).length > 0) {
        ru_params params;
        RU_TRY(ru_entry_from_der(&file, RU_DER_UNLABELLED, &params, err));
        RU_TRY(deliver(self, &params, 0, err));
    }
    return RSAUTL_OK;
}

/* A SEQUENCE starts with the digit 0, but text has no long length or INTEGER tag after it. */
static bool is_der(ru_span file)
{
    ru_cursor cursor = ru_cursor_over(file);
    return ru_cursor_u8(&cursor) == 0x30 &&
           (ru_cursor_u8(&cursor) > 0x80 || ru_cursor_u8(&cursor) == 0x02);
}

rsautl_status ru_params_read(ru_span file, ru_params_fn each, void *context, rsautl_error *err)
{
    if (file.length > RU_PARAMS_FILE_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "larger than %zu MiB, the limit for a parameter file",
                       RU_PARAMS_FILE_MAX / RU_MIB);
    }
    if (ru_span_starts_with(file, RU_SPAN_LITERAL("\xFF\xFE")) ||
        ru_span_starts_with(file, RU_SPAN_LITERAL("\xFE\xFF"))) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "convert it with iconv -f UTF-16 -t UTF-8",
                            "the text is in UTF-16");
    }
    reader self = {
        .context = context,
        .has_pem = file.length > 0 && memmem(file.data, file.length, BEGIN.data, BEGIN.length),
    };
    rsautl_status (*const pass)(reader *, ru_span, rsautl_error *) =
        is_der(file) ? read_der : read_text;
    RU_TRY(pass(&self, file, err));
    self.each = each;
    return pass(&self, file, err);
}
