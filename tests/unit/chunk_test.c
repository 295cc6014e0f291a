/*
 * The chunk engine against a model: whatever the sizes, the source and the threads, a format sees
 * the same chunks. Runs under ThreadSanitizer.
 */
#include <stdio.h>

#include "chunk/chunk.h"
#include "stream/fd.h"
#include "support/streams.h"

#define RECORD_SIZE 9

/* The toy format puts the chunk's index and its last flag in front of it. */
static rsautl_status label_chunk(const void *context, void *state, ru_chunk *chunk,
                                 rsautl_error *error)
{
    (void)state, (void)error;
    chunk->damaged = chunk->index == *(const uint64_t *)context;
    if (!chunk->damaged) {
        ru_store_be(chunk->output, chunk->index, 8);
        chunk->output[8] = chunk->last;
        memcpy(chunk->output + RECORD_SIZE, chunk->input.data, chunk->input.length);
        chunk->output_length = RECORD_SIZE + chunk->input.length;
    }
    return RSAUTL_OK;
}

static ru_buffer model(const ru_chunk_format *format, ru_span data, uint64_t bad)
{
    ru_buffer expected = {0};
    bool last = false;
    for (uint64_t index = 0; !last && index != bad; index++) {
        last = data.length < format->chunk_size + format->lookahead;
        const size_t length = last ? data.length : format->chunk_size;
        ru_buffer_put_be(&expected, index, 8);
        ru_buffer_put_be(&expected, last, 1);
        ru_buffer_put(&expected, data.data, length);
        data = ru_span_after(data, length);
    }
    return expected;
}

static rsautl_source *source_of(size_t kind, ru_span data)
{
    rsautl_source *source = NULL;
    if (kind % 3 == 0) {
        assert_ok(rsautl_memory_source(data.data, data.length, &source, &err));
    } else if (kind % 3 == 1) {
        source = test_pieces(data, TEST_STALLS, 1 + data.length / 10, kind);
    } else {
        assert_ok(ru_owned_fd_source(test_file_with(data), "file", &source, &err));
    }
    return source;
}

/* Runs `in` through a writer or a reader, frees it, and leaves the result in *got. */
static rsautl_status run(const ru_chunk_format *format, void *context, bool writes,
                         rsautl_pool *pool, rsautl_source *in, ru_buffer *got)
{
    rsautl_sink *sink = NULL;
    rsautl_source *source = in;
    assert_ok(ru_buffer_sink(got, &sink, &err));
    if (writes) {
        rsautl_sink *out = sink;
        assert_ok(ru_chunk_writer(format, context, pool, out, &sink, &err));
        ru_sink_adopt(sink, out);
    } else {
        assert_ok(ru_chunk_reader(format, context, pool, in, &source, &err));
        ru_source_adopt(source, in);
    }
    rsautl_status status = rsautl_copy(source, sink, &err);
    if (status == RSAUTL_OK) {
        status = rsautl_sink_finish(sink, &err);
    }
    rsautl_sink_free(sink);
    rsautl_source_free(source);
    return status;
}

/* Fails unless a batch and its history are the right bytes of the context's data. */
static rsautl_status check_history(const void *context, void *state, ru_batch *batch,
                                   rsautl_error *error)
{
    (void)state;
    const uint8_t *place = ((const ru_span *)context)->data + batch->index;
    const size_t history = ru_clamp(100, batch->index);
    ru_buffer_put_span(&batch->output, batch->input);
    return ru_span_equal(batch->history, (ru_span){place - history, history})
               ? RSAUTL_OK
               : RU_FAIL(error, RSAUTL_ERR_DATA, "wrong history");
}

static void every_format_sees_the_chunks_of_the_model(void **state)
{
    (void)state;
    test_rng rng = {1};
    ru_buffer noise = test_random_buffer(&rng, 20000);
    rsautl_pool *pool = NULL;
    assert_ok(rsautl_pool_new(3, &pool, &err));
    for (size_t round = 0; round < 1200; round++) {
        ru_chunk_format format = {.chunk_size = 1 + test_random_below(&rng, 300),
                                  .batch_chunks = 1 + test_random_below(&rng, 5),
                                  .lookahead = test_random_below(&rng, 4) * 8 / 5,
                                  .expansion = RECORD_SIZE,
                                  .process_chunk = label_chunk,
                                  .context_size = sizeof(uint64_t)};
        const size_t chunks = test_random_below(&rng, 40);
        const ru_span data = {noise.data, chunks * format.chunk_size + test_random_below(&rng, 6)};
        const bool writes = round % 2 == 0;
        const bool damages = !writes && chunks > 5 && round % 5 == 0;
        uint64_t bad = damages ? test_random_below(&rng, chunks - 5) : UINT64_MAX;
        rsautl_pool *threads = round % 7 < 2 ? NULL : pool;
        ru_buffer expected = model(&format, data, bad);
        ru_buffer got = {0};
        assert_int_equal(run(&format, &bad, writes, threads, source_of(round, data), &got),
                         damages ? RSAUTL_ERR_DATA : RSAUTL_OK);
        require(ru_span_equal(ru_buffer_span(&got), ru_buffer_span(&expected)));

        format = (ru_chunk_format){.chunk_size = 1,
                                   .batch_chunks = format.chunk_size,
                                   .lookahead = format.lookahead,
                                   .history = 100,
                                   .process_batch = check_history,
                                   .context_size = sizeof data};
        got.length = 0;
        assert_ok(
            run(&format, &(ru_span){data.data, 0}, writes, threads, source_of(round, data), &got));
        require(ru_span_equal(ru_buffer_span(&got), data));
        ru_buffer_free(&expected);
        ru_buffer_free(&got);
    }
    rsautl_pool_free(pool);
    ru_buffer_free(&noise);
}

/* A chunk is a length byte and that many more. A length of 0 belongs to someone else. */
static rsautl_status measure(void *context, ru_span have, rsautl_source *in, size_t *missing,
                             rsautl_error *error)
{
    (void)context;
    ru_span next = have;
    if (have.length == 0) {
        RU_TRY(ru_source_peek(in, 1, &next, error));
    }
    *missing = next.length == 0 || next.data[0] == 0 ? 0 : 1U + next.data[0] - have.length;
    return RSAUTL_OK;
}

static rsautl_status bracket(const void *context, void *state, ru_batch *batch, rsautl_error *error)
{
    (void)context, (void)state;
    ru_buffer_put_span(&batch->output, ru_span_after(batch->input, 1));
    ru_buffer_put(&batch->output, batch->last ? "!" : "|", 1);
    return ru_buffer_check(&batch->output, error);
}

static void chunks_of_any_size_are_measured(void **state)
{
    (void)state;
    static const ru_chunk_format format = {.process_batch = bracket, .measure = measure};
    for (size_t kind = 0; kind < 3; kind++) {
        ru_buffer got = {0};
        assert_ok(run(&format, &got, false, NULL,
                      source_of(kind, RU_SPAN_LITERAL("\2xy\1z\3xyz\0rest")), &got));
        assert_ok(
            run(&format, &got, false, NULL, source_of(kind, RU_SPAN_LITERAL("\1w\5uv")), &got));
        require(ru_span_equal(ru_buffer_span(&got), RU_SPAN_LITERAL("xy|z|xyz|w|uv!")));
        ru_buffer_free(&got);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_sees_the_chunks_of_the_model),
        cmocka_unit_test(chunks_of_any_size_are_measured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
