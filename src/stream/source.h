/* Reading sources inside the library, and making new kinds. */
#ifndef RU_STREAM_SOURCE_H
#define RU_STREAM_SOURCE_H

#include "base/buffer.h"
#include "base/clock.h"
#include "rsautl/stream.h"
#include "stream/region.h"

/* How long data may wait for more to fill a batch before it is passed on. */
#define RU_FLUSH_DELAY (50 * RU_MILLISECOND)

/* A kind gives `next`, `read` or both, whichever spares a copy. The rest may be NULL. */
typedef struct ru_source_ops {
    /* Lends at least one byte until the next call, or none at the end. */
    rsautl_status (*next)(rsautl_source *source, ru_span *out, rsautl_error *err);
    /* Like `next`, but lends nothing unless that leaves the earlier bytes lent, without waiting. */
    rsautl_status (*more)(rsautl_source *source, ru_span *out, rsautl_error *err);
    /* As rsautl_source_read. */
    rsautl_status (*read)(rsautl_source *source, uint8_t *buffer, size_t capacity, size_t *length,
                          rsautl_error *err);
    /* Like `read`, into several pieces in turn. It is called only if ru_source_can_scatter. */
    rsautl_status (*scatter)(rsautl_source *source, const struct iovec *pieces, size_t count,
                             size_t *length, rsautl_error *err);
    /* As ru_source_wait. */
    bool (*wait)(rsautl_source *source, uint64_t deadline);
    /* Bytes that `read` is sure to give without waiting. */
    size_t (*queued)(const rsautl_source *source);
    /* What `read` has not yet given, if that is in a regular file; `seek` passes over some. */
    bool (*region)(const rsautl_source *source, ru_region *region);
    rsautl_status (*seek)(rsautl_source *source, uint64_t length, rsautl_error *err);
    /* As ru_source_defer, for a kind whose bytes lie in a file with others between them. */
    rsautl_status (*defer)(rsautl_source *source, size_t held, size_t length, ru_extents *extents,
                           rsautl_error *err);
    /* Goes back to the first byte. It is called only if the kind has set `rewindable`. */
    rsautl_status (*rewind)(rsautl_source *source, rsautl_error *err);
    /* Frees what the source points to, also when it is only half set up. */
    void (*clear)(rsautl_source *source);
} ru_source_ops;

typedef rsautl_status (*ru_check_fn)(const void *context, rsautl_error *err);

/* The first member of each kind's own structure. The fields belong to stream/source.c. */
struct rsautl_source {
    const ru_source_ops *ops;
    size_t size;
    ru_span unread;    /* fetched from the kind and not yet consumed */
    ru_buffer staging; /* backs `unread` for kinds with `read`, and after a peek */
    ru_span later;     /* lent bytes that come after `unread`, after a peek */
    size_t copied;     /* the bytes before `later`, in the same span, that went to `staging` */
    uint64_t position;
    bool ended;
    bool rewindable;
    bool is_pipe; /* it reads a pipe, or only strips the framing of one */
    rsautl_source *owned;
    const rsautl_source *encoded; /* set by a kind that only strips the framing of this source */
    rsautl_progress_fn observer;
    void *observer_context;
    ru_check_fn check;
    const void *check_context;
    rsautl_error error;
};

/* A zeroed structure of `size` bytes that starts with a source, or NULL. It is wiped when freed. */
void *ru_source_new(const ru_source_ops *ops, size_t size);

/* The end of a constructor: hands `made` over if `status` is good, and else frees it. */
static inline rsautl_status ru_source_deliver(rsautl_source *made, rsautl_status status,
                                              rsautl_source **source)
{
    if (status == RSAUTL_OK) {
        *source = made;
    } else {
        rsautl_source_free(made);
    }
    return status;
}

/* A source only borrows the one that it wraps. After this, freeing `outer` frees `inner` too. */
void ru_source_adopt(rsautl_source *outer, rsautl_source *inner);

/* Consumes 1 to `limit` bytes, or none at the end, and lends them until the next call. */
RSAUTL_MUST_CHECK rsautl_status ru_source_next(rsautl_source *source, size_t limit, ru_span *out,
                                               rsautl_error *err);

