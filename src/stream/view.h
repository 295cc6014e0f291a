/*
 * A view is a stream that can be read at any offset, and that can tell which of its bytes are lost.
 * Views nest as sources do, and each owns the one below it:
 *
 *     file -> parts of a packet -> chunks -> parts of a packet -> zstd frames
 */
#ifndef RU_STREAM_VIEW_H
#define RU_STREAM_VIEW_H

#include "stream/source.h"

/* An offset beyond the end of any view, which leaves room to compute with. */
#define RU_VIEW_FAR (UINT64_C(1) << 60)

typedef enum ru_piece_kind {
    RU_PIECE_DATA,
    RU_PIECE_LOST, /* these bytes are damaged, and others may follow */
    RU_PIECE_END,  /* the view is known to end at or before this offset */
    RU_PIECE_CUT   /* nothing can be found from here on, although there may have been more */
} ru_piece_kind;

/* What a view has at an offset. */
typedef struct ru_piece {
    ru_piece_kind kind;
    const uint8_t *data; /* DATA: lent until the next read */
    size_t length;       /* DATA and LOST: at least 1 */
    bool guessed;        /* LOST: the length is a guess, so later offsets may be wrong */
    uint64_t end;        /* END and CUT: where the view stops */
    uint64_t origin;     /* LOST, and the DATA of ciphertext: its offset in the file */
} ru_piece;

typedef struct ru_view ru_view;

typedef struct ru_view_ops {
    /* `wanted` is how much the caller can use. The piece may be shorter or longer. */
    rsautl_status (*read)(ru_view *view, uint64_t offset, size_t wanted, ru_piece *piece,
                          rsautl_error *err);
    void (*clear)(ru_view *view); /* may be NULL */
} ru_view_ops;

/* The first member of each kind's own structure. */
struct ru_view {
    const ru_view_ops *ops;
    size_t size;
    ru_view *below;
};

/*
 * Puts a zeroed structure of `size` bytes on top of *top, and returns it or NULL. Every function
 * that takes a `top` works this way, and whatever happens the caller frees just that.
 */
void *ru_view_push(const ru_view_ops *ops, size_t size, ru_view **top);
void ru_view_free(ru_view *view);

RSAUTL_MUST_CHECK rsautl_status ru_view_read(ru_view *view, uint64_t offset, size_t wanted,
                                             ru_piece *piece, rsautl_error *err);

/* Copies up to `length` bytes. If *got is less, *piece is what came instead of data. */
RSAUTL_MUST_CHECK rsautl_status ru_view_fill(ru_view *view, uint64_t offset, uint8_t *out,
                                             size_t length, size_t *got, ru_piece *piece,
                                             rsautl_error *err);

/* The error for a LOST or CUT piece at `offset`. */
RSAUTL_MUST_CHECK rsautl_status ru_view_fail(const ru_piece *piece, uint64_t offset,
                                             rsautl_error *err);

/*
 * The rest of a source that is a regular file, a block device, memory or a view. *top starts as
 * NULL. A sector that cannot be read comes as zeros, which no format will verify.
 */
RSAUTL_MUST_CHECK rsautl_status ru_file_view(rsautl_source *in, ru_view **top, rsautl_error *err);

/* The view without its first `skipped` bytes. */
RSAUTL_MUST_CHECK rsautl_status ru_view_skip(uint64_t skipped, ru_view **top, rsautl_error *err);

/*
 * Up to `length` bytes from offset `start` as a source, which fails at the first that is lost. With
 * `owns`, the view is freed with the source, or at once on failure.
 */
RSAUTL_MUST_CHECK rsautl_status ru_view_source(ru_view *view, bool owns, uint64_t start,
                                               uint64_t length, rsautl_source **source,
                                               rsautl_error *err);

/* The view that such a source gives all of, if nothing has been read yet. Otherwise NULL. */
ru_view *ru_view_of_source(const rsautl_source *source);

/* The error for a file that has no view. Its message says why. */
#define RU_FAIL_WHOLE_ONLY(err, ...)                                                               \
    RU_FAIL_HINT(err, RSAUTL_ERR_DATA,                                                             \
                 "ranges and salvage cannot help here: decrypt it from the start, which gives "    \
                 "the data before any damage",                                                     \
                 __VA_ARGS__)

/* The hint of an error about damage that salvage can get past. */
extern const char ru_salvage_hint[];

#endif
