#include "format/age/armor.h"

#include <inttypes.h>
#include <openssl/evp.h>

#include "base/base64.h"
#include "base/text.h"

#define BEGIN_LINE "-----BEGIN " RU_AGE_ARMOR_LABEL "-----"
#define END_LINE "-----END " RU_AGE_ARMOR_LABEL "-----"

enum {
    LINE_WIDTH = 64,
    LINE_BYTES = 48,
    LINE_ROOM = LINE_WIDTH + 2, /* with CRLF */
    BATCH_LINES = 8192
};

/* A chunk is one line. The last one is full if the data ends there, and has the END line too. */
static rsautl_status encode_line(const void *context, void *state, ru_chunk *chunk,
                                 rsautl_error *err)
{
    (void)context, (void)state, (void)err;
    const ru_span end = chunk->last ? RU_SPAN_LITERAL("\n" END_LINE "\n") : RU_SPAN_LITERAL("\n");
    const size_t width =
        (size_t)EVP_EncodeBlock(chunk->output, chunk->input.data, (int)chunk->input.length);
    memcpy(chunk->output + width, end.data, end.length);
    chunk->output_length = width + end.length;
    return RSAUTL_OK;
}

rsautl_status ru_age_armor_sink(rsautl_pool *pool, rsautl_sink *out, rsautl_sink **sink,
                                rsautl_error *err)
{
    static const ru_chunk_format format = {.chunk_size = LINE_BYTES,
                                           .batch_chunks = BATCH_LINES,
                                           .lookahead = 1,
                                           .expansion = LINE_ROOM - LINE_BYTES + sizeof END_LINE,
                                           .memory = 8 * RU_MIB,
                                           .process_chunk = encode_line};
    RU_TRY(rsautl_sink_write(out, BEGIN_LINE "\n", strlen(BEGIN_LINE "\n"), err));
    return ru_chunk_writer(&format, NULL, pool, out, sink, err);
}

