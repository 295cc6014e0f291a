#include "chunk/queue.h"

/*
 * A pipe costs more than a fast cipher does, and its far end needs a CPU too. So with few threads,
 * such a format works on the thread that read the data, in batches that fit the cache.
 */
#define FEW_THREADS 2
#define LOCAL_BATCH_SIZE (128 * RU_KIB)

typedef struct writer {
    rsautl_sink sink;
    rsautl_sink *out;
    ru_queue queue;
    uint64_t position;
    bool local;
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

/* Gets a slot to fill. Results are written as soon as they are there, while they are in the cache.
 */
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

static rsautl_status read_once(writer *self, rsautl_source *source, size_t limit, size_t *length,
                               rsautl_error *err)
{
    RU_TRY(claim(self, err));
    const ru_queue *queue = &self->queue;
    const size_t held = queue->filling->bytes.length;
    const size_t enough = LOCAL_BATCH_SIZE + queue->format.lookahead;
    const bool local = self->local && held < enough;
    RU_TRY(ru_queue_read(&self->queue, source,
                         ru_min(limit, local ? enough - held : ru_queue_missing(queue)), length,
                         err));
    RU_TRY(advance(self, *length, err));
    return self->local && queue->filling != NULL && queue->filling->bytes.length >= enough
               ? ru_queue_submit(&self->queue, RU_SUBMIT_EARLY, err)
               : RSAUTL_OK;
}

/* Leaves up to `limit` bytes of a regular file for a worker to read. */
static rsautl_status defer_once(writer *self, ru_region *file, size_t limit, size_t *length,
                                rsautl_error *err)
{
    RU_TRY(claim(self, err));
    ru_slot *slot = self->queue.filling;
    *length = ru_min(limit, ru_queue_missing(&self->queue));
    ru_extents_add(&slot->extents, file, slot->bytes.length, *length);
    return advance(self, *length, err);
}

/* Afterwards nothing refers to a file any more. */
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

static rsautl_status pull(writer *self, rsautl_source *source, uint64_t left, size_t period,
                          uint8_t separator, rsautl_error *err)
{
    ru_region file;
    const bool defers = ru_queue_defers(&self->queue) && ru_source_region(source, &file);
    uint64_t deferred = 0; /* and not yet skipped in the source, which takes a system call */
    while (left > 0) {
        size_t length = (size_t)((left - 1) % period) + 1;
        RU_TRY(defers ? defer_once(self, &file, length, &length, err)
                      : read_once(self, source, length, &length, err));
        if (length == 0) {
            return RU_FAIL_SHRANK(err, NULL);
        }
        left -= length;
        deferred += defers ? length : 0;
        if (deferred > 0 && (left == 0 || self->queue.filling == NULL)) {
            RU_TRY(ru_source_skip(source, deferred, err));
            deferred = 0;
        }
        if (left > 0 && left % period == 0) {
            RU_TRY(writer_write(&self->sink, (ru_span){&separator, 1}, err));
        }
    }
    return defers ? finish_deferred(self, err) : RSAUTL_OK;
}

rsautl_status ru_chunk_writer_pull(rsautl_sink *sink, rsautl_source *source, uint64_t length,
                                   size_t period, uint8_t separator, rsautl_error *err)
{
    writer *self = (writer *)sink;
    const rsautl_status status = pull(self, source, length, period, separator, err);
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
    RU_TRY(read_once((writer *)sink, source, SIZE_MAX, &length, err));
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
    self->local = format->fast && rsautl_pool_threads(pool) <= FEW_THREADS;
    return ru_sink_deliver(&self->sink, ru_queue_start(&self->queue, format, context, pool, err),
                           sink);
}