/* Consumes and lends more bytes only if those from the last calls stay lent. Otherwise none. */
RSAUTL_MUST_CHECK rsautl_status ru_source_more(rsautl_source *source, ru_span *out,
                                               rsautl_error *err);

/* Lends at least `length` bytes, fewer only at the end and often more, without consuming any. */
RSAUTL_MUST_CHECK rsautl_status ru_source_peek(rsautl_source *source, size_t length, ru_span *out,
                                               rsautl_error *err);

/* Consumes bytes that the last peek showed. They stay lent until the next other call. */
void ru_source_consume(rsautl_source *source, size_t length);

/* Reads `capacity` bytes, fewer only at the end. */
RSAUTL_MUST_CHECK rsautl_status ru_source_fill(rsautl_source *source, void *buffer, size_t capacity,
                                               size_t *length, rsautl_error *err);

/* Whether the kind can read into several pieces at once, and no bytes are buffered before them. */
bool ru_source_can_scatter(const rsautl_source *source);

/*
 * If ru_source_can_scatter: reads once, into the pieces in turn, and gives 0 bytes only at the end.
 * The next call must be ru_source_accept.
 */
RSAUTL_MUST_CHECK rsautl_status ru_source_scatter(rsautl_source *source, const struct iovec *pieces,
                                                  size_t count, size_t *length, rsautl_error *err);

/* Consumes the first `used` of the `length` bytes in the pieces, and keeps the rest to read. */
RSAUTL_MUST_CHECK rsautl_status ru_source_accept(rsautl_source *source, const struct iovec *pieces,
                                                 size_t used, size_t length, rsautl_error *err);

/* Fills the pieces, which it modifies, with bytes that the source has said are there. */
RSAUTL_MUST_CHECK rsautl_status ru_source_fill_pieces(rsautl_source *source, struct iovec *pieces,
                                                      size_t count, rsautl_error *err);

/* Reads to the end and drops the data, so that all checks run. */
RSAUTL_MUST_CHECK rsautl_status ru_source_drain(rsautl_source *source, rsautl_error *err);

/* Appends the rest to `out`, stopping after `limit` + 1 bytes so that the caller can refuse it. */
RSAUTL_MUST_CHECK rsautl_status ru_source_slurp(rsautl_source *source, size_t limit, ru_buffer *out,
                                                rsautl_error *err);

/*
 * Waits until a read would not block and says whether that came before the deadline, which is on
 * ru_now's clock; 0 only asks. A kind that cannot tell says true.
 */
bool ru_source_wait(rsautl_source *source, uint64_t deadline);

/* While a kind's `read` would wait, `check` is called again and again, and may fail the read. */
void ru_source_check_while_waiting(rsautl_source *source, ru_check_fn check, const void *context);

/* Whether nothing has been consumed yet, and ru_source_rewind could later come back here. */
bool ru_source_can_rewind(const rsautl_source *source);

RSAUTL_MUST_CHECK rsautl_status ru_source_rewind(rsautl_source *source, rsautl_error *err);

/* How many bytes are sure to come without waiting, such as those in a pipe. There may be more. */
size_t ru_source_queued(const rsautl_source *source);

/* The unconsumed bytes as a region, if they are in a regular file. It may grow or shrink later. */
bool ru_source_region(const rsautl_source *source, ru_region *region);

/* Consumes `length` bytes that were read through the region. */
RSAUTL_MUST_CHECK rsautl_status ru_source_skip(rsautl_source *source, uint64_t length,
                                               rsautl_error *err);

/*
 * If the next `length` bytes are in a regular file, consumes them without reading them, and notes
 * them in the empty *extents as following `held` bytes of a buffer. Otherwise does nothing.
 */
RSAUTL_MUST_CHECK rsautl_status ru_source_defer(rsautl_source *source, size_t held, size_t length,
                                                ru_extents *extents, rsautl_error *err);

/* The bytes of framing so far. Added to a position, it gives about that offset in the file. */
uint64_t ru_source_overhead(const rsautl_source *source);

#endif
