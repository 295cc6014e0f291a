/* Writing on the pool, for a thread that has enough else to do. */
#ifndef RU_CHUNK_ASYNC_SINK_H
#define RU_CHUNK_ASYNC_SINK_H

#include "rsautl/pool.h"
#include "stream/sink.h"

/*
 * Gathers data and hands it to `out` `batch_size` bytes at a time, from the pool's threads, so an
 * error shows at a later call. Leave `out` alone until *sink is finished or freed.
 */
RSAUTL_MUST_CHECK rsautl_status ru_async_sink(size_t batch_size, rsautl_pool *pool,
                                              rsautl_sink *out, rsautl_sink **sink,
                                              rsautl_error *err);

#endif
