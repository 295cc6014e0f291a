/* Sources and sinks that end in a function or a buffer. */
#include "stream/sink.h"
#include "stream/source.h"

typedef struct callback_source {
    rsautl_source source;
    rsautl_read_fn read;
    void *context;
} callback_source;

static rsautl_status call_read(rsautl_source *source, uint8_t *buffer, size_t capacity,
                               size_t *length, rsautl_error *err)
{
    const callback_source *self = (callback_source *)source;
    return self->read(self->context, buffer, capacity, length, err);
}

rsautl_status rsautl_callback_source(rsautl_read_fn read, void *context, rsautl_source **source,
                                     rsautl_error *err)
{
    static const ru_source_ops ops = {.read = call_read};
    callback_source *made = ru_source_new(&ops, sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->read = read;
    made->context = context;
    *source = &made->source;
    return RSAUTL_OK;
}

typedef struct callback_sink {
    rsautl_sink sink;
    rsautl_write_fn write;
    void *context;
} callback_sink;

static rsautl_status call_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    const callback_sink *self = (callback_sink *)sink;
    return self->write != NULL ? self->write(self->context, data.data, data.length, err)
                               : RSAUTL_OK;
}

rsautl_status rsautl_callback_sink(rsautl_write_fn write, void *context, rsautl_sink **sink,
                                   rsautl_error *err)
{
    static const ru_sink_ops ops = {.write = call_write};
    callback_sink *made = ru_sink_new(&ops, sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->write = write;
    made->context = context;
    *sink = &made->sink;
    return RSAUTL_OK;
}

static rsautl_status append(void *buffer, const void *data, size_t length, rsautl_error *err)
{
    ru_buffer_put(buffer, data, length);
    return ru_buffer_check(buffer, err);
}

rsautl_status ru_buffer_sink(ru_buffer *buffer, rsautl_sink **sink, rsautl_error *err)
{
    return rsautl_callback_sink(append, buffer, sink, err);
}
