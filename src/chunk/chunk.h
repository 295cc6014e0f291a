/*
 * The chunk engine: one sink and one source for every format whose data is cut into pieces that
 * can be processed apart. A format describes its chunks in a ru_chunk_format. The engine gathers
 * them into batches, runs the batches on the pool and passes the results on in order. It also lets
 * the workers read a regular file themselves, and passes on what it can when a pipe goes quiet.
 *
 *     ... history | chunk i | chunk i+1 | ... | chunk i+n-1 | lookahead ...
 *                 |<------------ one batch ---------------->|
 */
#ifndef RU_CHUNK_CHUNK_H
#define RU_CHUNK_CHUNK_H

#include "rsautl/pool.h"
#include "stream/sink.h"
#include "stream/view.h"

typedef struct ru_chunk {
    uint64_t index; /* the first chunk of a stream has 0 */
    bool last;
    size_t done; /* the bytes before `input`, which `process_piece` has had */
    ru_span input;
    uint8_t *output; /* has room for the whole input's length and the format's `expansion` */
    /* The results, which start as zero. */
    size_t output_length; /* of a damaged chunk, only what has been verified all the same */
    bool damaged;
    bool ends_message; /* it proves to be the last, although more input follows */
    size_t surplus;    /* the bytes of `input` after that end */
} ru_chunk;

typedef struct ru_batch {
    uint64_t index; /* of its first chunk */
    size_t count;   /* of its chunks, which includes the last one even when that is empty */
    bool last;      /* the input ends with this batch */
    /* The chunks, and the input before them. A format with `process_chunk` must not use these. */
    ru_span input;
    ru_span history;
    /* The results, which start as empty or false. */
    ru_buffer output;
    ru_buffer scratch; /* for whatever a format's steps pass to each other */
    bool damaged;      /* a check failed, so the reader gives `output` and then an error */
    size_t good;       /* the chunks before the first that failed, for that error */
    /* A format whose messages show their own end sets these. The reader checks what follows. */
    bool ends_message;
    size_t surplus; /* the bytes of `input` after that end */
} ru_batch;

typedef struct ru_chunk_format {
    /* The input of each chunk but the last. It is 1 for a stream that can be cut anywhere. */
    size_t chunk_size;
    size_t batch_chunks; /* how many make a full batch */
    /*
     * A chunk is known not to be the last once this many bytes follow it. The last chunk is all
     * that is left, which is less than chunk_size + lookahead. So with 0 it may be empty and is
     * never full, and with 1 it may be full and is empty only if the whole stream is.
     */
    size_t lookahead;
    size_t history;   /* the most that a batch needs to see of the input before it */
    size_t expansion; /* the most by which `process_chunk` makes a chunk longer */
    /* Bounds the batches in use, counting each as twice its input. 0 leaves it to the threads. */
    size_t memory;

    /* Set if the steps are as fast as AES in hardware, so that a pipe costs more than they do. */
    bool fast;
    /* These two concern the reader. */
    bool verified; /* each chunk has its own check, so those before a failed read are still given */
    bool patient;  /* small batches are costly, so one waits RU_FLUSH_DELAY for more input */

    /*
     * Sees each batch on the stream's own thread, before the steps and while its input is in the
     * cache. It may be NULL. Only a format without the first step can have it.
     */
    rsautl_status (*preview)(void *context, ru_batch *batch, rsautl_error *err);
    /*
     * The steps of a batch, any of which may be NULL. The first runs on any worker, beside other
     * batches, and takes either a chunk or a batch at a time. `state` belongs to that worker and
     * starts as zeros. A chunk that fails its check is no error: set `damaged`.
     */
    rsautl_status (*process_chunk)(const void *context, void *state, ru_chunk *chunk,
                                   rsautl_error *err);
    rsautl_status (*process_batch)(const void *context, void *state, ru_batch *batch,
                                   rsautl_error *err);
    /*
     * With this, a large chunk is read in pieces that fit the cache. It gets each but the last,
     * which goes to `process_chunk`. Pieces are a power of two long, and the last is no shorter.
     */
    rsautl_status (*process_piece)(const void *context, void *state, const ru_chunk *chunk,
                                   rsautl_error *err);
    /* The second runs on the pool too, but for one batch after the other. */
    rsautl_status (*process_in_order)(void *context, ru_batch *batch, rsautl_error *err);
    /*
     * The third runs on the stream's own thread, just before *output is passed on, and may change
     * that. If it fails, a reader still gives *output before the error.
     */
    rsautl_status (*collect)(void *context, ru_batch *batch, ru_span *output, rsautl_error *err);

    /*
     * For a reader whose chunks differ in size, which gets one in each batch. The sizes above then
     * only describe a usual batch, for `memory`. Says how many more bytes the chunk that starts
     * with `have` needs at least, and 0 when it is whole. It may peek at `in`, where the rest is.
     * If it wants nothing for an empty `have`, the reader ends and leaves the rest of `in` to its
     * caller. If `in` ends within a chunk, the steps get what there is, as the last batch.
     */
    rsautl_status (*measure)(void *context, ru_span have, rsautl_source *in, size_t *missing,
                             rsautl_error *err);

    /*
     * For a view of a format with `process_batch`, in place of the later steps: sets `last`, the
     * output and `damaged` of the chunk with this index. `damaged` starts as true.
     */
    void (*describe_chunk)(void *context, const ru_batch *batch, ru_chunk *chunk);

    /* The engine wipes both. The functions free what they point to, and may be NULL. */
    size_t context_size;
    size_t state_size;
    void (*clear_context)(void *context);
    void (*clear_state)(void *state);
} ru_chunk_format;

/*
 * Each copies the format and moves the context, also when it fails: the caller's is wiped, and what
 * it pointed to is the engine's to free. The other stream is borrowed.
 */
RSAUTL_MUST_CHECK rsautl_status ru_chunk_writer(const ru_chunk_format *format, void *context,
                                                rsautl_pool *pool, rsautl_sink *out,
                                                rsautl_sink **sink, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_chunk_reader(const ru_chunk_format *format, void *context,
                                                rsautl_pool *pool, rsautl_source *in,
                                                rsautl_source **source, rsautl_error *err);

/*
 * The chunks that begin at offset `start` of *top, at any offset and past damage. The format is one
 * for a reader whose chunks verify themselves, and all but the last give `plain_size` bytes.
 */
RSAUTL_MUST_CHECK rsautl_status ru_chunk_view(const ru_chunk_format *format, void *context,
                                              size_t plain_size, rsautl_pool *pool, uint64_t start,
                                              ru_view **top, rsautl_error *err);

/* The chunk size of a sink that is a chunk writer, and 0 for any other. */
size_t ru_chunk_writer_chunk_size(const rsautl_sink *sink);

/* The bytes that a chunk writer has taken so far. */
uint64_t ru_chunk_writer_position(const rsautl_sink *sink);

/*
 * Moves exactly `length` bytes, which `source` has said are there, into a chunk writer without a
 * copy, and puts `separator` before each further `period` bytes, counted from the end.
 * No worker reads the source once this has returned. After a failure, only free the writer.
 */
RSAUTL_MUST_CHECK rsautl_status ru_chunk_writer_pull(rsautl_sink *sink, rsautl_source *source,
                                                     uint64_t length, size_t period,
                                                     uint8_t separator, rsautl_error *err);

#endif