/* Counts the blanks at the start of `in`, but no more than one over the limit. */
static rsautl_status peek_blanks(rsautl_source *in, size_t *count, rsautl_error *err)
{
    for (*count = 0; *count <= RU_AGE_ARMOR_BLANKS_MAX; ++*count) {
        ru_span start;
        RU_TRY(ru_source_peek(in, *count + 1, &start, err));
        if (start.length == *count || !ru_is_blank(start.data[*count])) {
            break;
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_age_armor_detect(rsautl_source *in, bool *found, rsautl_error *err)
{
    size_t blanks = 0;
    ru_span start;
    RU_TRY(peek_blanks(in, &blanks, err));
    RU_TRY(ru_source_peek(in, blanks + strlen(BEGIN_LINE), &start, err));
    *found = ru_span_starts_with(ru_span_after(start, blanks), RU_SPAN_LITERAL(BEGIN_LINE));
    return RSAUTL_OK;
}

typedef struct armor_source {
    rsautl_source base;
    rsautl_source *in;
    ru_buffer bytes;
    uint64_t line_count;
    bool had_last_line; /* one that is short or padded */
    bool ended;
    rsautl_error failure; /* which waits until the lines before it have been given */
} armor_source;

/* Takes a line of up to LINE_ROOM bytes, and gives it without its line end. */
static ru_span take_line(armor_source *self, ru_cursor *text)
{
    ru_cursor room =
        ru_cursor_over((ru_span){text->rest.data, ru_min(text->rest.length, LINE_ROOM)});
    const size_t available = room.rest.length;
    ru_span line = ru_cursor_field(&room, '\n');
    ru_cursor_take(text, available - room.rest.length);
    line.length -= line.length > 0 && line.data[line.length - 1] == '\r';
    self->line_count++;
    return line;
}

static rsautl_status refuse_line(const armor_source *self, rsautl_error *err)
{
    return RU_FAIL_HINT(err, RSAUTL_ERR_DATA,
                        "age allows only lines of 64 characters, with no blanks, empty lines or "
                        "headers",
                        "the armor is damaged or cut off in line %" PRIu64 " of its block",
                        self->line_count);
}

static rsautl_status decode_line(armor_source *self, ru_span line, rsautl_error *err)
{
    const size_t before = self->bytes.length;
    if (self->had_last_line || line.length == 0 || line.length > LINE_WIDTH ||
        !ru_base64_decode(line, RU_BASE64_PADDED, &self->bytes)) {
        self->bytes.length = before;
        self->ended = ru_span_equal(line, RU_SPAN_LITERAL(END_LINE));
        RU_TRY(ru_buffer_check(&self->bytes, err));
        return self->ended ? RSAUTL_OK : refuse_line(self, err);
    }
    self->had_last_line = self->bytes.length - before < LINE_BYTES;
    return RSAUTL_OK;
}

static rsautl_status check_end(rsautl_source *in, rsautl_error *err)
{
    size_t blanks = 0;
    ru_span rest;
    RU_TRY(peek_blanks(in, &blanks, err));
    RU_TRY(ru_source_peek(in, blanks + 1, &rest, err));
    ru_source_consume(in, blanks);
    return rest.length == blanks && blanks <= RU_AGE_ARMOR_BLANKS_MAX
               ? RSAUTL_OK
               : RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "age allows nothing there, so remove it",
                              "has more text after the END line of its armor");
}

/* Decodes the lines that are at hand, and waits for one only if there is none. */
static rsautl_status decode_lines(armor_source *self, rsautl_error *err)
{
    ru_span at_hand;
    RU_TRY(ru_source_peek(self->in, LINE_ROOM, &at_hand, err));
    at_hand.length = ru_min(at_hand.length, 256 * RU_KIB);
    ru_cursor text = ru_cursor_over(at_hand);
    do {
        RU_TRY(decode_line(self, take_line(self, &text), err));
    } while (!self->ended && text.rest.length >= LINE_ROOM);
    ru_source_consume(self->in, at_hand.length - text.rest.length);
    return RSAUTL_OK;
}

static rsautl_status armor_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    armor_source *self = (armor_source *)source;
    self->bytes.length = 0;
    if (!self->ended && self->failure.status == RSAUTL_OK) {
        self->failure.status = decode_lines(self, &self->failure);
    }
    *out = ru_buffer_span(&self->bytes);
    if (out->length == 0 && self->failure.status != RSAUTL_OK) {
        *err = self->failure;
        return err->status;
    }
    return out->length > 0 ? RSAUTL_OK : check_end(self->in, err);
}

static bool armor_wait(rsautl_source *source, uint64_t deadline)
{
    return ru_source_wait(((armor_source *)source)->in, deadline);
}

static void armor_clear(rsautl_source *source)
{
    ru_buffer_free(&((armor_source *)source)->bytes);
}

static rsautl_status skip_begin_line(armor_source *self, rsautl_error *err)
{
    size_t blanks = 0;
    ru_span start;
    RU_TRY(peek_blanks(self->in, &blanks, err));
    ru_source_consume(self->in, blanks);
    RU_TRY(ru_source_peek(self->in, LINE_ROOM, &start, err));
    ru_cursor text = ru_cursor_over(start);
    const bool valid = ru_span_equal(take_line(self, &text), RU_SPAN_LITERAL(BEGIN_LINE));
    ru_source_consume(self->in, start.length - text.rest.length);
    return valid ? RSAUTL_OK : refuse_line(self, err);
}

rsautl_status ru_age_armor_source(rsautl_source *in, rsautl_source **source, rsautl_error *err)
{
    static const ru_source_ops ops = {.next = armor_next, .wait = armor_wait, .clear = armor_clear};
    bool armored = false;
    RU_TRY(ru_age_armor_detect(in, &armored, err));
    if (!armored) {
        return RSAUTL_OK;
    }
    armor_source *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->in = in;
    return ru_source_deliver(&self->base, skip_begin_line(self, err), source);
}
