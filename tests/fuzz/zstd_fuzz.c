/* The plaintext of --zstd. Our walk over frames must agree with libzstd's own reading. */
#include "compress/compress.h"
#include "compress/zstd.h"
#include "fuzz/fuzz.h"

/* Says whether all of `in` is good, and frees it. */
static bool read_frames(rsautl_source *in, ru_buffer *out)
{
    rsautl_source *plain = NULL;
    assert_ok(ru_zstd_source(NULL, in, &plain, &err));
    const bool good = fuzz_drain(plain, FUZZ_DATA, out) == RSAUTL_OK;
    rsautl_source_free(plain);
    rsautl_source_free(in);
    return good;
}

static bool read_as_stream(ru_span input, ru_buffer *out)
{
    rsautl_source *in = fuzz_whole(input);
    rsautl_source *plain = NULL;
    assert_ok(ru_decompress_source(RU_COMPRESSION_ZSTD, in, &plain, &err));
    const bool good = fuzz_drain(plain, FUZZ_DATA, out) == RSAUTL_OK &&
                      rsautl_source_position(in) == input.length;
    rsautl_source_free(plain);
    rsautl_source_free(in);
    return good;
}

void fuzz_one(ru_span input)
{
    ru_buffer whole = {0};
    ru_buffer pieces = {0};
    ru_buffer streamed = {0};
    const bool good = read_frames(fuzz_whole(input), &whole);
    const bool good_in_pieces = read_frames(fuzz_pieces(input), &pieces);
    /* libzstd is stricter about some damage when it gets a frame in pieces. */
    if (good && whole.length < FUZZ_OUTPUT_MAX) {
        if (good_in_pieces) {
            test_assert_same(ru_buffer_span(&pieces), ru_buffer_span(&whole));
        }
        if (read_as_stream(input, &streamed)) {
            test_assert_same(ru_buffer_span(&streamed), ru_buffer_span(&whole));
        }
    }
    ru_buffer_free(&whole);
    ru_buffer_free(&pieces);
    ru_buffer_free(&streamed);
}
