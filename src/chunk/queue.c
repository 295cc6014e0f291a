#include "chunk/queue.h"

#include <stdlib.h>

#include "base/memory.h"

#define PAGE (4 * RU_KIB)
#define PIECE_SIZE (64 * RU_KIB)

/*
 * A pipe costs more than a fast cipher does, and its far end needs a CPU too. So with few threads,
 * such a format works on the thread that read the data, in batches that fit the cache.
 */
#define FEW_THREADS 2
#define LOCAL_BATCH_SIZE (256 * RU_KIB)

rsautl_status ru_slot_read(ru_slot *slot, size_t from, size_t length, ru_span *out,
                           rsautl_error *err)
{
    if (slot->extents.count == 0) {
        *out = (ru_span){slot->bytes.data + from, length};
        return RSAUTL_OK;
    }
    RU_TRY(ru_buffer_reserve(&slot->window, ru_div_up(length + 1, PAGE) * PAGE, err));
    *out = (ru_span){slot->window.data, length};
    return ru_extents_read(&slot->extents, slot->bytes.data, from, length, slot->window.data, err);
}

/* The chunk is the `length` bytes at offset `from` in the slot. */
static rsautl_status process_chunk(const ru_queue *queue, void *state, ru_slot *slot, size_t from,
                                   size_t length, ru_chunk *chunk, rsautl_error *err)
{
    const ru_chunk_format *format = &queue->format;
    while (format->process_piece != NULL && length - chunk->done >= 2 * PIECE_SIZE) {
        RU_TRY(ru_slot_read(slot, from + chunk->done, PIECE_SIZE, &chunk->input, err));
        RU_TRY(format->process_piece(queue->context, state, chunk, err));
        chunk->done += PIECE_SIZE;
    }
    RU_TRY(ru_slot_read(slot, from + chunk->done, length - chunk->done, &chunk->input, err));
    return format->process_chunk(queue->context, state, chunk, err);
}

static rsautl_status process_chunks(const ru_queue *queue, void *state, ru_slot *slot,
                                    rsautl_error *err)
{
    const ru_chunk_format *format = &queue->format;
    ru_batch *batch = &slot->batch;
    ru_buffer *output = &batch->output;
    RU_TRY(
        ru_buffer_reserve(output, batch->input.length + batch->count * format->expansion + 1, err));
    for (size_t i = 0;
         i < batch->count && (!(batch->damaged || batch->ends_message) || queue->keeps_going);
         i++) {
        ru_chunk chunk = {.index = batch->index + i,
                          .last = batch->last && i + 1 == batch->count,
                          .output = output->data + output->length};
        const size_t from = i * format->chunk_size;
        const size_t length = chunk.last ? batch->input.length - from : format->chunk_size;
        RU_TRY(
            process_chunk(queue, state, slot, batch->history.length + from, length, &chunk, err));
        output->length += chunk.output_length;
        batch->damaged |= chunk.damaged;
        batch->good += !batch->damaged;
        if (chunk.ends_message) {
            batch->ends_message = true;
            batch->surplus = batch->input.length - from - length + chunk.surplus;
        }
        if (queue->keeps_going) {
            ru_buffer_put(&batch->scratch, &chunk, sizeof chunk);
        }
    }
    return ru_buffer_check(&batch->scratch, err);
}

static rsautl_status work(const void *context, void *state, void *slot, rsautl_error *err)
{
    const ru_queue *queue = context;
    if (queue->format.process_chunk != NULL) {
        return process_chunks(queue, state, slot, err);
    }
    ru_batch *batch = slot;
    ru_span all;
    RU_TRY(ru_slot_read(slot, 0, batch->history.length + batch->input.length, &all, err));
    batch->history.data = all.data;
    batch->input.data = all.data + batch->history.length;
    return queue->format.process_batch(queue->context, state, batch, err);
}

static rsautl_status work_in_order(const void *context, void *state, void *slot, rsautl_error *err)
{
    (void)state;
    const ru_queue *queue = context;
    return queue->format.process_in_order(queue->context, slot, err);
}

