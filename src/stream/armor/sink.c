#include <openssl/evp.h>
#include <stdio.h>

#include "base/cursor.h"
#include "stream/armor/lines.h"

#define LINE_BYTES 48
/* Room for a line of base64, or for the checksum and the END line. */
#define LINE_ROOM 65

typedef struct armor_sink {
    rsautl_sink base;
    rsautl_sink *out;
    ru_armor_kind kind;
    gcry_md_hd_t checksum;       /* NULL for none */
    uint8_t partial[LINE_BYTES]; /* of the next line */
    size_t partial_length;
    char text[64 * RU_KIB]; /* always has LINE_ROOM left */
    size_t text_length;
} armor_sink;

static rsautl_status write_text(armor_sink *self, rsautl_error *err)
{
    const size_t length = self->text_length;
    self->text_length = 0;
    return rsautl_sink_write(self->out, self->text, length, err);
}

static rsautl_status put_line(armor_sink *self, const uint8_t *data, size_t length,
                              rsautl_error *err)
{
    uint8_t *line = (uint8_t *)self->text + self->text_length;
    const size_t width = (size_t)EVP_EncodeBlock(line, data, (int)length);
    line[width] = '\n';
    self->text_length += width + 1;
    return sizeof self->text - self->text_length < LINE_ROOM ? write_text(self, err) : RSAUTL_OK;
}

static rsautl_status armor_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    armor_sink *self = (armor_sink *)sink;
    if (self->checksum != NULL) {
        gcry_md_write(self->checksum, data.data, data.length);
    }
    for (ru_cursor cursor = ru_cursor_over(data); cursor.rest.length > 0;) {
        const size_t wanted = LINE_BYTES - self->partial_length;
        const ru_span piece = ru_cursor_take(&cursor, ru_min(wanted, cursor.rest.length));
        if (piece.length == LINE_BYTES) {
            RU_TRY(put_line(self, piece.data, LINE_BYTES, err));
            continue;
        }
        memcpy(self->partial + self->partial_length, piece.data, piece.length);
        self->partial_length += piece.length;
        if (self->partial_length == LINE_BYTES) {
            self->partial_length = 0;
            RU_TRY(put_line(self, self->partial, LINE_BYTES, err));
        }
    }
    return RSAUTL_OK;
}

static rsautl_status armor_flush(rsautl_sink *sink, rsautl_error *err)
{
    armor_sink *self = (armor_sink *)sink;
    RU_TRY(write_text(self, err));
    return ru_sink_flush(self->out, err);
}

static rsautl_status armor_finish(rsautl_sink *sink, rsautl_error *err)
{
    armor_sink *self = (armor_sink *)sink;
    if (self->partial_length > 0) {
        RU_TRY(put_line(self, self->partial, self->partial_length, err));
    }
    char checksum[RU_ARMOR_CHECKSUM_LENGTH + 2] = "";
    if (self->checksum != NULL) {
        ru_armor_checksum_text(self->checksum, checksum);
        checksum[RU_ARMOR_CHECKSUM_LENGTH] = '\n';
    }
    self->text_length += (size_t)snprintf(self->text + self->text_length, LINE_ROOM,
                                          "%s" RU_ARMOR_END "%s" RU_ARMOR_DASHES "\n", checksum,
                                          ru_armor_label(self->kind));
    return write_text(self, err);
}

static void armor_clear(rsautl_sink *sink)
{
    gcry_md_close(((armor_sink *)sink)->checksum);
}

rsautl_status ru_armor_sink(ru_armor_kind kind, bool with_checksum, rsautl_sink *out,
                            rsautl_sink **sink, rsautl_error *err)
{
    static const ru_sink_ops ops = {
        .write = armor_write, .flush = armor_flush, .finish = armor_finish, .clear = armor_clear};
    *sink = NULL;
    armor_sink *self = ru_sink_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->out = out;
    self->kind = kind;
    self->text_length = (size_t)snprintf(
        self->text, LINE_ROOM, RU_ARMOR_BEGIN "%s" RU_ARMOR_DASHES "\n\n", ru_armor_label(kind));
    const rsautl_status status =
        with_checksum ? ru_armor_checksum_new(&self->checksum, err) : RSAUTL_OK;
    return ru_sink_deliver(&self->base, status, sink);
}
