/* Writing sinks inside the library, and making new kinds. */
#ifndef RU_STREAM_SINK_H
#define RU_STREAM_SINK_H

#include "base/buffer.h"
#include "rsautl/stream.h"

#define RU_SINK_SPANS_MAX 32

/* All but `write` may be NULL. */
typedef struct ru_sink_ops {
    /* `data` is not empty, and is borrowed for this call only. */
    rsautl_status (*write)(rsautl_sink *sink, ru_span data, rsautl_error *err);
    /* As ru_sink_write_spans, for a kind that can do better than one `write` for each. */
    rsautl_status (*write_spans)(rsautl_sink *sink, const ru_span *spans, size_t count,
                                 rsautl_error *err);
    /* As ru_sink_flush; a kind that wraps another sink flushes that too. */
    rsautl_status (*flush)(rsautl_sink *sink, rsautl_error *err);
    /*
     * Takes data out of `source` in a faster way than `write`: straight into its own buffers, or
     * through a region. rsautl_copy calls it over and over, so that it can flush in between; one
     * call waits for input at most once, and sets *ended when it meets the end.
     */
    rsautl_status (*absorb)(rsautl_sink *sink, rsautl_source *source, bool *ended,
                            rsautl_error *err);
    /* Writes the end of this layer. It does not finish the sink that it wraps. */
    rsautl_status (*finish)(rsautl_sink *sink, rsautl_error *err);
    /* Frees what the sink points to, also when it is only half set up. Writes nothing. */
    void (*clear)(rsautl_sink *sink);
} ru_sink_ops;

/* The first member of each kind's own structure. The fields belong to stream/sink.c. */
struct rsautl_sink {
    const ru_sink_ops *ops;
    size_t size;
    uint64_t position;
    bool finished;
    rsautl_sink *owned;
    rsautl_error error;
};

/* A zeroed structure of `size` bytes that starts with a sink, or NULL. It is wiped when freed. */
void *ru_sink_new(const ru_sink_ops *ops, size_t size);

/* The end of a constructor: hands `made` over if `status` is good, and else frees it. */
static inline rsautl_status ru_sink_deliver(rsautl_sink *made, rsautl_status status,
                                            rsautl_sink **sink)
{
    if (status == RSAUTL_OK) {
        *sink = made;
    } else {
        rsautl_sink_free(made);
    }
    return status;
}

/* A sink only borrows the one that it wraps. After this it finishes and frees `inner` too. */
void ru_sink_adopt(rsautl_sink *outer, rsautl_sink *inner);

/* Writes up to RU_SINK_SPANS_MAX spans, one after another. Any of them may be empty. */
RSAUTL_MUST_CHECK rsautl_status ru_sink_write_spans(rsautl_sink *sink, const ru_span *spans,
                                                    size_t count, rsautl_error *err);

/* Passes on whatever the format lets go already, because no more input is in sight. */
RSAUTL_MUST_CHECK rsautl_status ru_sink_flush(rsautl_sink *sink, rsautl_error *err);

/* A sink that appends to `buffer`. */
RSAUTL_MUST_CHECK rsautl_status ru_buffer_sink(ru_buffer *buffer, rsautl_sink **sink,
                                               rsautl_error *err);

#endif