static void clear_slot(void *memory)
{
    ru_slot *slot = memory;
    ru_buffer_free(&slot->batch.output);
    ru_buffer_free(&slot->batch.scratch);
    ru_buffer_free(&slot->bytes);
    ru_buffer_free(&slot->window);
}

static bool is_parallel(const ru_chunk_format *format)
{
    return format->process_chunk != NULL || format->process_batch != NULL;
}

rsautl_status ru_queue_start(ru_queue *queue, const ru_chunk_format *format, void *context,
                             rsautl_pool *pool, rsautl_error *err)
{
    queue->format = *format;
    queue->context = malloc(ru_max(format->context_size, 1));
    if (queue->context == NULL) {
        ru_chunk_context_clear(format, context);
        return RU_FAIL_MEMORY(err);
    }
    if (format->context_size > 0) {
        memcpy(queue->context, context, format->context_size);
        ru_wipe(context, format->context_size);
    }
    const size_t batch_size = ru_max(format->chunk_size * format->batch_chunks, 1);
    if (format->fast && rsautl_pool_threads(pool) <= FEW_THREADS &&
        format->chunk_size <= LOCAL_BATCH_SIZE) {
        queue->local_size = ru_div_up(LOCAL_BATCH_SIZE, format->chunk_size) * format->chunk_size +
                            format->lookahead;
    }
    /* A single thread is faster with local batches, which take fewer system calls. */
    queue->defers =
        is_parallel(format) && format->measure == NULL && (pool != NULL || queue->local_size == 0);
    /* Rounded up, so that the tags of a batch do not cost a slot, which may be one of two. */
    const size_t affordable =
        format->memory > 0 ? ru_div_up(format->memory / 2, batch_size) : SIZE_MAX;
    /* Fast steps need little work in hand, and gain by buffers that stay in the cache. */
    const size_t depth =
        format->fast && pool != NULL ? rsautl_pool_threads(pool) + 2 : ru_pipeline_depth(pool);
    const ru_stage stage = {.context = queue,
                            .slot_count = ru_min(depth, ru_max(affordable, 1)),
                            .slot_size = sizeof(ru_slot),
                            .state_size = format->state_size,
                            .work = is_parallel(format) ? work : NULL,
                            .in_order = format->process_in_order != NULL ? work_in_order : NULL,
                            .clear_slot = clear_slot,
                            .clear_state = format->clear_state};
    return ru_pipeline_new(pool, &stage, &queue->pipeline, err);
}

void ru_chunk_context_clear(const ru_chunk_format *format, void *context)
{
    if (context != NULL && format->clear_context != NULL) {
        format->clear_context(context);
    }
    ru_wipe(context, format->context_size);
}

void ru_queue_clear(ru_queue *queue)
{
    ru_pipeline_free(queue->pipeline);
    ru_chunk_context_clear(&queue->format, queue->context);
    free(queue->context);
    ru_buffer_free(&queue->carry);
    *queue = (ru_queue){0};
}

static size_t full_size(const ru_queue *queue)
{
    const ru_chunk_format *format = &queue->format;
    return queue->history + format->batch_chunks * format->chunk_size + format->lookahead;
}

size_t ru_queue_missing(const ru_queue *queue)
{
    return full_size(queue) - ru_slot_length(queue->filling);
}

size_t ru_queue_whole_chunks(const ru_queue *queue)
{
    if (queue->filling == NULL || queue->format.measure != NULL) {
        return 0;
    }
    const size_t length = ru_slot_length(queue->filling) - queue->history;
    return (length - ru_min(length, queue->format.lookahead)) / queue->format.chunk_size;
}

size_t ru_queue_wanted(const ru_queue *queue)
{
    const size_t held = ru_slot_length(queue->filling);
    const size_t missing = ru_queue_missing(queue);
    return held < queue->local_size ? ru_min(queue->local_size - held, missing) : missing;
}

bool ru_queue_runs_locally(const ru_queue *queue)
{
    return queue->local_size > 0 && queue->filling != NULL &&
           ru_slot_length(queue->filling) >= queue->local_size;
}

