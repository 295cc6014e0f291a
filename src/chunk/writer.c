#include "chunk/queue.h"

/* The most parts that one system call reads. */
#define PIECES_MAX 16

typedef struct writer {
    rsautl_sink sink;
    rsautl_sink *out;
    ru_queue queue;
    uint64_t position;
} writer;

static rsautl_status write_oldest(writer *self, rsautl_error *err)
{
    ru_slot *slot = NULL;
    ru_span output;
    RU_TRY(ru_queue_take(&self->queue, &slot, &output, err));
    /* Without output `out` is left alone, since the format's own steps may be writing to it. */
    if (output.length > 0) {
        RU_TRY(rsautl_sink_write(self->out, output.data, output.length, err));
    }
    ru_pipeline_release(self->queue.pipeline);
    return RSAUTL_OK;
}

static rsautl_status write_pending(writer *self, rsautl_error *err)
{
    while (ru_pipeline_pending(self->queue.pipeline) > 0) {
        RU_TRY(write_oldest(self, err));
    }
    return RSAUTL_OK;
}

/* Gets a slot to fill. Results that are ready are written first, while they are in the cache. */
static rsautl_status claim(writer *self, rsautl_error *err)
{
    ru_pipeline *pipeline = self->queue.pipeline;
    while (self->queue.filling == NULL &&
           (ru_pipeline_ready(pipeline) || ru_pipeline_claim(pipeline) == NULL)) {
        RU_TRY(write_oldest(self, err));
    }
    return ru_queue_claim(&self->queue, err);
}

/* Counts `length` bytes that have joined the batch, and submits it if it is full. */
static rsautl_status advance(writer *self, size_t length, rsautl_error *err)
{
    self->position += length;
    return ru_queue_missing(&self->queue) == 0 ? ru_queue_submit(&self->queue, RU_SUBMIT_FULL, err)
                                               : RSAUTL_OK;
}

static rsautl_status writer_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    writer *self = (writer *)sink;
    while (data.length > 0) {
        RU_TRY(claim(self, err));
        const size_t length = ru_min(data.length, ru_queue_missing(&self->queue));
        RU_TRY(ru_queue_reserve(&self->queue, length, err));
        ru_buffer_put(&self->queue.filling->bytes, data.data, length);
        data = ru_span_after(data, length);
        RU_TRY(advance(self, length, err));
    }
    return RSAUTL_OK;
}

/* As `advance`, for bytes that have been read from a stream. */
static rsautl_status advance_read(writer *self, size_t length, rsautl_error *err)
{
    RU_TRY(advance(self, length, err));
    return ru_queue_runs_locally(&self->queue) ? ru_queue_submit(&self->queue, RU_SUBMIT_EARLY, err)
                                               : RSAUTL_OK;
}

static rsautl_status read_once(writer *self, rsautl_source *source, size_t *length,
                               rsautl_error *err)
{
    RU_TRY(claim(self, err));
    RU_TRY(ru_queue_read(&self->queue, source, ru_queue_wanted(&self->queue), length, err));
    return advance_read(self, *length, err);
}

/* What is left of a pull. */
typedef struct parts {
    uint64_t left;
    size_t period;
    uint8_t separator;
} parts;

static size_t rest_of_part(const parts *rest)
{
    return (size_t)((rest->left - 1) % rest->period) + 1;
}

/* Counts bytes of a part as taken, and says whether a separator comes next. */
static bool take_from_part(parts *rest, size_t length)
{
    rest->left -= length;
    return rest->left > 0 && rest->left % rest->period == 0;
}

/* Reads around the separators in one call, since each read of a full pipe wakes its writer. */
static rsautl_status read_parts(writer *self, rsautl_source *source, parts *rest, rsautl_error *err)
{
    RU_TRY(claim(self, err));
    const size_t room = ru_clamp(ru_queue_wanted(&self->queue), rest->left + PIECES_MAX);
    RU_TRY(ru_queue_reserve(&self->queue, room, err));
    ru_buffer *bytes = &self->queue.filling->bytes;
    uint8_t *start = bytes->data + bytes->length;
    struct iovec pieces[PIECES_MAX];
    size_t count = 0;
    size_t used = 0;
    bool owes_separator = false;
    while (rest->left > 0 && used < room && count < PIECES_MAX) {
        const size_t length = ru_min(rest_of_part(rest), room - used);
        pieces[count++] = (struct iovec){start + used, length};
        used += length;
        owes_separator = take_from_part(rest, length);
        if (owes_separator && used < room) {
            start[used++] = rest->separator;
            owes_separator = false;
        }
    }
    RU_TRY(ru_source_fill_pieces(source, pieces, count, err));
    bytes->length += used;
    RU_TRY(advance_read(self, used, err));
    return writer_write(&self->sink, (ru_span){&rest->separator, owes_separator}, err);
}

