/*
 * zstd data at any offset. The seek table says where each frame starts, and without one the stream
 * is decompressed from its start. The view below gives only verified bytes, so what comes of them
 * is right even where the rest of their frame is lost.
 */
#include <zstd_errors.h>

#include "compress/heap.h"
#include "compress/zstd.h"

#define TABLE_HEADER_SIZE 8
#define CHECKSUMS_FLAG 0x80 /* in the tables of other writers, an entry ends with a checksum */
#define FRAMES_MAX ((size_t)1 << 22) /* 16 TiB of our frames, in a table of 64 MiB */
#define FRAME_HEADER_MAX 18
#define FRAME_CHECKSUM_FLAG 0x04
#define WINDOW_SIZE (128 * RU_KIB)

typedef struct frame {
    uint64_t offset; /* in the content */
    uint64_t place;  /* in the view below */
} frame;

typedef struct zstd_view {
    ru_view view;
    bool guesses;
    ru_buffer table; /* the start of each frame and the end of the last, or empty */
    ZSTD_DCtx *decoder;
    size_t index;    /* of the frame that the decoder is in */
    bool between;    /* it has just ended a frame */
    bool has_more;   /* it may give more without further input */
    uint64_t place;  /* of its next input */
    uint64_t offset; /* of `window` */
    ru_piece window; /* its latest output, or the loss that it met */
    uint8_t bytes[WINDOW_SIZE];
} zstd_view;

static const frame *frames(const zstd_view *self)
{
    return (const void *)self->table.data;
}

static size_t frame_count(const zstd_view *self)
{
    return self->table.length > 0 ? self->table.length / sizeof(frame) - 1 : 0;
}

/* Leaves the table empty unless it is all there and accounts for the whole stream. */
static rsautl_status load_table(zstd_view *self, rsautl_error *err)
{
    ru_view *below = self->view.below;
    ru_piece piece;
    uint8_t bytes[RU_ZSTD_FOOTER_SIZE];
    size_t got = 0;
    RU_TRY(ru_view_read(below, RU_VIEW_FAR, 1, &piece, err));
    const uint64_t length = piece.end;
    if (piece.kind == RU_PIECE_END && length >= RU_ZSTD_FOOTER_SIZE) {
        RU_TRY(ru_view_fill(below, length - RU_ZSTD_FOOTER_SIZE, bytes, RU_ZSTD_FOOTER_SIZE, &got,
                            &piece, err));
    }
    if (got < RU_ZSTD_FOOTER_SIZE || ru_load_le(bytes + 5, 4) != RU_ZSTD_FOOTER_MAGIC) {
        return RSAUTL_OK;
    }
    const size_t count = (size_t)ru_load_le(bytes, 4);
    const size_t entry_size = RU_ZSTD_ENTRY_SIZE + ((bytes[4] & CHECKSUMS_FLAG) != 0 ? 4U : 0U);
    if (count > FRAMES_MAX ||
        TABLE_HEADER_SIZE + count * entry_size + RU_ZSTD_FOOTER_SIZE > length) {
        return RSAUTL_OK;
    }
    const uint64_t entries = length - RU_ZSTD_FOOTER_SIZE - count * entry_size;
    frame next = {0};
    ru_buffer_put(&self->table, &next, sizeof next);
    for (size_t i = 0; i < count && piece.kind == RU_PIECE_DATA; i++) {
        RU_TRY(ru_view_fill(below, entries + i * entry_size, bytes, RU_ZSTD_ENTRY_SIZE, &got,
                            &piece, err));
        next.place += ru_load_le(bytes, 4);
        next.offset += ru_load_le(bytes + 4, 4);
        ru_buffer_put(&self->table, &next, sizeof next);
    }
    if (piece.kind != RU_PIECE_DATA || next.place + TABLE_HEADER_SIZE != entries) {
        self->table.length = 0;
    }
    return ru_buffer_check(&self->table, err);
}

static void start_frame(zstd_view *self, size_t index, uint64_t place)
{
    ZSTD_DCtx_reset(self->decoder, ZSTD_reset_session_only);
    self->index = index;
    self->place = place;
    self->between = self->has_more = false;
}

/*
 * Moves `place` to the next frame that is one of ours and full. If the data itself holds zstd
 * files, their frames can appear unchanged, but not at that size. *piece is DATA if there is such a
 * frame.
 */
static rsautl_status find_frame(zstd_view *self, ru_piece *piece, rsautl_error *err)
{
    for (;;) {
        RU_TRY(ru_view_read(self->view.below, self->place, WINDOW_SIZE, piece, err));
        if (piece->kind == RU_PIECE_END || piece->kind == RU_PIECE_CUT) {
            return RSAUTL_OK;
        }
        const uint8_t *magic = piece->kind == RU_PIECE_DATA
                                   ? memmem(piece->data, piece->length, RU_ZSTD_FRAME_MAGIC.data,
                                            RU_ZSTD_FRAME_MAGIC.length)
                                   : NULL;
        if (magic == NULL) {
            self->place += piece->length;
            continue;
        }
        uint8_t header[FRAME_HEADER_MAX];
        size_t got = 0;
        self->place += (size_t)(magic - piece->data);
        RU_TRY(
            ru_view_fill(self->view.below, self->place, header, sizeof header, &got, piece, err));
        if (got == sizeof header && (header[4] & FRAME_CHECKSUM_FLAG) != 0 &&
            ZSTD_getFrameContentSize(header, got) == RU_ZSTD_FRAME_SIZE) {
            return RSAUTL_OK;
        }
        self->place++;
    }
}

