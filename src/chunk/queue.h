/* What the writer and the reader share: cutting input into batches and running a format's steps. */
#ifndef RU_CHUNK_QUEUE_H
#define RU_CHUNK_QUEUE_H

#include "chunk/chunk.h"
#include "par/pipeline.h"

typedef struct ru_slot {
    ru_batch batch;
    /* The history, the chunks, and what has arrived after them: in memory, or still in a file. */
    ru_buffer bytes;
    ru_extents extents;
    ru_buffer window;  /* where the two are joined, a chunk at a time if the format allows */
    uint64_t overhead; /* ru_source_overhead of a reader's input, after this batch */
} ru_slot;

typedef struct ru_queue {
    ru_chunk_format format;
    void *context;
    ru_pipeline *pipeline;
    bool keeps_going;  /* past a damaged chunk, leaving each one's ru_chunk in `scratch` */
    bool defers;       /* the workers read a regular file themselves */
    size_t local_size; /* what a batch holds when it is run on the thread that read it, or 0 */
    ru_slot *filling;  /* the slot that takes input, or NULL */
    uint64_t index;    /* of its first chunk */
    size_t history;    /* the length of its history */
    ru_buffer carry;   /* what the next slot starts with */
} ru_queue;

typedef enum ru_submission {
    RU_SUBMIT_FULL,  /* more input is coming */
    RU_SUBMIT_EARLY, /* none is in sight, so the caller will wait for the result */
    RU_SUBMIT_LAST
} ru_submission;

/* Sets up a zeroed queue, which must stay in place. Clear it also after a failure. */
RSAUTL_MUST_CHECK rsautl_status ru_queue_start(ru_queue *queue, const ru_chunk_format *format,
                                               void *context, rsautl_pool *pool, rsautl_error *err);
void ru_queue_clear(ru_queue *queue);

/* Frees and wipes a context that no queue has taken. */
void ru_chunk_context_clear(const ru_chunk_format *format, void *context);

/* Sets `filling`, unless it is set or all slots are in use. */
RSAUTL_MUST_CHECK rsautl_status ru_queue_claim(ru_queue *queue, rsautl_error *err);

/* The bytes that `filling` lacks to be full, and its chunks that are known not to be the last. */
size_t ru_queue_missing(const ru_queue *queue);
size_t ru_queue_whole_chunks(const ru_queue *queue);

/*
 * How much to read into `filling` from a stream. That is less than it lacks if the batch is to run
 * on this thread. Such a batch should be submitted early, as soon as ru_queue_runs_locally is true.
 */
size_t ru_queue_wanted(const ru_queue *queue);
bool ru_queue_runs_locally(const ru_queue *queue);

/* Makes room for `more` bytes in `filling`. */
RSAUTL_MUST_CHECK rsautl_status ru_queue_reserve(ru_queue *queue, size_t more, rsautl_error *err);

/* Reads once from `in` into `filling`, at most `limit` bytes, and says how many came. */
RSAUTL_MUST_CHECK rsautl_status ru_queue_read(ru_queue *queue, rsautl_source *in, size_t limit,
                                              size_t *length, rsautl_error *err);

/* Submits the whole chunks of `filling`, or all of it as the last batch. */
RSAUTL_MUST_CHECK rsautl_status ru_queue_submit(ru_queue *queue, ru_submission how,
                                                rsautl_error *err);

/* Waits for the oldest batch and collects it. *output may have data also after a failure. */
RSAUTL_MUST_CHECK rsautl_status ru_queue_take(ru_queue *queue, ru_slot **slot, ru_span *output,
                                              rsautl_error *err);

static inline size_t ru_slot_length(const ru_slot *slot)
{
    return slot->bytes.length + slot->extents.length;
}

/* Lends `length` bytes of a slot from offset `from`, until the next call. */
RSAUTL_MUST_CHECK rsautl_status ru_slot_read(ru_slot *slot, size_t from, size_t length,
                                             ru_span *out, rsautl_error *err);

#endif
