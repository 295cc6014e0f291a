#include "stream/view.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"

const char ru_salvage_hint[] = "rsadec --salvage restores all that is still whole";

void *ru_view_push(const ru_view_ops *ops, size_t size, ru_view **top)
{
    ru_view *view = calloc(1, size);
    if (view != NULL) {
        *view = (ru_view){ops, size, *top};
        *top = view;
    }
    return view;
}

void ru_view_free(ru_view *view)
{
    while (view != NULL) {
        ru_view *below = view->below;
        if (view->ops->clear != NULL) {
            view->ops->clear(view);
        }
        ru_free_wiped(view, view->size);
        view = below;
    }
}

rsautl_status ru_view_read(ru_view *view, uint64_t offset, size_t wanted, ru_piece *piece,
                           rsautl_error *err)
{
    *piece = (ru_piece){0};
    return view->ops->read(view, offset < RU_VIEW_FAR ? offset : RU_VIEW_FAR, wanted, piece, err);
}

rsautl_status ru_view_fill(ru_view *view, uint64_t offset, uint8_t *out, size_t length, size_t *got,
                           ru_piece *piece, rsautl_error *err)
{
    *piece = (ru_piece){0};
    for (*got = 0; *got < length;) {
        RU_TRY(ru_view_read(view, offset + *got, length - *got, piece, err));
        if (piece->kind != RU_PIECE_DATA) {
            break;
        }
        const size_t step = ru_min(piece->length, length - *got);
        memcpy(out + *got, piece->data, step);
        *got += step;
    }
    return RSAUTL_OK;
}

rsautl_status ru_view_fail(const ru_piece *piece, uint64_t offset, rsautl_error *err)
{
    if (piece->kind == RU_PIECE_LOST) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, ru_salvage_hint,
                            "the chunk at offset %" PRIu64
                            " is damaged, and with it offset %" PRIu64 " of the plaintext",
                            piece->origin, offset);
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, ru_salvage_hint,
                        "cut off or damaged: nothing can be located from offset %" PRIu64
                        " of the plaintext on",
                        piece->end);
}

typedef struct skipping_view {
    ru_view view;
    uint64_t skipped;
} skipping_view;

static rsautl_status skipping_read(ru_view *view, uint64_t offset, size_t wanted, ru_piece *piece,
                                   rsautl_error *err)
{
    const uint64_t skipped = ((skipping_view *)view)->skipped;
    RU_TRY(ru_view_read(view->below, skipped + offset, wanted, piece, err));
    piece->end = piece->end > skipped ? piece->end - skipped : 0;
    return RSAUTL_OK;
}

rsautl_status ru_view_skip(uint64_t skipped, ru_view **top, rsautl_error *err)
{
    static const ru_view_ops ops = {.read = skipping_read};
    skipping_view *self = ru_view_push(&ops, sizeof *self, top);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->skipped = skipped;
    return RSAUTL_OK;
}

typedef struct view_source {
    rsautl_source source;
    ru_view *view;
    bool owns;
    uint64_t offset;
    uint64_t left;
    uint64_t given;
} view_source;

/* It copies, so that others may read the view between two calls. */
static rsautl_status source_read(rsautl_source *source, uint8_t *buffer, size_t capacity,
                                 size_t *length, rsautl_error *err)
{
    view_source *self = (view_source *)source;
    ru_piece piece;
    RU_TRY(ru_view_fill(self->view, self->offset, buffer, ru_clamp(capacity, self->left), length,
                        &piece, err));
    self->offset += *length;
    self->left -= *length;
    self->given += *length;
    return *length > 0 || self->left == 0 || piece.kind == RU_PIECE_END
               ? RSAUTL_OK
               : ru_view_fail(&piece, self->offset, err);
}

static rsautl_status source_rewind(rsautl_source *source, rsautl_error *err)
{
    (void)err;
    view_source *self = (view_source *)source;
    self->offset -= self->given;
    self->left += self->given;
    self->given = 0;
    return RSAUTL_OK;
}

static void source_clear(rsautl_source *source)
{
    const view_source *self = (view_source *)source;
    ru_view_free(self->owns ? self->view : NULL);
}

static const ru_source_ops source_ops = {
    .read = source_read, .rewind = source_rewind, .clear = source_clear};

ru_view *ru_view_of_source(const rsautl_source *source)
{
    const view_source *self = (const view_source *)source;
    const bool is_whole =
        source->ops == &source_ops && self->offset == 0 && self->left == RSAUTL_LENGTH_UNKNOWN;
    return is_whole ? self->view : NULL;
}

rsautl_status ru_view_source(ru_view *view, bool owns, uint64_t start, uint64_t length,
                             rsautl_source **source, rsautl_error *err)
{
    view_source *self = ru_source_new(&source_ops, sizeof *self);
    if (self == NULL) {
        ru_view_free(owns ? view : NULL);
        return RU_FAIL_MEMORY(err);
    }
    self->view = view;
    self->owns = owns;
    self->source.rewindable = true;
    self->offset = start;
    self->left = length;
    *source = &self->source;
    return RSAUTL_OK;
}
