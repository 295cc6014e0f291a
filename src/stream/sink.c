#include "stream/sink.h"

#include <stdlib.h>

#include "base/memory.h"
#include "stream/trailing.h"

void *ru_sink_new(const ru_sink_ops *ops, size_t size)
{
    rsautl_sink *sink = calloc(1, size);
    if (sink != NULL) {
        sink->ops = ops;
        sink->size = size;
    }
    return sink;
}

void ru_sink_adopt(rsautl_sink *outer, rsautl_sink *inner)
{
    while (outer->owned != NULL) {
        outer = outer->owned;
    }
    outer->owned = inner;
}

void rsautl_sink_free(rsautl_sink *sink)
{
    while (sink != NULL) {
        rsautl_sink *owned = sink->owned;
        if (sink->ops->clear != NULL) {
            sink->ops->clear(sink);
        }
        ru_free_wiped(sink, sink->size);
        sink = owned;
    }
}

static rsautl_status check_open(const rsautl_sink *sink, rsautl_error *err)
{
    if (sink->error.status != RSAUTL_OK) {
        *err = sink->error;
        return sink->error.status;
    }
    if (sink->finished) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "the sink is already finished");
    }
    return RSAUTL_OK;
}

static rsautl_status remember(rsautl_sink *sink, rsautl_status status, const rsautl_error *err)
{
    if (status != RSAUTL_OK) {
        sink->error = *err;
        sink->error.status = status;
    }
    return status;
}

rsautl_status rsautl_sink_write(rsautl_sink *sink, const void *data, size_t length,
                                rsautl_error *err)
{
    RU_TRY(check_open(sink, err));
    if (length == 0) {
        return RSAUTL_OK;
    }
    RU_TRY(remember(sink, sink->ops->write(sink, (ru_span){data, length}, err), err));
    sink->position += length;
    return RSAUTL_OK;
}

uint64_t rsautl_sink_position(const rsautl_sink *sink)
{
    return sink->position;
}

rsautl_status ru_sink_write_spans(rsautl_sink *sink, const ru_span *spans, size_t count,
                                  rsautl_error *err)
{
    if (sink->ops->write_spans == NULL) {
        for (size_t i = 0; i < count; i++) {
            RU_TRY(rsautl_sink_write(sink, spans[i].data, spans[i].length, err));
        }
        return RSAUTL_OK;
    }
    RU_TRY(check_open(sink, err));
    RU_TRY(remember(sink, sink->ops->write_spans(sink, spans, count, err), err));
    for (size_t i = 0; i < count; i++) {
        sink->position += spans[i].length;
    }
    return RSAUTL_OK;
}

rsautl_status ru_sink_flush(rsautl_sink *sink, rsautl_error *err)
{
    RU_TRY(check_open(sink, err));
    if (sink->ops->flush == NULL) {
        return RSAUTL_OK;
    }
    return remember(sink, sink->ops->flush(sink, err), err);
}

rsautl_status rsautl_sink_finish(rsautl_sink *sink, rsautl_error *err)
{
    for (rsautl_sink *layer = sink; layer != NULL; layer = layer->owned) {
        RU_TRY(check_open(layer, err));
        if (layer->ops->finish != NULL) {
            RU_TRY(remember(sink, layer->ops->finish(layer, err), err));
        }
        layer->finished = true;
    }
    return RSAUTL_OK;
}

/* A failure of the source sticks to the sink too, so that a part cannot be finished as a whole. */
static rsautl_status absorb(rsautl_sink *sink, rsautl_source *source, bool *ended,
                            rsautl_error *err)
{
    *ended = false;
    RU_TRY(check_open(sink, err));
    if (sink->ops->absorb != NULL) {
        return remember(sink, sink->ops->absorb(sink, source, ended, err), err);
    }
    ru_span lent;
    const rsautl_status status = ru_source_next(source, SIZE_MAX, &lent, err);
    /* What came before trailing data is whole and verified, so none of it stays in a buffer. */
    if (status != RSAUTL_OK && ru_error_is_trailing(err)) {
        RU_TRY(ru_sink_flush(sink, err));
    }
    RU_TRY(remember(sink, status, err));
    *ended = lent.length == 0;
    ru_span spans[RU_SINK_SPANS_MAX];
    size_t count = 0;
    while (lent.length > 0) {
        spans[count++] = lent;
        lent.length = 0;
        if (count < RU_SINK_SPANS_MAX) {
            RU_TRY(remember(sink, ru_source_more(source, &lent, err), err));
        }
    }
    /* A single span is left to `write`, which may gather small ones. */
    return count == 1  ? rsautl_sink_write(sink, spans[0].data, spans[0].length, err)
           : count > 1 ? ru_sink_write_spans(sink, spans, count, err)
                       : RSAUTL_OK;
}

rsautl_status rsautl_copy(rsautl_source *source, rsautl_sink *sink, rsautl_error *err)
{
    /* When to flush, if the source makes us wait by then; 0 while nothing is held. */
    uint64_t deadline = 0;
    for (bool ended = false; !ended;) {
        if (deadline != 0 && !ru_source_wait(source, deadline)) {
            RU_TRY(ru_sink_flush(sink, err));
            deadline = 0;
        }
        RU_TRY(absorb(sink, source, &ended, err));
        if (deadline == 0) {
            deadline = ru_now() + RU_FLUSH_DELAY;
        }
    }
    return RSAUTL_OK;
}