/* Reads what is still left in the file and waits for the workers, so that the file can close. */
static rsautl_status finish_deferred(writer *self, rsautl_error *err)
{
    ru_slot *slot = self->queue.filling;
    if (slot != NULL && slot->extents.count > 0) {
        ru_span all;
        RU_TRY(ru_slot_read(slot, 0, ru_slot_length(slot), &all, err));
        const ru_buffer joined = slot->window;
        slot->window = slot->bytes;
        slot->bytes = joined;
        slot->bytes.length = all.length;
        slot->window.length = slot->extents.count = slot->extents.length = 0;
    }
    return write_pending(self, err);
}

/* Leaves the parts in a regular file for the workers to read. */
static rsautl_status defer_parts(writer *self, rsautl_source *source, ru_region *file, parts *rest,
                                 rsautl_error *err)
{
    uint64_t deferred = 0; /* and not yet skipped in the source, which takes a system call */
    while (rest->left > 0) {
        RU_TRY(claim(self, err));
        ru_slot *slot = self->queue.filling;
        const size_t length = ru_min(rest_of_part(rest), ru_queue_missing(&self->queue));
        ru_extents_add(&slot->extents, file, slot->bytes.length, length);
        RU_TRY(advance(self, length, err));
        const bool owes_separator = take_from_part(rest, length);
        deferred += length;
        if (rest->left == 0 || self->queue.filling == NULL) {
            RU_TRY(ru_source_skip(source, deferred, err));
            deferred = 0;
        }
        RU_TRY(writer_write(&self->sink, (ru_span){&rest->separator, owes_separator}, err));
    }
    return finish_deferred(self, err);
}

static rsautl_status pull(writer *self, rsautl_source *source, parts *rest, rsautl_error *err)
{
    ru_region file;
    if (self->queue.defers && ru_source_region(source, &file)) {
        return defer_parts(self, source, &file, rest, err);
    }
    while (rest->left > 0) {
        RU_TRY(read_parts(self, source, rest, err));
    }
    return RSAUTL_OK;
}

rsautl_status ru_chunk_writer_pull(rsautl_sink *sink, rsautl_source *source, uint64_t length,
                                   size_t period, uint8_t separator, rsautl_error *err)
{
    writer *self = (writer *)sink;
    const rsautl_status status = pull(self, source, &(parts){length, period, separator}, err);
    if (status != RSAUTL_OK) {
        ru_queue_clear(&self->queue); /* stops the workers that read the source */
    }
    return status;
}

static rsautl_status writer_absorb(rsautl_sink *sink, rsautl_source *source, bool *ended,
                                   rsautl_error *err)
{
    ru_region file;
    if (ru_source_region(source, &file) && file.length > 0) {
        return ru_chunk_writer_pull(sink, source, ru_clamp(SIZE_MAX, file.length), SIZE_MAX, 0,
                                    err);
    }
    size_t length = 0;
    RU_TRY(read_once((writer *)sink, source, &length, err));
    *ended = length == 0;
    return RSAUTL_OK;
}

static rsautl_status writer_flush(rsautl_sink *sink, rsautl_error *err)
{
    writer *self = (writer *)sink;
    if (ru_queue_whole_chunks(&self->queue) > 0) {
        RU_TRY(ru_queue_submit(&self->queue, RU_SUBMIT_EARLY, err));
    }
    RU_TRY(write_pending(self, err));
    return ru_sink_flush(self->out, err);
}

static rsautl_status writer_finish(rsautl_sink *sink, rsautl_error *err)
{
    writer *self = (writer *)sink;
    RU_TRY(claim(self, err));
    RU_TRY(ru_queue_submit(&self->queue, RU_SUBMIT_LAST, err));
    return write_pending(self, err);
}

static void writer_clear(rsautl_sink *sink)
{
    ru_queue_clear(&((writer *)sink)->queue);
}

static const ru_sink_ops writer_ops = {.write = writer_write,
                                       .flush = writer_flush,
                                       .absorb = writer_absorb,
                                       .finish = writer_finish,
                                       .clear = writer_clear};

size_t ru_chunk_writer_chunk_size(const rsautl_sink *sink)
{
    return sink->ops == &writer_ops ? ((const writer *)sink)->queue.format.chunk_size : 0;
}

uint64_t ru_chunk_writer_position(const rsautl_sink *sink)
{
    return ((const writer *)sink)->position;
}

rsautl_status ru_chunk_writer(const ru_chunk_format *format, void *context, rsautl_pool *pool,
                              rsautl_sink *out, rsautl_sink **sink, rsautl_error *err)
{
    writer *self = ru_sink_new(&writer_ops, sizeof *self);
    if (self == NULL) {
        ru_chunk_context_clear(format, context);
        return RU_FAIL_MEMORY(err);
    }
    self->out = out;
    return ru_sink_deliver(&self->sink, ru_queue_start(&self->queue, format, context, pool, err),
                           sink);
}
