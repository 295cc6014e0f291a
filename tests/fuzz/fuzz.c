#include "fuzz/fuzz.h"

#include <stdio.h>

#include "rsautl/partial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Outside a test of its own, cmocka would exit without a word. */
    setenv("CMOCKA_TEST_ABORT", "1", 0);
    fuzz_one((ru_span){data, size});
    return 0;
}

bool fuzz_check(const char *file, int line, rsautl_status status, unsigned classes)
{
    if (status == RSAUTL_OK) {
        return true;
    }
    if ((classes & 1U << status) == 0 || err.status != status || err.message[0] == '\0') {
        fprintf(stderr, "status %d, and %d in the error\n", (int)status, (int)err.status);
        test_failed(file, line, "not a fitting error", err.message);
    }
    err.status = RSAUTL_OK; /* so that the next failure cannot pass on this one's text */
    return false;
}

rsautl_source *fuzz_whole(ru_span data)
{
    rsautl_source *source = NULL;
    assert_ok(rsautl_memory_source(data.data, data.length, &source, &err));
    return source;
}

rsautl_source *fuzz_pieces(ru_span data)
{
    return test_pieces(data, (test_delivery)(data.length % 3), 200, data.length);
}

rsautl_status fuzz_drain(rsautl_source *source, unsigned classes, ru_buffer *out)
{
    ru_span piece;
    do {
        /* As rsautl_copy does. Asking makes a source read ahead. */
        ru_source_wait(source, 0);
        const rsautl_status status = ru_source_next(source, FUZZ_OUTPUT_MAX, &piece, &err);
        if (!fuzz_passed(status, classes)) {
            require(ru_source_next(source, 1, &piece, &err) == status);
            return status;
        }
        ru_buffer_put_span(out, piece);
    } while (piece.length > 0 && out->length <= FUZZ_OUTPUT_MAX);
    return RSAUTL_OK;
}

const rsautl_ui fuzz_ui = TEST_UI(FUZZ_PASSPHRASE);

rsautl_keys *fuzz_keys(rsautl_key_part part, const char *const *fixtures)
{
    rsautl_keys *keys = NULL;
    assert_ok(rsautl_keys_new(part, &keys, &err));
    for (; *fixtures != NULL; fixtures++) {
        ru_buffer file = test_fixture(*fixtures);
        assert_ok(rsautl_keys_add(keys, file.data, file.length, *fixtures, NULL, &err));
        ru_buffer_free(&file);
    }
    return keys;
}

rsautl_status fuzz_decrypt(const rsautl_decrypt_options *options, rsautl_source *sealed,
                           ru_buffer *plain)
{
    rsautl_source *source = NULL;
    rsautl_status status = rsautl_decrypt_open(options, sealed, &source, &err);
    if (fuzz_passed(status, FUZZ_DATA | FUZZ_KEY)) {
        status = fuzz_drain(source, FUZZ_DATA | FUZZ_KEY, plain);
    }
    rsautl_source_free(source);
    rsautl_source_free(sealed);
    return status;
}

static void note_loss(void *context, const rsautl_loss *loss)
{
    (void)loss;
    *(bool *)context = true;
}

/* Whatever salvage makes of a message that decrypts must be its plaintext, with nothing lost. */
static void salvage(const rsautl_decrypt_options *options, ru_span sealed, const ru_buffer *whole)
{
    rsautl_source *in = fuzz_whole(sealed);
    rsautl_source *source = NULL;
    ru_buffer got = {0};
    bool lost = false;
    if (fuzz_passed(rsautl_decrypt_salvage(options, in, note_loss, &lost, &source, &err),
                    FUZZ_DATA | FUZZ_KEY) &&
        fuzz_drain(source, FUZZ_DATA, &got) == RSAUTL_OK && whole != NULL) {
        require(!lost && ru_span_equal(ru_buffer_span(&got), ru_buffer_span(whole)));
    }
    rsautl_source_free(source);
    rsautl_source_free(in);
    ru_buffer_free(&got);
}

void fuzz_decrypt_both_ways(const rsautl_decrypt_options *options, ru_span sealed)
{
    ru_buffer whole = {0};
    ru_buffer pieces = {0};
    const rsautl_status status = fuzz_decrypt(options, fuzz_whole(sealed), &whole);
    const rsautl_status in_pieces = fuzz_decrypt(options, fuzz_pieces(sealed), &pieces);
    if (ru_max(whole.length, pieces.length) <= FUZZ_OUTPUT_MAX) {
        require((status == RSAUTL_OK) == (in_pieces == RSAUTL_OK));
        require(status != RSAUTL_OK ||
                ru_span_equal(ru_buffer_span(&whole), ru_buffer_span(&pieces)));
        if (options->signers == NULL) {
            salvage(options, sealed, status == RSAUTL_OK ? &whole : NULL);
        }
    }
    ru_buffer_free(&whole);
    ru_buffer_free(&pieces);
}
