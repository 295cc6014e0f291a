#include "support/streams.h"

typedef struct pieces {
    rsautl_source source;
    ru_span rest;
    size_t largest;
    test_rng rng;
    ru_buffer lent;
} pieces;

static ru_span take_piece(pieces *self, size_t capacity)
{
    const size_t length = 1 + test_random_below(&self->rng, self->largest);
    const ru_span piece = {self->rest.data, ru_min(ru_min(length, capacity), self->rest.length)};
    self->rest = ru_span_after(self->rest, piece.length);
    return piece;
}

static rsautl_status lend_piece(rsautl_source *source, ru_span *out, rsautl_error *error)
{
    pieces *self = (pieces *)source;
    ru_buffer_free(&self->lent);
    ru_buffer_put_span(&self->lent, take_piece(self, SIZE_MAX));
    *out = ru_buffer_span(&self->lent);
    return ru_buffer_check(&self->lent, error);
}

static rsautl_status read_piece(rsautl_source *source, uint8_t *buffer, size_t capacity,
                                size_t *length, rsautl_error *error)
{
    (void)error;
    const ru_span piece = take_piece((pieces *)source, capacity);
    if (piece.length > 0) {
        memcpy(buffer, piece.data, piece.length);
    }
    *length = piece.length;
    return RSAUTL_OK;
}

static rsautl_status scatter_piece(rsautl_source *source, const struct iovec *rooms, size_t count,
                                   size_t *length, rsautl_error *error)
{
    (void)error;
    pieces *self = (pieces *)source;
    ru_span piece = take_piece(self, SIZE_MAX);
    *length = 0;
    for (size_t i = 0; i < count && piece.length > 0; i++) {
        const size_t part = ru_min(piece.length, rooms[i].iov_len);
        memcpy(rooms[i].iov_base, piece.data, part);
        piece = ru_span_after(piece, part);
        *length += part;
    }
    self->rest = (ru_span){piece.data, piece.length + self->rest.length};
    return RSAUTL_OK;
}

static size_t promise_some(const rsautl_source *source)
{
    const pieces *self = (const pieces *)source;
    test_rng copy = self->rng;
    return ru_min(self->rest.length, test_random_below(&copy, 8 * self->largest));
}

static bool stall_at_random(rsautl_source *source, uint64_t deadline)
{
    (void)deadline;
    return test_random_below(&((pieces *)source)->rng, 3) != 0;
}

static void clear_pieces(rsautl_source *source)
{
    ru_buffer_free(&((pieces *)source)->lent);
}

rsautl_source *test_pieces(ru_span data, test_delivery delivery, size_t largest, uint64_t seed)
{
    static const ru_source_ops ops[] = {
        [TEST_LENDS] = {.next = lend_piece, .clear = clear_pieces},
        [TEST_READS] = {.read = read_piece},
        [TEST_STALLS] = {.read = read_piece,
                         .scatter = scatter_piece,
                         .wait = stall_at_random,
                         .queued = promise_some},
    };
    pieces *made = ru_source_new(&ops[delivery], sizeof *made);
    require(made != NULL);
    made->rest = data;
    made->largest = largest;
    made->rng.state = seed;
    return &made->source;
}

rsautl_status test_drain(rsautl_source *source, ru_buffer *out)
{
    rsautl_sink *sink = NULL;
    assert_ok(ru_buffer_sink(out, &sink, &err));
    const rsautl_status status = rsautl_copy(source, sink, &err);
    rsautl_sink_free(sink);
    return status;
}

void test_assert_same(ru_span got, ru_span wanted)
{
    assert_int_equal(got.length, wanted.length);
    require(ru_span_equal(got, wanted));
}

rsautl_keys *test_keys(const char *fixture, rsautl_key_part part)
{
    ru_buffer file = test_fixture(fixture);
    rsautl_keys *keys = NULL;
    assert_ok(rsautl_keys_new(part, &keys, &err));
    assert_ok(rsautl_keys_add(keys, file.data, file.length, fixture, NULL, &err));
    ru_buffer_free(&file);
    return keys;
}

static rsautl_source *memory_source(ru_span data)
{
    rsautl_source *source = NULL;
    assert_ok(rsautl_memory_source(data.data, data.length, &source, &err));
    return source;
}

ru_buffer test_encrypt_source(const rsautl_encrypt_options *options, rsautl_source *plain)
{
    ru_buffer sealed = {0};
    rsautl_encryptor *encryptor = NULL;
    rsautl_sink *out = NULL;
    rsautl_sink *sink = NULL;
    assert_ok(rsautl_encryptor_new(options, &encryptor, &err));
    assert_ok(ru_buffer_sink(&sealed, &out, &err));
    assert_ok(rsautl_encryptor_open(encryptor, out, rsautl_source_length(plain), &sink, &err));
    assert_ok(rsautl_copy(plain, sink, &err));
    assert_ok(rsautl_sink_finish(sink, &err));
    rsautl_sink_free(sink);
    rsautl_sink_free(out);
    rsautl_encryptor_free(encryptor);
    rsautl_source_free(plain);
    return sealed;
}

ru_buffer test_encrypt(const rsautl_encrypt_options *options, ru_span plain)
{
    return test_encrypt_source(options, memory_source(plain));
}

rsautl_status test_decrypt_source(const rsautl_decrypt_options *options, rsautl_source *sealed,
                                  ru_buffer *plain)
{
    plain->length = 0;
    rsautl_source *source = NULL;
    rsautl_status status = rsautl_decrypt_open(options, sealed, &source, &err);
    if (status == RSAUTL_OK) {
        status = test_drain(source, plain);
    }
    rsautl_source_free(source);
    rsautl_source_free(sealed);
    return status;
}

rsautl_status test_decrypt(const rsautl_decrypt_options *options, ru_span sealed, ru_buffer *plain)
{
    return test_decrypt_source(options, memory_source(sealed), plain);
}
