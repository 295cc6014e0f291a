/*
 * The deflate sink and the decompressing sources, against zlib's and libbz2's own calls.
 * Runs under ThreadSanitizer.
 */
#include "support/uneven.h"

#include "compress/compress.h"
#include "compress/heap.h"

#define BLOCK (256 * RU_KIB)

static test_rng rng = {1};

/* Repeats from up to 30,000 bytes back, which across a block's start only priming can find. */
static ru_buffer compressible(size_t length)
{
    ru_buffer data = test_random_buffer(&rng, length);
    for (size_t at = 40; at + 200 < length; at += 210) {
        memmove(data.data + at, data.data + at - 1 - test_random_below(&rng, ru_min(at, 30000)),
                200);
    }
    return data;
}

static ru_buffer deflated(ru_span data, ru_compression format, unsigned level, rsautl_pool *pool)
{
    ru_buffer packed = {0};
    rsautl_sink *out = NULL;
    rsautl_sink *sink = NULL;
    assert_ok(ru_buffer_sink(&packed, &out, &err));
    assert_ok(ru_deflate_sink(format, level, pool, out, &sink, &err));
    ru_sink_adopt(sink, out);
    test_write_unevenly(sink, data, &rng, 100000);
    assert_ok(rsautl_sink_finish(sink, &err));
    rsautl_sink_free(sink);
    return packed;
}

