#include "support/uneven.h"

typedef struct uneven_source {
    rsautl_source base;
    ru_span rest;
    test_rng *rng;
    size_t largest;
} uneven_source;

static ru_span cut_piece(ru_span *rest, test_rng *rng, size_t largest)
{
    const ru_span piece = {rest->data, ru_min(rest->length, 1 + test_random_below(rng, largest))};
    *rest = ru_span_after(*rest, piece.length);
    return piece;
}

static rsautl_status uneven_next(rsautl_source *source, ru_span *out, rsautl_error *error)
{
    (void)error;
    uneven_source *self = (uneven_source *)source;
    *out = cut_piece(&self->rest, self->rng, self->largest);
    return RSAUTL_OK;
}

rsautl_source *test_uneven_source(ru_span data, test_rng *rng, size_t largest)
{
    static const ru_source_ops ops = {.next = uneven_next};
    uneven_source *self = ru_source_new(&ops, sizeof *self);
    require(self != NULL);
    self->rest = data;
    self->rng = rng;
    self->largest = largest;
    return &self->base;
}

void test_write_unevenly(rsautl_sink *sink, ru_span data, test_rng *rng, size_t largest)
{
    while (data.length > 0) {
        const ru_span piece = cut_piece(&data, rng, largest);
        assert_ok(rsautl_sink_write(sink, piece.data, piece.length, &err));
    }
}

rsautl_status test_read_unevenly(rsautl_source *source, ru_buffer *out, test_rng *rng,
                                 size_t largest)
{
    rsautl_status status = RSAUTL_OK;
    for (size_t got = 1; got > 0;) {
        const size_t capacity = 1 + test_random_below(rng, largest);
        uint8_t *room = ru_buffer_extend(out, capacity);
        require(room != NULL);
        status = rsautl_source_read(source, room, capacity, &got, &err);
        out->length -= capacity - got;
    }
    return status;
}
