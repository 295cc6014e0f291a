#include "format/pgp/message/body_view.h"

/* Bounds the memory at 32 MiB. gpg needs two runs, and our older files one for about 100 KiB. */
#define RUNS_MAX ((size_t)1 << 20)

/* Parts of one size that follow each other, with a length of one byte between them. */
typedef struct run {
    uint64_t offset; /* in the body */
    uint64_t place;  /* in the view below */
    uint64_t size;
    uint64_t count;
} run;

typedef struct body_view {
    ru_view view;
    ru_buffer runs;
    bool started;       /* the packet's tag has been passed */
    ru_pgp_header part; /* the last one found */
    uint64_t known;     /* the length of the body in all parts found */
    uint64_t next;      /* the place after them */
} body_view;

rsautl_status ru_pgp_view_header(ru_view *view, uint64_t *offset, bool length_only,
                                 ru_pgp_header *header, ru_piece *piece, rsautl_error *err)
{
    uint8_t bytes[RU_PGP_HEADER_MAX];
    for (size_t length = 1;; length++) {
        size_t got = 0;
        RU_TRY(ru_view_fill(view, *offset + length - 1, bytes + length - 1, 1, &got, piece, err));
        if (got == 0) {
            return RSAUTL_OK;
        }
        ru_cursor in = ru_cursor_over((ru_span){bytes, length});
        if (length_only) {
            ru_pgp_length_read(&in, header);
        } else if (!ru_pgp_header_read(&in, header) && !in.overrun) {
            *piece = (ru_piece){.kind = RU_PIECE_CUT, .end = *offset};
            return RSAUTL_OK;
        }
        if (!in.overrun) {
            *offset += length;
            return RSAUTL_OK;
        }
    }
}

static rsautl_status add_parts(body_view *self, uint64_t place, uint64_t size, uint64_t count,
                               rsautl_error *err)
{
    const size_t total = self->runs.length / sizeof(run);
    run *last = total > 0 ? (run *)(void *)self->runs.data + total - 1 : NULL;
    if (last != NULL && last->size == size && place == self->next + 1) {
        last->count += count;
    } else if (total == RUNS_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the parts of a packet change their size more than %zu times", RUNS_MAX);
    } else if (size > 0) {
        ru_buffer_put(&self->runs, &(run){self->known, place, size, count}, sizeof(run));
        RU_TRY(ru_buffer_check(&self->runs, err));
    }
    self->started = true;
    self->known += count * size;
    self->next = place + count * (size + 1) - 1;
    return RSAUTL_OK;
}

static const run *find_run(const body_view *self, uint64_t offset)
{
    const run *runs = (const void *)self->runs.data;
    size_t low = 0;
    for (size_t high = self->runs.length / sizeof(run); high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(runs[middle].offset <= offset ? &low : &high) = middle;
    }
    return &runs[low];
}

/* The view below has nothing at `place`, which is `offset` in the body, and may stop before it. */
static void stop(ru_piece *piece, ru_piece_kind kind, uint64_t offset, uint64_t place)
{
    const uint64_t lacking =
        piece->kind != RU_PIECE_LOST && piece->end < place ? place - piece->end : 0;
    *piece = (ru_piece){.kind = kind, .end = offset > lacking ? offset - lacking : 0};
}

static rsautl_status body_read(ru_view *view, uint64_t offset, size_t wanted, ru_piece *piece,
                               rsautl_error *err)
{
    body_view *self = (body_view *)view;
    while (offset >= self->known) {
        if (self->part.extent != RU_PGP_PARTIAL) {
            *piece = (ru_piece){.kind = RU_PIECE_END, .end = self->known};
            return RSAUTL_OK;
        }
        uint64_t place = self->next;
        ru_pgp_header part = {0};
        RU_TRY(ru_pgp_view_header(view->below, &place, self->started, &part, piece, err));
        if (piece->kind != RU_PIECE_DATA) {
            stop(piece, RU_PIECE_CUT, self->known, self->next);
            return RSAUTL_OK;
        }
        RU_TRY(add_parts(self, place,
                         part.extent == RU_PGP_UNBOUNDED ? 2 * RU_VIEW_FAR : part.length, 1, err));
        self->part = part;
    }
    const run *found = find_run(self, offset);
    const uint64_t in_run = offset - found->offset;
    const uint64_t place = found->place + in_run + in_run / found->size;
    const uint64_t left = found->size - in_run % found->size;
    RU_TRY(ru_view_read(view->below, place, wanted, piece, err));
    piece->length = ru_clamp(piece->length, left);
    if (piece->kind == RU_PIECE_END || piece->kind == RU_PIECE_CUT) {
        stop(piece, self->part.extent == RU_PGP_UNBOUNDED ? piece->kind : RU_PIECE_CUT, offset,
             place);
    }
    return RSAUTL_OK;
}

static void body_clear(ru_view *view)
{
    ru_buffer_free(&((body_view *)view)->runs);
}

rsautl_status ru_pgp_body_view(uint64_t start, uint64_t regular, ru_view **top, rsautl_error *err)
{
    static const ru_view_ops ops = {.read = body_read, .clear = body_clear};
    body_view *self = ru_view_push(&ops, sizeof *self, top);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->next = start;
    self->part.extent = RU_PGP_PARTIAL;
    return regular > 0 ? add_parts(self, start + 2, RU_PGP_PART_SIZE, regular, err) : RSAUTL_OK;
}