/* Appends one member that the library itself made. */
static void put_member(ru_buffer *packed, ru_compression format, ru_buffer *data)
{
    const unsigned room = (unsigned)data->length * 2 + 1000;
    uint8_t *out = ru_buffer_extend(packed, room);
    if (format == RU_COMPRESSION_BZIP2) {
        unsigned length = room;
        require(BZ2_bzBuffToBuffCompress((char *)out, &length, (char *)data->data,
                                         (unsigned)data->length, 1, 0, 0) == BZ_OK);
        packed->length -= room - length;
        return;
    }
    static const int window_bits[] = {-15, 15, 31};
    z_stream stream = {
        .next_in = data->data, .avail_in = (uInt)data->length, .next_out = out, .avail_out = room};
    require(deflateInit2(&stream, 6, Z_DEFLATED, window_bits[format], 8, 0) == Z_OK);
    require(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    packed->length -= stream.avail_out;
    deflateEnd(&stream);
}

/* *used is how much of `packed` the source consumed. */
static rsautl_status expand(ru_compression format, ru_span packed, size_t largest, ru_buffer *out,
                            uint64_t *used)
{
    rsautl_source *in = test_uneven_source(packed, &rng, largest);
    rsautl_source *source = NULL;
    assert_ok(ru_decompress_source(format, in, &source, &err));
    ru_source_adopt(source, in);
    out->length = 0;
    const rsautl_status status = test_read_unevenly(source, out, &rng, 10000);
    *used = rsautl_source_position(in);
    rsautl_source_free(source);
    return status;
}

static void zlib_reads_what_any_number_of_threads_write(void **state)
{
    const size_t lengths[] = {0,     1,     250,       251,   762,       763,
                              16122, 16123, BLOCK - 1, BLOCK, BLOCK + 1, 8 * BLOCK + 5};
    for (unsigned i = 0; i < RU_COUNT(lengths); i++) {
        ru_buffer data = compressible(lengths[i]);
        ru_buffer alone = deflated(ru_buffer_span(&data), RU_COMPRESSION_ZLIB, i % 10, NULL);
        ru_buffer pooled = deflated(ru_buffer_span(&data), RU_COMPRESSION_ZLIB, i % 10, *state);
        ru_buffer raw = deflated(ru_buffer_span(&data), RU_COMPRESSION_RAW, i % 10, *state);
        require(ru_span_equal(ru_buffer_span(&alone), ru_buffer_span(&pooled)));
        require(ru_span_equal(ru_buffer_span(&raw), (ru_span){alone.data + 2, alone.length - 6}));
        uLongf length = data.length + 1;
        uint8_t *back = malloc(length);
        assert_int_equal(uncompress(back, &length, pooled.data, pooled.length), Z_OK);
        require(ru_span_equal((ru_span){back, length}, ru_buffer_span(&data)));
        free(back);
        ru_buffer_free(&data);
        ru_buffer_free(&alone);
        ru_buffer_free(&pooled);
        ru_buffer_free(&raw);
    }
}

static void blocks_and_small_tables_cost_under_one_percent(void **state)
{
    const size_t lengths[] = {1000, 10000, 3 * BLOCK};
    for (size_t i = 0; i < RU_COUNT(lengths); i++) {
        ru_buffer data = compressible(lengths[i]);
        ru_buffer ours = deflated(ru_buffer_span(&data), RU_COMPRESSION_ZLIB, 6, *state);
        ru_buffer serial = {0};
        put_member(&serial, RU_COMPRESSION_ZLIB, &data);
        assert_in_range(ours.length, 1, serial.length + serial.length / 100);
        ru_buffer_free(&data);
        ru_buffer_free(&ours);
        ru_buffer_free(&serial);
    }
}

static void a_flush_passes_everything_on_and_leaves_the_stream_open(void **state)
{
    ru_buffer data = compressible(BLOCK + 5000);
    ru_buffer packed = {0};
    ru_buffer back = {0};
    rsautl_sink *out = NULL;
    rsautl_sink *sink = NULL;
    uint64_t used = 0;
    assert_ok(ru_buffer_sink(&packed, &out, &err));
    assert_ok(ru_deflate_sink(RU_COMPRESSION_ZLIB, 1, *state, out, &sink, &err));
    ru_sink_adopt(sink, out);
    const size_t stops[] = {0, 1, 1, 700, BLOCK + 700, data.length};
    for (size_t i = 1; i < RU_COUNT(stops); i++) {
        assert_ok(rsautl_sink_write(sink, data.data + stops[i - 1], stops[i] - stops[i - 1], &err));
        assert_ok(ru_sink_flush(sink, &err));
        assert_fails(expand(RU_COMPRESSION_ZLIB, ru_buffer_span(&packed), 5000, &back, &used),
                     RSAUTL_ERR_DATA, "cut off");
        require(ru_span_equal(ru_buffer_span(&back), (ru_span){data.data, stops[i]}));
    }
    assert_ok(rsautl_sink_finish(sink, &err));
    assert_ok(expand(RU_COMPRESSION_ZLIB, ru_buffer_span(&packed), 5000, &back, &used));
    require(ru_span_equal(ru_buffer_span(&back), ru_buffer_span(&data)));
    rsautl_sink_free(sink);
    ru_buffer_free(&data);
    ru_buffer_free(&packed);
    ru_buffer_free(&back);
}

static rsautl_status refuse(void *context, const void *data, size_t length, rsautl_error *error)
{
    (void)context, (void)data, (void)length;
    return RU_FAIL(error, RSAUTL_ERR_SYSTEM, "disk full");
}

static void a_failed_write_ends_the_work_in_flight(void **state)
{
    ru_buffer data = compressible(12 * BLOCK);
    rsautl_sink *out = NULL;
    rsautl_sink *sink = NULL;
    assert_ok(rsautl_callback_sink(refuse, NULL, &out, &err));
    assert_fails(ru_deflate_sink(RU_COMPRESSION_RAW, 10, *state, out, &sink, &err),
                 RSAUTL_ERR_USAGE, "0 to 9");
    assert_ok(ru_deflate_sink(RU_COMPRESSION_RAW, 1, *state, out, &sink, &err));
    ru_sink_adopt(sink, out);
    assert_fails(rsautl_sink_write(sink, data.data, data.length, &err), RSAUTL_ERR_SYSTEM, "full");
    rsautl_sink_free(sink);
    ru_buffer_free(&data);
}

static void a_source_consumes_its_members_and_no_more(void **state)
{
    (void)state;
    for (size_t round = 0; round < 48; round++) {
        const ru_compression format = round % 4;
        ru_buffer data = compressible(round < 4 ? 0 : test_random_below(&rng, 80000));
        assert_ok(ru_buffer_reserve(&data, 1, &err));
        const size_t members = format >= RU_COMPRESSION_GZIP ? 1 + round % 3 : 1;
        ru_buffer packed = {0};
        ru_buffer wanted = {0};
        for (size_t i = 0; i < members; i++) {
            put_member(&packed, format, &data);
            ru_buffer_put_span(&wanted, ru_buffer_span(&data));
        }
        const size_t length = packed.length;
        ru_buffer_put(&packed, "\x1f and more of the caller's", round % 20);
        ru_buffer back = {0};
        uint64_t used = 0;
        assert_ok(expand(format, ru_buffer_span(&packed), round % 5 ? 50000 : 2, &back, &used));
        require(ru_span_equal(ru_buffer_span(&back), ru_buffer_span(&wanted)));
        assert_int_equal(used, length);
        ru_buffer_free(&data);
        ru_buffer_free(&packed);
        ru_buffer_free(&wanted);
        ru_buffer_free(&back);
    }
}

/* The decoder reads ahead, and where it stops depends on the blocks and on both buffers. */
static void inflating_ends_exactly_whatever_the_blocks_and_pieces(void **state)
{
    (void)state;
    static const int window_bits[] = {-15, 15, 31};
    for (size_t round = 0; round < 1500; round++) {
        const ru_compression format = round % 3;
        ru_buffer data = compressible(1 + test_random_below(&rng, round % 16 ? 900 : 200000));
        ru_buffer packed = {0};
        const uInt room = (uInt)(2 * data.length + 1000);
        z_stream stream = {
            .next_in = data.data, .next_out = ru_buffer_extend(&packed, room), .avail_out = room};
        gz_header header = {.name = (Bytef[]){"name"}, .comment = (Bytef[]){"text"}, .hcrc = 1};
        require(deflateInit2(&stream, (int)test_random_below(&rng, 10), Z_DEFLATED,
                             window_bits[format], 1 + (int)test_random_below(&rng, 9),
                             (int)test_random_below(&rng, Z_FIXED + 1)) == Z_OK);
        require(format != RU_COMPRESSION_GZIP || deflateSetHeader(&stream, &header) == Z_OK);
        stream.avail_in = (uInt)test_random_below(&rng, data.length + 1);
        require(deflate(&stream, (int)test_random_below(&rng, Z_FINISH)) != Z_STREAM_ERROR);
        stream.avail_in = (uInt)(data.length - stream.total_in);
        require(deflate(&stream, Z_FINISH) == Z_STREAM_END);
        deflateEnd(&stream);
        const size_t length = packed.length -= stream.avail_out;
        ru_buffer_put(&packed, "more of the caller's", test_random_below(&rng, 20));
        ru_buffer back = {0};
        uint64_t used = 0;
        const size_t largest = (size_t)1 << test_random_below(&rng, 17);
        assert_ok(expand(format, ru_buffer_span(&packed), largest, &back, &used));
        require(ru_span_equal(ru_buffer_span(&back), ru_buffer_span(&data)));
        assert_int_equal(used, length);
        ru_buffer_free(&data);
        ru_buffer_free(&packed);
        ru_buffer_free(&back);
    }
}

static void every_cut_fails_and_no_flip_gives_other_data(void **state)
{
    (void)state;
    ru_buffer data = compressible(480);
    ru_buffer back = {0};
    for (ru_compression format = 0; format <= RU_COMPRESSION_BZIP2; format++) {
        ru_buffer packed = {0};
        put_member(&packed, format, &data);
        for (size_t at = 0; at < packed.length; at++) {
            uint64_t used = 0;
            assert_fails(expand(format, (ru_span){packed.data, at}, 100, &back, &used),
                         RSAUTL_ERR_DATA, "cut off");
            const uint8_t bit = (uint8_t)(1U << test_random_below(&rng, 8));
            packed.data[at] ^= bit;
            const rsautl_status status = expand(format, ru_buffer_span(&packed), 100, &back, &used);
            packed.data[at] ^= bit;
            require(status == RSAUTL_ERR_DATA || format == RU_COMPRESSION_RAW ||
                    ru_span_equal(ru_buffer_span(&back), ru_buffer_span(&data)));
        }
        ru_buffer_free(&packed);
    }
    ru_buffer_free(&data);
    ru_buffer_free(&back);
}

static int make_pool(void **state)
{
    return rsautl_pool_new(3, (rsautl_pool **)state, &err) != RSAUTL_OK;
}

static int free_pool(void **state)
{
    rsautl_pool_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zlib_reads_what_any_number_of_threads_write),
        cmocka_unit_test(blocks_and_small_tables_cost_under_one_percent),
        cmocka_unit_test(a_flush_passes_everything_on_and_leaves_the_stream_open),
        cmocka_unit_test(a_failed_write_ends_the_work_in_flight),
        cmocka_unit_test(a_source_consumes_its_members_and_no_more),
        cmocka_unit_test(inflating_ends_exactly_whatever_the_blocks_and_pieces),
        cmocka_unit_test(every_cut_fails_and_no_flip_gives_other_data),
    };
    return cmocka_run_group_tests(tests, make_pool, free_pool);
}
