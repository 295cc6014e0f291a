#include <inttypes.h>

#include "chunk/queue.h"
#include "os/pipe.h"
#include "stream/trailing.h"

typedef struct reader {
    rsautl_source source;
    rsautl_source *in;
    ru_queue queue;
    uint64_t due;     /* when a patient format stops waiting for the rest of a batch */
    bool ran_locally; /* a batch's output is in the cache, so it is given before more is read */
    bool exhausted;   /* no more batches will be submitted */
    rsautl_error read_error; /* the cause, if any, reported after the batches before it */
    uint64_t position;       /* in `in`, after the batches that have been taken */
    uint64_t overhead;       /* ru_source_overhead at that position */
    ru_slot *lent;           /* the batch whose output has been given, or NULL */
    rsautl_error error;      /* is reported after that output */
} reader;

static bool is_idle(const reader *self)
{
    return ru_pipeline_pending(self->queue.pipeline) == 0;
}

/* Submits the batch if it is complete. Otherwise says how many bytes it lacks. */
static rsautl_status submit_if_full(reader *self, size_t *missing, rsautl_error *err)
{
    ru_queue *queue = &self->queue;
    const ru_span have = ru_buffer_span(&queue->filling->bytes);
    if (queue->format.measure == NULL) {
        *missing = ru_queue_missing(queue);
    } else {
        RU_TRY(queue->format.measure(queue->context, have, self->in, missing, err));
        self->exhausted = *missing == 0 && have.length == 0;
    }
    return *missing == 0 && !self->exhausted ? ru_queue_submit(queue, RU_SUBMIT_FULL, err)
                                             : RSAUTL_OK;
}

/* Adds to the batch, if possible by noting where in a file the worker will find its input. */
static rsautl_status read_once(reader *self, rsautl_error *err)
{
    ru_queue *queue = &self->queue;
    ru_slot *slot = queue->filling;
    size_t missing = 0;
    RU_TRY(submit_if_full(self, &missing, err));
    if (missing == 0) {
        return RSAUTL_OK;
    }
    if (queue->defers) {
        RU_TRY(ru_source_defer(self->in, slot->bytes.length, missing, &slot->extents, err));
    }
    if (slot->extents.count > 0) {
        return ru_queue_submit(queue, RU_SUBMIT_FULL, err);
    }
    if (queue->format.patient && ru_queue_whole_chunks(queue) == 0) {
        self->due = 0;
    }
    size_t length = 0;
    RU_TRY(ru_queue_read(queue, self->in,
                         queue->format.measure == NULL ? ru_queue_wanted(queue) : missing, &length,
                         err));
    if (queue->format.patient && self->due == 0) {
        self->due = ru_now() + RU_FLUSH_DELAY;
    }
    self->exhausted = length == 0;
    self->ran_locally = length < missing && ru_queue_runs_locally(queue);
    return self->exhausted     ? ru_queue_submit(queue, RU_SUBMIT_LAST, err)
           : self->ran_locally ? ru_queue_submit(queue, RU_SUBMIT_EARLY, err)
           : length == missing ? submit_if_full(self, &missing, err)
                               : RSAUTL_OK;
}

/* Keeps the pipeline full, and waits until `deadline` only while it has nothing to give. */
static rsautl_status fill_pipeline(reader *self, uint64_t deadline, rsautl_error *err)
{
    self->ran_locally = self->ran_locally && !is_idle(self);
    while (!self->exhausted && !self->ran_locally) {
        RU_TRY(ru_queue_claim(&self->queue, err));
        if (self->queue.filling == NULL) {
            break;
        }
        const bool due_first =
            is_idle(self) && ru_queue_whole_chunks(&self->queue) > 0 && self->due <= deadline;
        const uint64_t until = due_first ? self->due : is_idle(self) ? deadline : 0;
        if (until != RU_NO_DEADLINE && !ru_source_wait(self->in, until)) {
            return due_first ? ru_queue_submit(&self->queue, RU_SUBMIT_EARLY, err) : RSAUTL_OK;
        }
        ru_slot *slot = self->queue.filling;
        const rsautl_status status = read_once(self, err);
        slot->overhead = ru_source_overhead(self->in);
        RU_TRY(status);
    }
    return RSAUTL_OK;
}

static void feed(reader *self, uint64_t deadline)
{
    const rsautl_status status = fill_pipeline(self, deadline, &self->read_error);
    if (status != RSAUTL_OK) {
        self->exhausted = true;
        self->read_error.status = status;
        if (self->queue.format.verified && ru_queue_whole_chunks(&self->queue) > 0) {
            rsautl_error later;
            (void)!ru_queue_submit(&self->queue, RU_SUBMIT_EARLY, &later);
        }
    }
}

