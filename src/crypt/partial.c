/* Ranges and salvage. Both read a view of the plaintext, which the file's format builds. */
#include "rsautl/partial.h"

#include "compress/zstd.h"
#include "crypt/decrypt.h"

#define ZEROS_SIZE (64 * RU_KIB)

typedef struct opening {
    bool salvaging;
    ru_view *top;
} opening;

static rsautl_status open_format(const ru_format *format, const rsautl_decrypt_options *options,
                                 rsautl_source *in, void *result, rsautl_error *err)
{
    opening *self = result;
    if (format->open_view == NULL) {
        return RU_FAIL_WHOLE_ONLY(err, "the %s format is verified only at its end",
                                  format->info.name);
    }
    RU_TRY(format->open_view(options, in, self->salvaging, &self->top, err));
    return options->zstd ? ru_zstd_view(self->salvaging, &self->top, err) : RSAUTL_OK;
}

static rsautl_status open_view(const rsautl_decrypt_options *options, rsautl_source *in,
                               bool salvaging, ru_view **view, rsautl_error *err)
{
    if (options->signers != NULL) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "a signature cannot be checked on part of a file");
    }
    opening made = {.salvaging = salvaging};
    rsautl_source *header = NULL;
    rsautl_status status = ru_file_view(in, &made.top, err);
    if (status == RSAUTL_OK) {
        status = ru_view_source(made.top, false, 0, RSAUTL_LENGTH_UNKNOWN, &header, err);
    }
    if (status == RSAUTL_OK) {
        status = ru_decrypt_detect(options, header, open_format, &made, err);
    }
    rsautl_source_free(header);
    if (status != RSAUTL_OK) {
        ru_view_free(made.top);
        if (salvaging && status == RSAUTL_ERR_DATA && err->hint[0] == '\0') {
            rsautl_error_hint(err,
                              "salvage needs the start of the file, which holds the session key");
        }
        return status;
    }
    *view = made.top;
    return RSAUTL_OK;
}

/* The public type is only a name for a view. */
rsautl_status rsautl_seekable_open(const rsautl_decrypt_options *options, rsautl_source *in,
                                   rsautl_seekable **plain, rsautl_error *err)
{
    ru_view *view = NULL;
    RU_TRY(open_view(options, in, false, &view, err));
    *plain = (rsautl_seekable *)view;
    return RSAUTL_OK;
}

rsautl_status rsautl_seekable_read(rsautl_seekable *plain, uint64_t offset, void *buffer,
                                   size_t capacity, size_t *length, rsautl_error *err)
{
    ru_piece piece;
    RU_TRY(ru_view_fill((ru_view *)plain, offset, buffer, capacity, length, &piece, err));
    return *length == capacity || piece.kind == RU_PIECE_END
               ? RSAUTL_OK
               : ru_view_fail(&piece, offset + *length, err);
}

void rsautl_seekable_free(rsautl_seekable *plain)
{
    ru_view_free((ru_view *)plain);
}

rsautl_status rsautl_decrypt_range(const rsautl_decrypt_options *options, rsautl_source *in,
                                   uint64_t start, uint64_t length, rsautl_source **plain,
                                   rsautl_error *err)
{
    ru_view *view = NULL;
    RU_TRY(open_view(options, in, false, &view, err));
    return ru_view_source(view, true, start, length, plain, err);
}

typedef struct salvage {
    rsautl_source source;
    ru_view *view;
    rsautl_loss_fn on_loss;
    void *context;
    uint64_t offset;  /* of the next byte to give */
    uint64_t gap_end; /* zeros are given up to here */
    uint8_t zeros[ZEROS_SIZE];
} salvage;

/*
 * Finds the end of a gap and reports it. If the file is cut off there, the gap is reported with an
 * unknown length and is not filled with zeros.
 */
static rsautl_status measure_gap(salvage *self, ru_piece *piece, rsautl_error *err)
{
    rsautl_loss loss = {.offset = self->offset};
    while (piece->kind == RU_PIECE_LOST) {
        loss.length += piece->length;
        loss.guessed |= piece->guessed;
        RU_TRY(ru_view_read(self->view, loss.offset + loss.length, SIZE_MAX, piece, err));
    }
    if (loss.offset == 0 && piece->kind != RU_PIECE_DATA) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "nothing can be salvaged: none of the data verifies");
    }
    if (piece->kind == RU_PIECE_CUT) {
        loss = (rsautl_loss){.offset = self->offset, .length = RSAUTL_LENGTH_UNKNOWN};
    } else {
        self->gap_end = loss.offset + loss.length;
    }
    self->on_loss(self->context, &loss);
    return RSAUTL_OK;
}

static rsautl_status salvage_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    salvage *self = (salvage *)source;
    ru_piece piece = {0};
    if (self->offset >= self->gap_end) {
        RU_TRY(ru_view_read(self->view, self->offset, SIZE_MAX, &piece, err));
    }
    if (piece.kind == RU_PIECE_LOST || piece.kind == RU_PIECE_CUT) {
        RU_TRY(measure_gap(self, &piece, err));
    }
    *out = self->offset < self->gap_end
               ? (ru_span){self->zeros, ru_clamp(ZEROS_SIZE, self->gap_end - self->offset)}
               : (ru_span){piece.data, piece.length};
    self->offset += out->length;
    return RSAUTL_OK;
}

static void salvage_clear(rsautl_source *source)
{
    ru_view_free(((salvage *)source)->view);
}

rsautl_status rsautl_decrypt_salvage(const rsautl_decrypt_options *options, rsautl_source *in,
                                     rsautl_loss_fn on_loss, void *context, rsautl_source **plain,
                                     rsautl_error *err)
{
    static const ru_source_ops ops = {.next = salvage_next, .clear = salvage_clear};
    salvage *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->on_loss = on_loss;
    self->context = context;
    return ru_source_deliver(&self->source, open_view(options, in, true, &self->view, err), plain);
}