/* A buffer grows eightfold each time, so that a short message does not allocate a full batch. */
rsautl_status ru_queue_reserve(ru_queue *queue, size_t more, rsautl_error *err)
{
    ru_buffer *bytes = &queue->filling->bytes;
    const size_t size = bytes->length + more;
    if (size <= bytes->capacity) {
        return RSAUTL_OK;
    }
    size_t capacity = full_size(queue) - queue->history + queue->format.history;
    while (capacity / 8 >= ru_max(size, PAGE)) {
        capacity /= 8;
    }
    return ru_buffer_reserve(bytes, capacity >= size ? capacity : size + size / 2, err);
}

rsautl_status ru_queue_claim(ru_queue *queue, rsautl_error *err)
{
    if (queue->filling != NULL) {
        return RSAUTL_OK;
    }
    ru_slot *slot = queue->filling = ru_pipeline_claim(queue->pipeline);
    if (slot != NULL) {
        slot->bytes.length = slot->extents.count = slot->extents.length = 0;
        RU_TRY(ru_queue_reserve(queue, ru_max(queue->carry.length, 1), err));
        ru_buffer_put_span(&slot->bytes, ru_buffer_span(&queue->carry));
    }
    return RSAUTL_OK;
}

rsautl_status ru_queue_read(ru_queue *queue, rsautl_source *in, size_t limit, size_t *length,
                            rsautl_error *err)
{
    ru_buffer *bytes = &queue->filling->bytes;
    RU_TRY(ru_queue_reserve(queue, 1, err));
    RU_TRY(rsautl_source_read(in, bytes->data + bytes->length,
                              ru_min(limit, bytes->capacity - bytes->length), length, err));
    bytes->length += *length;
    return RSAUTL_OK;
}

/* Keeps the next batch's history, and all from offset `end` on. */
static rsautl_status keep_carry(ru_queue *queue, size_t end, rsautl_error *err)
{
    const ru_slot *slot = queue->filling;
    const size_t from = end - ru_min(end, queue->format.history);
    const size_t length = ru_slot_length(slot) - from;
    queue->carry.length = 0;
    if (length > 0) {
        RU_TRY(ru_buffer_reserve(&queue->carry, length, err));
        RU_TRY(ru_extents_read(&slot->extents, slot->bytes.data, from, length, queue->carry.data,
                               err));
    }
    queue->carry.length = length;
    queue->history = end - from;
    return RSAUTL_OK;
}

rsautl_status ru_queue_submit(ru_queue *queue, ru_submission how, rsautl_error *err)
{
    ru_slot *slot = queue->filling;
    ru_batch *batch = &slot->batch;
    const size_t whole = ru_queue_whole_chunks(queue);
    const bool takes_all = how == RU_SUBMIT_LAST || queue->format.measure != NULL;
    const size_t length =
        takes_all ? ru_slot_length(slot) - queue->history : whole * queue->format.chunk_size;
    *batch = (ru_batch){.index = queue->index,
                        .count = whole + takes_all,
                        .last = how == RU_SUBMIT_LAST,
                        .input = {slot->bytes.data + queue->history, length},
                        .history = {slot->bytes.data, queue->history},
                        .output = batch->output,
                        .scratch = batch->scratch};
    batch->output.length = batch->scratch.length = 0;
    if (queue->format.preview != NULL) {
        RU_TRY(queue->format.preview(queue->context, batch, err));
    }
    if (!batch->last) {
        RU_TRY(keep_carry(queue, queue->history + length, err));
    }
    queue->index += batch->count;
    queue->filling = NULL;
    ru_pipeline_submit(queue->pipeline,
                       how != RU_SUBMIT_FULL && ru_pipeline_pending(queue->pipeline) == 0);
    return RSAUTL_OK;
}

rsautl_status ru_queue_take(ru_queue *queue, ru_slot **slot, ru_span *output, rsautl_error *err)
{
    void *oldest = NULL;
    *output = (ru_span){0};
    const rsautl_status status = ru_pipeline_take(queue->pipeline, &oldest, err);
    *slot = oldest;
    RU_TRY(status);
    *output = ru_buffer_span(&(*slot)->batch.output);
    return queue->format.collect != NULL
               ? queue->format.collect(queue->context, &(*slot)->batch, output, err)
               : RSAUTL_OK;
}