/* The input has `gap` where it should have data. The rest of the frame is lost. */
static rsautl_status pass_gap(zstd_view *self, ru_piece gap, rsautl_error *err)
{
    ru_piece *window = &self->window;
    *window = (ru_piece){.kind = RU_PIECE_LOST, .origin = gap.origin};
    if (self->index < frame_count(self)) {
        const frame *next = &frames(self)[self->index + 1];
        window->length = (size_t)(next->offset - self->offset);
        start_frame(self, self->index + 1, next->place);
        return RSAUTL_OK;
    }
    if (gap.kind == RU_PIECE_LOST && self->guesses) {
        RU_TRY(find_frame(self, &gap, err));
    }
    if (gap.kind == RU_PIECE_DATA) {
        window->length = RU_ZSTD_FRAME_SIZE - (size_t)(self->offset % RU_ZSTD_FRAME_SIZE);
        window->guessed = true;
        start_frame(self, 0, self->place);
    } else {
        window->kind = gap.kind == RU_PIECE_END && self->between ? RU_PIECE_END : RU_PIECE_CUT;
        window->end = self->offset;
    }
    return RSAUTL_OK;
}

/* Replaces the window with what follows it, which may be nothing yet. */
static rsautl_status advance(zstd_view *self, rsautl_error *err)
{
    ru_piece input = {0};
    self->offset += self->window.length;
    self->window = (ru_piece){.data = self->bytes};
    if (!self->has_more) {
        RU_TRY(ru_view_read(self->view.below, self->place, WINDOW_SIZE, &input, err));
    }
    if (input.kind != RU_PIECE_DATA) {
        self->between &= input.kind == RU_PIECE_END;
        return pass_gap(self, input, err);
    }
    ZSTD_inBuffer in = {input.data, input.length, 0};
    ZSTD_outBuffer out = {self->bytes, sizeof self->bytes, 0};
    const size_t result = ZSTD_decompressStream(self->decoder, &out, &in);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) {
        return RU_FAIL_MEMORY(err);
    }
    if (ZSTD_isError(result)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the plaintext is not valid zstd data: %s",
                       ZSTD_getErrorName(result));
    }
    self->place += in.pos;
    self->between = result == 0;
    self->has_more = out.pos == out.size && !self->between;
    if (self->index < frame_count(self)) {
        const frame *next = &frames(self)[self->index + 1];
        const uint64_t reached = self->offset + out.pos;
        if (reached > next->offset ||
            (self->between && (reached != next->offset || self->place != next->place))) {
            return RU_FAIL(err, RSAUTL_ERR_DATA, "the zstd seek table does not match the frames");
        }
        self->index += self->between;
    }
    self->window.length = out.pos;
    return RSAUTL_OK;
}

/* Goes to the start of the frame that has `offset`, unless the decoder is on its way there. */
static void seek(zstd_view *self, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = frame_count(self); high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (frames(self)[middle].offset <= offset) {
            low = middle;
        } else {
            high = middle;
        }
    }
    const frame start = frame_count(self) > 0 ? frames(self)[low] : (frame){0};
    if (offset < self->offset || start.offset > self->offset + self->window.length) {
        start_frame(self, low, start.place);
        self->offset = start.offset;
        self->window = (ru_piece){0};
    }
}

static rsautl_status zstd_read(ru_view *view, uint64_t offset, size_t wanted, ru_piece *piece,
                               rsautl_error *err)
{
    (void)wanted;
    zstd_view *self = (zstd_view *)view;
    if (frame_count(self) > 0 && offset >= frames(self)[frame_count(self)].offset) {
        *piece = (ru_piece){.kind = RU_PIECE_END, .end = frames(self)[frame_count(self)].offset};
        return RSAUTL_OK;
    }
    seek(self, offset);
    while (offset - self->offset >= self->window.length && self->window.kind <= RU_PIECE_LOST) {
        const rsautl_status status = advance(self, err);
        if (status != RSAUTL_OK) {
            self->offset = UINT64_MAX; /* so that the next read starts its frame again */
            return status;
        }
    }
    *piece = self->window;
    if (piece->kind <= RU_PIECE_LOST) {
        const size_t passed = (size_t)(offset - self->offset);
        piece->data = piece->kind == RU_PIECE_DATA ? piece->data + passed : NULL;
        piece->length -= passed;
    }
    return RSAUTL_OK;
}

static void zstd_clear(ru_view *view)
{
    zstd_view *self = (zstd_view *)view;
    ZSTD_freeDCtx(self->decoder);
    ru_buffer_free(&self->table);
}

rsautl_status ru_zstd_view(bool guesses, ru_view **top, rsautl_error *err)
{
    static const ru_view_ops ops = {.read = zstd_read, .clear = zstd_clear};
    zstd_view *self = ru_view_push(&ops, sizeof *self, top);
    if (self == NULL ||
        (self->decoder = ZSTD_createDCtx_advanced(ru_wiping_zstd_memory())) == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->guesses = guesses;
    return load_table(self, err);
}
