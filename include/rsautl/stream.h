/*
 * Sources are read, sinks are written, and both nest. One thread uses a stream at a time.
 * Errors are sticky: after one, every call on that stream repeats it.
 */
#ifndef RSAUTL_STREAM_H
#define RSAUTL_STREAM_H

#include <stddef.h>
#include <stdint.h>

#include "rsautl/error.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RSAUTL_LENGTH_UNKNOWN UINT64_MAX

typedef struct rsautl_source rsautl_source;
typedef struct rsautl_sink rsautl_sink;

/*
 * Reads between 1 and `capacity` bytes, waiting only for the first. *length is 0 at the end,
 * which a source reports only after all of its checks have passed.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_source_read(rsautl_source *source, void *buffer,
                                                   size_t capacity, size_t *length,
                                                   rsautl_error *err);

/* The bytes left in a regular file or in memory, else RSAUTL_LENGTH_UNKNOWN. */
uint64_t rsautl_source_length(const rsautl_source *source);

/* The bytes that have been read from the source so far. */
uint64_t rsautl_source_position(const rsautl_source *source);

/* Has `observer` called with the new position, on the reading thread, whenever bytes are read. */
typedef void (*rsautl_progress_fn)(void *context, uint64_t position);
void rsautl_source_observe(rsautl_source *source, rsautl_progress_fn observer, void *context);

void rsautl_source_free(rsautl_source *source);

RSAUTL_MUST_CHECK rsautl_status rsautl_sink_write(rsautl_sink *sink, const void *data,
                                                  size_t length, rsautl_error *err);

/* The bytes that rsautl_sink_write has taken so far. For the sink of an output, that is all. */
uint64_t rsautl_sink_position(const rsautl_sink *sink);

/* Ends the data. A sink that is freed without this leaves output that does not verify. */
RSAUTL_MUST_CHECK rsautl_status rsautl_sink_finish(rsautl_sink *sink, rsautl_error *err);

void rsautl_sink_free(rsautl_sink *sink);

/* Moves all of `source` into `sink`, by the fastest way that both know. Does not finish it. */
RSAUTL_MUST_CHECK rsautl_status rsautl_copy(rsautl_source *source, rsautl_sink *sink,
                                            rsautl_error *err);

/* `data` must outlive the source. */
RSAUTL_MUST_CHECK rsautl_status rsautl_memory_source(const void *data, size_t length,
                                                     rsautl_source **source, rsautl_error *err);

/*
 * A source that gets its data from `read`, which follows the rules of rsautl_source_read. It is not
 * called again once it has reported the end or a failure.
 */
typedef rsautl_status (*rsautl_read_fn)(void *context, void *buffer, size_t capacity,
                                        size_t *length, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status rsautl_callback_source(rsautl_read_fn read, void *context,
                                                       rsautl_source **source, rsautl_error *err);

/* A sink that hands all data to `write`, or drops it when `write` is NULL. */
typedef rsautl_status (*rsautl_write_fn)(void *context, const void *data, size_t length,
                                         rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status rsautl_callback_sink(rsautl_write_fn write, void *context,
                                                     rsautl_sink **sink, rsautl_error *err);

#ifdef __cplusplus
}
#endif

#endif