/* After the end of a message, looks at all that has been read ahead and then at the rest. */
static rsautl_status expect_end(reader *self, rsautl_error *err)
{
    ru_queue *queue = &self->queue;
    ru_slot *slot = self->lent;
    const ru_batch *batch = &slot->batch;
    const uint64_t end = self->position - batch->surplus;
    size_t from = batch->history.length + batch->input.length - batch->surplus;
    bool zeros = true;
    for (void *next = slot; next != NULL; from = slot->batch.history.length) {
        ru_span after;
        RU_TRY(ru_slot_read(slot, from, ru_slot_length(slot) - from, &after, err));
        zeros = zeros && ru_all_zeros(after);
        ru_pipeline_release(queue->pipeline);
        next = NULL;
        if (!is_idle(self)) {
            RU_TRY(ru_pipeline_take(queue->pipeline, &next, err));
            slot = next;
        }
    }
    if (queue->filling != NULL) {
        zeros = zeros &&
                ru_all_zeros(ru_span_after(ru_buffer_span(&queue->filling->bytes), queue->history));
    }
    return rsautl_source_position(self->in) == end ? ru_expect_end(self->in, err)
                                                   : ru_fail_trailing(self->in, end, zeros, err);
}

/* Gives the lent batch back, unless the stream stops with it. */
static bool release(reader *self)
{
    if (self->lent != NULL && self->error.status == RSAUTL_OK && !self->lent->batch.ends_message) {
        self->lent = NULL;
        ru_pipeline_release(self->queue.pipeline);
    }
    return self->lent == NULL;
}

static rsautl_status report(const rsautl_error *kept, rsautl_error *err)
{
    if (kept->status != RSAUTL_OK) {
        *err = *kept;
    }
    return kept->status;
}

/* If chunks verify themselves, an error about damage or a bad sector says where and what to do. */
static void locate(const reader *self, rsautl_error *error, const char *where, uint64_t offset)
{
    const bool is_damage =
        error->status == RSAUTL_ERR_DATA
            ? error->subject[0] == '\0'
            : error->status == RSAUTL_ERR_SYSTEM && strstr(error->message, strerror(EIO)) != NULL;
    if (self->queue.format.verified && is_damage && strcmp(error->hint, ru_salvage_hint) != 0) {
        const rsautl_error plain = *error;
        rsautl_error_set(error, plain.status, plain.hint[0] != '\0' ? plain.hint : ru_salvage_hint,
                         "%s (%s offset %" PRIu64 ")", plain.message, where, offset);
        rsautl_error_name(error, plain.subject);
    }
}

/* Lends the oldest batch's output, and keeps the error that is to follow it. */
static void take(reader *self, ru_span *out)
{
    self->error.status = ru_queue_take(&self->queue, &self->lent, out, &self->error);
    const ru_batch *batch = &self->lent->batch;
    if (self->error.status == RSAUTL_OK && batch->damaged) {
        rsautl_error_set(
            &self->error, RSAUTL_ERR_DATA, "",
            "the encrypted data fails its integrity check: it is damaged or was changed");
    }
    const uint64_t framing = (self->lent->overhead - self->overhead) * batch->good / batch->count;
    locate(self, &self->error, "in the chunk near",
           self->position + batch->good * self->queue.format.chunk_size + self->overhead + framing);
    self->position += batch->input.length;
    self->overhead = self->lent->overhead;
}

static rsautl_status reader_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    reader *self = (reader *)source;
    *out = (ru_span){0};
    while (out->length == 0) {
        if (!release(self)) {
            RU_TRY(report(&self->error, err));
            return expect_end(self, err);
        }
        feed(self, RU_NO_DEADLINE);
        if (is_idle(self)) {
            locate(self, &self->read_error, "after", self->position + self->overhead);
            return report(&self->read_error, err);
        }
        take(self, out);
    }
    return RSAUTL_OK;
}

static bool reader_wait(rsautl_source *source, uint64_t deadline)
{
    reader *self = (reader *)source;
    if (!release(self)) {
        return self->error.status != RSAUTL_OK || ru_source_wait(self->in, deadline);
    }
    feed(self, deadline);
    return self->exhausted || !is_idle(self);
}

static void reader_clear(rsautl_source *source)
{
    ru_queue_clear(&((reader *)source)->queue);
}

rsautl_status ru_chunk_reader(const ru_chunk_format *format, void *context, rsautl_pool *pool,
                              rsautl_source *in, rsautl_source **source, rsautl_error *err)
{
    static const ru_source_ops ops = {
        .next = reader_next, .wait = reader_wait, .clear = reader_clear};
    reader *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        ru_chunk_context_clear(format, context);
        return RU_FAIL_MEMORY(err);
    }
    self->in = in;
    self->position = rsautl_source_position(in);
    self->overhead = ru_source_overhead(in);
    const rsautl_status status = ru_queue_start(&self->queue, format, context, pool, err);
    /* Only a pipe has a writer that needs a CPU. With any other input the workers can have it. */
    if (pool != NULL && !in->is_pipe) {
        self->queue.local_size = 0;
    }
    return ru_source_deliver(&self->source, status, source);
}
