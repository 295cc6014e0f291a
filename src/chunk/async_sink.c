#include "chunk/async_sink.h"

#include "chunk/chunk.h"

static rsautl_status write_batch(void *context, ru_batch *batch, rsautl_error *err)
{
    rsautl_sink *out = *(rsautl_sink **)context;
    return rsautl_sink_write(out, batch->input.data, batch->input.length, err);
}

rsautl_status ru_async_sink(rsautl_pool *pool, rsautl_sink *out, rsautl_sink **sink,
                            rsautl_error *err)
{
    static const ru_chunk_format format = {.chunk_size = 1,
                                           .batch_chunks = RU_MIB,
                                           .memory = 6 * RU_MIB,
                                           .process_in_order = write_batch,
                                           .context_size = sizeof(rsautl_sink *)};
    return ru_chunk_writer(&format, &(rsautl_sink *){out}, pool, out, sink, err);
}
