#include "chunk/async_sink.h"

#include "chunk/chunk.h"

static rsautl_status write_batch(void *context, ru_batch *batch, rsautl_error *err)
{
    rsautl_sink *out = *(rsautl_sink **)context;
    return rsautl_sink_write(out, batch->input.data, batch->input.length, err);
}

rsautl_status ru_async_sink(size_t batch_size, rsautl_pool *pool, rsautl_sink *out,
                            rsautl_sink **sink, rsautl_error *err)
{
    const ru_chunk_format format = {.chunk_size = 1,
                                    .batch_chunks = batch_size,
                                    .memory = 6 * batch_size,
                                    .process_in_order = write_batch,
                                    .context_size = sizeof(rsautl_sink *)};
    return ru_chunk_writer(&format, &(rsautl_sink *){out}, pool, out, sink, err);
}
