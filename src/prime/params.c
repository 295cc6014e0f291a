/* Finding the entries in a parameter file. */
#include "prime/params.h"

#include "base/pem.h"
#include "base/text.h"

#define FORMS "expected DH or DSA parameters as PEM or DER, moduli lines, or one number a line"

/* Beside PEM blocks stands free text, in which only a number this long is taken for an entry. */
#define DIGITS_AMID_TEXT 16

typedef struct reader {
    ru_params_fn each; /* NULL in the first pass */
    void *context;
    size_t line; /* of the text that is being read */
    size_t entries;
    bool has_pem;
    /*
     * Bit n is set if some number of n digits has a letter. A short hexadecimal number can lack
     * letters, and then counts as hexadecimal if another of the same length has one.
     */
    uint64_t hex_lengths;
} reader;

static bool skip_prefix(ru_span *text, ru_span prefix)
{
    const bool found = ru_span_starts_with(*text, prefix);
    if (found) {
        *text = ru_span_after(*text, prefix.length);
    }
    return found;
}

/* Drops white space at both ends, and the byte order mark that any joined file may bring. */
static ru_span trim(ru_span text)
{
    skip_prefix(&text, RU_SPAN_LITERAL("\xEF\xBB\xBF"));
    return ru_span_trim(text);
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

/* Takes the end of a line, if one is next, and counts it. */
static void take_line_end(reader *self, ru_cursor *text)
{
    self->line += text->rest.length > 0;
    ru_cursor_take(text, ru_span_starts_with(text->rest, RU_SPAN_LITERAL("\r\n")) ? 2 : 1);
}

static rsautl_status at_line(size_t line, rsautl_status status, rsautl_error *err)
{
    return status == RSAUTL_ERR_DATA
               ? RU_FAIL_HINT(err, status, err->hint, "line %zu: %s", line, err->message)
               : status;
}

static rsautl_status deliver(reader *self, ru_params *params, size_t line, rsautl_error *err)
{
    params->line = line;
    self->entries++;
    return self->each != NULL ? self->each(self->context, params, err) : RSAUTL_OK;
}

static ru_der_form form_of(const char *label)
{
    if (strcmp(label, "DH PARAMETERS") == 0) {
        return RU_DER_PKCS3;
    }
    if (strcmp(label, "X9.42 DH PARAMETERS") == 0) {
        return RU_DER_X942;
    }
    return strcmp(label, "DSA PARAMETERS") == 0 ? RU_DER_DSA : RU_DER_UNLABELLED;
}

static rsautl_status decode_block(const ru_pem_block *block, ru_params *params, rsautl_error *err)
{
    ru_buffer headers = {0};
    ru_buffer bytes = {0};
    rsautl_status status = ru_pem_decode(block, RSAUTL_ERR_DATA, &headers, &bytes, err);
    if (status == RSAUTL_OK) {
        ru_span der = ru_buffer_span(&bytes);
        status = ru_entry_from_der(&der, form_of(block->label), params, err);
    }
    ru_buffer_free(&headers);
    ru_buffer_free(&bytes);
    return status;
}

/* Other blocks are skipped: servers keep their parameters in one file with a certificate. */
static rsautl_status read_block(reader *self, const ru_pem_block *block, rsautl_error *err)
{
    if (form_of(block->label) != RU_DER_UNLABELLED || !block->is_whole) {
        ru_params params;
        RU_TRY(at_line(self->line, decode_block(block, &params, err), err));
        RU_TRY(deliver(self, &params, self->line, err));
    }
    for (ru_cursor body = ru_cursor_over(block->body); body.rest.length > 0;) {
        take_until(&body, "\r\n");
        take_line_end(self, &body);
    }
    return RSAUTL_OK;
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
    if (ru_span_starts_with(line, RU_SPAN_LITERAL("-----END "))) {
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

static rsautl_status read_lines(reader *self, ru_span lines, rsautl_error *err)
{
    for (ru_cursor text = ru_cursor_over(lines); text.rest.length > 0; take_line_end(self, &text)) {
        RU_TRY(read_line(self, trim(take_until(&text, "\r\n")), err));
    }
    return RSAUTL_OK;
}

static rsautl_status read_text(reader *self, ru_span file, rsautl_error *err)
{
    ru_cursor text = ru_cursor_over(file);
    ru_pem_block block;
    self->line = 1;
    while (ru_pem_next(&text, &block)) {
        self->has_pem = true;
        RU_TRY(read_lines(self, block.before, err));
        RU_TRY(read_block(self, &block, err));
    }
    RU_TRY(read_lines(self, block.before, err));
    if (self->entries > 0) {
        return RSAUTL_OK;
    }
    if (self->has_pem) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, FORMS,
                            "holds a PEM block '%s', but no parameters", block.label);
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
    if (ru_text_is_utf16(file)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "convert it with iconv -f UTF-16 -t UTF-8",
                            "the text is in UTF-16");
    }
    reader self = {.context = context};
    rsautl_status (*const pass)(reader *, ru_span, rsautl_error *) =
        is_der(file) ? read_der : read_text;
    RU_TRY(pass(&self, file, err));
    self.each = each;
    return pass(&self, file, err);
}
