/*
 * A format's chunks at any offset. A read that does not follow the one before it costs one chunk.
 * As long as reads do follow each other, the read-ahead doubles until it fills the pipeline.
 */
#include "chunk/queue.h"

#define UNKNOWN UINT64_MAX

typedef struct chunk_view {
    ru_view view;
    ru_queue queue;
    size_t plain_size;
    ru_slot *current;    /* the batch that was taken last, or NULL */
    size_t ahead;        /* how many chunks to have under way */
    bool exhausted;      /* the chunks under way reach the end of the input */
    uint64_t last_index; /* of the chunk in which the input ends, once that has been met */
    uint64_t end;        /* of the plaintext, once a verified chunk has shown it */
} chunk_view;

static rsautl_status submit(chunk_view *self, size_t count, rsautl_error *err)
{
    ru_queue *queue = &self->queue;
    const ru_chunk_format *format = &queue->format;
    ru_buffer *bytes = &queue->filling->bytes;
    const size_t size = count * format->chunk_size + format->lookahead;
    ru_piece piece;
    bytes->length = 0;
    RU_TRY(ru_queue_reserve(queue, size, err));
    RU_TRY(ru_view_fill(self->view.below, queue->index * format->chunk_size, bytes->data, size,
                        &bytes->length, &piece, err));
    if (bytes->length == size) {
        return ru_queue_submit(queue, self->ahead > 1 ? RU_SUBMIT_FULL : RU_SUBMIT_EARLY, err);
    }
    const uint64_t length =
        bytes->length > 0 ? queue->index * format->chunk_size + bytes->length : piece.end;
    self->exhausted = true;
    self->last_index = (length - ru_clamp(format->lookahead, length)) / format->chunk_size;
    return queue->index <= self->last_index ? ru_queue_submit(queue, RU_SUBMIT_LAST, err)
                                            : RSAUTL_OK;
}

static void start_at(chunk_view *self, uint64_t index)
{
    ru_queue *queue = &self->queue;
    for (rsautl_error unwanted; ru_pipeline_pending(queue->pipeline) > 0;) {
        void *slot = NULL;
        (void)!ru_pipeline_take(queue->pipeline, &slot, &unwanted);
        ru_pipeline_release(queue->pipeline);
    }
    queue->filling = NULL;
    queue->index = index;
    self->ahead = 1;
    self->exhausted = false;
}

/* Makes `current` the batch with chunk `index`, or NULL if the input ends before that. */
static rsautl_status find_batch(chunk_view *self, uint64_t index, rsautl_error *err)
{
    ru_queue *queue = &self->queue;
    const ru_batch *batch = self->current != NULL ? &self->current->batch : NULL;
    if (batch != NULL && index >= batch->index && index - batch->index < batch->count) {
        return RSAUTL_OK;
    }
    self->current = NULL;
    if (batch != NULL && index == batch->index + batch->count) {
        ru_pipeline_release(queue->pipeline);
        self->ahead = ru_min(2 * self->ahead, SIZE_MAX / 2);
    } else {
        start_at(self, index);
    }
    while (!self->exhausted && queue->index - index < self->ahead) {
        RU_TRY(ru_queue_claim(queue, err));
        if (queue->filling == NULL) {
            break;
        }
        RU_TRY(submit(self, ru_min(self->ahead, queue->format.batch_chunks), err));
    }
    void *slot = NULL;
    if (ru_pipeline_pending(queue->pipeline) > 0) {
        RU_TRY(ru_pipeline_take(queue->pipeline, &slot, err));
    }
    self->current = slot;
    return RSAUTL_OK;
}

/* A chunk beyond the input counts as damaged. */
static rsautl_status open_chunk(chunk_view *self, uint64_t index, ru_chunk *chunk,
                                rsautl_error *err)
{
    *chunk = (ru_chunk){.index = index, .damaged = true};
    RU_TRY(find_batch(self, index, err));
    if (self->current == NULL) {
        return RSAUTL_OK;
    }
    const ru_batch *batch = &self->current->batch;
    if (self->queue.format.describe_chunk != NULL) {
        self->queue.format.describe_chunk(self->queue.context, batch, chunk);
    } else {
        memcpy(chunk, batch->scratch.data + (index - batch->index) * sizeof *chunk, sizeof *chunk);
    }
    if ((chunk->last || chunk->ends_message) && !chunk->damaged) {
        self->end = index * self->plain_size + chunk->output_length;
    }
    return RSAUTL_OK;
}

/* The input's last chunk is empty if a format has no look-ahead, so the one before may end it. */
static rsautl_status find_end(chunk_view *self, ru_piece *piece, rsautl_error *err)
{
    const uint64_t last = self->last_index;
    ru_chunk chunk = {0};
    for (uint64_t index = last - (last > 0); self->end == UNKNOWN && index <= last; index++) {
        RU_TRY(open_chunk(self, index, &chunk, err));
    }
    piece->kind = self->end != UNKNOWN ? RU_PIECE_END : RU_PIECE_CUT;
    piece->end = self->end != UNKNOWN ? self->end : last * self->plain_size + chunk.output_length;
    return RSAUTL_OK;
}

static rsautl_status chunk_read(ru_view *view, uint64_t offset, size_t wanted, ru_piece *piece,
                                rsautl_error *err)
{
    (void)wanted;
    chunk_view *self = (chunk_view *)view;
    const uint64_t index = offset / self->plain_size;
    const size_t within = (size_t)(offset % self->plain_size);
    ru_chunk chunk = {0};
    if (offset < self->end) {
        RU_TRY(open_chunk(self, index, &chunk, err));
    }
    if (within < chunk.output_length) {
        *piece = (ru_piece){.data = chunk.output + within, .length = chunk.output_length - within};
        return RSAUTL_OK;
    }
    if (offset >= self->end || index >= self->last_index) {
        return find_end(self, piece, err);
    }
    RU_TRY(ru_view_read(view->below, index * self->queue.format.chunk_size, 1, piece, err));
    *piece = (ru_piece){
        .kind = RU_PIECE_LOST, .length = self->plain_size - within, .origin = piece->origin};
    return RSAUTL_OK;
}

static void chunk_clear(ru_view *view)
{
    ru_queue_clear(&((chunk_view *)view)->queue);
}

rsautl_status ru_chunk_view(const ru_chunk_format *format, void *context, size_t plain_size,
                            rsautl_pool *pool, uint64_t start, ru_view **top, rsautl_error *err)
{
    static const ru_view_ops ops = {.read = chunk_read, .clear = chunk_clear};
    chunk_view *self =
        ru_view_skip(start, top, err) == RSAUTL_OK ? ru_view_push(&ops, sizeof *self, top) : NULL;
    if (self == NULL) {
        ru_chunk_context_clear(format, context);
        return RU_FAIL_MEMORY(err);
    }
    self->plain_size = plain_size;
    self->last_index = self->end = UNKNOWN;
    self->queue.keeps_going = true;
    return ru_queue_start(&self->queue, format, context, pool, err);
}
