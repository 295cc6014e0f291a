/* A part goes out as soon as enough data is in hand to show that it is not the last. */
#include "format/pgp/message/packet_sink.h"

#include "chunk/chunk.h"
#include "format/pgp/message/layout.h"

/*
 * gpg rejects some OCB packets in which a whole chunk is followed by a last one of up to this many
 * bytes. Which of them depends on its buffers, so we write none.
 */
#define SHORT_TAIL ((size_t)16)
/* Always left for the last part, to lengthen the packet with and to have some after that. */
#define RESERVE (2 * SHORT_TAIL)
#define FIRST_PART_LOG 9 /* the format allows no smaller first part */
#define FIRST_PART_MIN ((size_t)1 << FIRST_PART_LOG)

_Static_assert(RU_PGP_PART_SIZE + RESERVE + SHORT_TAIL + RU_PGP_HEADER_MAX + 1 <= RU_PGP_TAIL_MAX,
               "the tail is within what the mark promises");

typedef struct packet_sink {
    rsautl_sink sink;
    rsautl_sink *out;
    ru_pgp_packet_shape shape;
    size_t chunk_size; /* of `out`, or 0 if that is no chunk writer */
    bool started;
    ru_buffer held;
} packet_sink;

static rsautl_status put_header(packet_sink *self, const uint8_t *length, size_t size,
                                rsautl_error *err)
{
    uint8_t header[RU_PGP_HEADER_MAX] = {(uint8_t)(RU_PGP_NEW_HEADER | self->shape.tag)};
    memcpy(header + 1, length, size);
    const size_t skip = self->started ? 1 : 0;
    self->started = true;
    return rsautl_sink_write(self->out, header + skip, 1 + size - skip, err);
}

/* Starts a part of 2^log bytes with those that are held. *missing more must follow. */
static rsautl_status start_part(packet_sink *self, unsigned log, size_t *missing, rsautl_error *err)
{
    ru_buffer *held = &self->held;
    const size_t used = ru_min((size_t)1 << log, held->length);
    RU_TRY(put_header(self, &(uint8_t){(uint8_t)(RU_PGP_PARTIAL_LENGTH | log)}, 1, err));
    RU_TRY(rsautl_sink_write(self->out, held->data, used, err));
    held->length -= used;
    memmove(held->data, held->data + used, held->length);
    *missing = ((size_t)1 << log) - used;
    return RSAUTL_OK;
}

static bool has_part(const packet_sink *self, ru_span data)
{
    return self->held.length + data.length >= RU_PGP_PART_SIZE + RESERVE;
}

/* Several parts go out in one write, so that their lengths cost no system calls. */
static rsautl_status write_parts(packet_sink *self, ru_span *data, rsautl_error *err)
{
    static const uint8_t length = RU_PGP_PART_LENGTH;
    ru_span spans[RU_SINK_SPANS_MAX];
    size_t count = 0;
    while (has_part(self, *data) && count + 3 <= RU_SINK_SPANS_MAX) {
        const size_t missing = RU_PGP_PART_SIZE - self->held.length;
        spans[count++] = (ru_span){&length, 1};
        spans[count++] = ru_buffer_span(&self->held);
        spans[count++] = (ru_span){data->data, missing};
        *data = ru_span_after(*data, missing);
        self->held.length = 0;
    }
    return ru_sink_write_spans(self->out, spans, count, err);
}

static rsautl_status packet_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    packet_sink *self = (packet_sink *)sink;
    while (has_part(self, data)) {
        if (self->started && self->held.length <= RU_PGP_PART_SIZE) {
            RU_TRY(write_parts(self, &data, err));
            continue;
        }
        size_t missing = 0;
        RU_TRY(start_part(self, RU_PGP_PART_LOG, &missing, err));
        RU_TRY(rsautl_sink_write(self->out, data.data, missing, err));
        data = ru_span_after(data, missing);
    }
    ru_buffer_put_span(&self->held, data);
    return ru_buffer_check(&self->held, err);
}

/* Has the chunk writer read `count` parts itself. If a file shrinks meanwhile, that is an error. */
static rsautl_status pull_parts(packet_sink *self, rsautl_source *source, uint64_t count,
                                rsautl_error *err)
{
    size_t missing = 0;
    while (count > 0 && missing == 0) {
        RU_TRY(start_part(self, RU_PGP_PART_LOG, &missing, err));
        count--;
    }
    return ru_chunk_writer_pull(self->out, source, missing + count * RU_PGP_PART_SIZE,
                                RU_PGP_PART_SIZE, RU_PGP_PART_LENGTH, err);
}

static rsautl_status packet_absorb(rsautl_sink *sink, rsautl_source *source, bool *ended,
                                   rsautl_error *err)
{
    packet_sink *self = (packet_sink *)sink;
    if (self->chunk_size > 0) {
        ru_region region;
        const uint64_t length =
            ru_source_region(source, &region) ? region.length : ru_source_queued(source);
        if (length >= RU_PGP_PART_SIZE + RESERVE) {
            return pull_parts(self, source,
                              (self->held.length + length - RESERVE) / RU_PGP_PART_SIZE, err);
        }
    }
    ru_span data;
    RU_TRY(ru_source_next(source, SIZE_MAX, &data, err));
    *ended = data.length == 0;
    return packet_write(sink, data, err);
}

static rsautl_status packet_flush(rsautl_sink *sink, rsautl_error *err)
{
    packet_sink *self = (packet_sink *)sink;
    for (unsigned log = RU_PGP_PART_LOG + 1; self->shape.flushes && log-- > 0;) {
        size_t missing = 0;
        if (self->held.length >> log > 0 && (self->started || log >= FIRST_PART_LOG)) {
            RU_TRY(start_part(self, log, &missing, err));
        }
    }
    return ru_sink_flush(self->out, err);
}

bool ru_pgp_layer_ends_short(const rsautl_sink *layer, size_t more)
{
    const size_t chunk_size = ru_chunk_writer_chunk_size(layer);
    if (chunk_size <= SHORT_TAIL) {
        return false;
    }
    const uint64_t total = ru_chunk_writer_position(layer) + more;
    return total > chunk_size && (total - 1) % chunk_size < SHORT_TAIL;
}

rsautl_status ru_pgp_layer_lengthen(rsautl_sink *layer, rsautl_error *err)
{
    static const char markers[] = "\xCA\3PGP\xCA\3PGP\xCA\3PGP\xCA\3PGP";
    return rsautl_sink_write(layer, markers, sizeof markers - 1, err);
}

/* Makes the packet SHORT_TAIL bytes longer, or a little more, with the same content. */
static rsautl_status lengthen(packet_sink *self, rsautl_error *err)
{
    size_t missing = 0;
    if (!self->started && self->held.length < FIRST_PART_MIN + RESERVE) {
        /* Too short for parts, which can be behind very many recipients. */
        return ru_pgp_layer_lengthen(self->out, err);
    }
    if (self->held.length < RESERVE) {
        /* The source had promised these bytes when the last parts were pulled from it. */
        return RU_FAIL_SHRANK(err, NULL);
    }
    if (!self->started) {
        RU_TRY(start_part(self, FIRST_PART_LOG, &missing, err));
    }
    for (size_t i = 0; i < SHORT_TAIL; i++) {
        RU_TRY(start_part(self, 0, &missing, err));
    }
    return RSAUTL_OK;
}

static rsautl_status packet_finish(rsautl_sink *sink, rsautl_error *err)
{
    packet_sink *self = (packet_sink *)sink;
    const ru_buffer *trailer = self->shape.trailer;
    const ru_span after = trailer != NULL ? ru_buffer_span(trailer) : (ru_span){0};
    uint8_t length[RU_PGP_LENGTH_MAX];
    size_t size = ru_pgp_length_write(length, (uint32_t)self->held.length);
    if (ru_pgp_layer_ends_short(self->out, (self->started ? 0 : 1) + size + self->held.length +
                                               after.length)) {
        RU_TRY(lengthen(self, err));
        /* The longest form, so that a shorter length cannot take back what was added. */
        length[0] = RU_PGP_FIVE_BYTE_LENGTH;
        ru_store_be(length + 1, self->held.length, 4);
        size = sizeof length;
    }
    RU_TRY(put_header(self, length, size, err));
    RU_TRY(rsautl_sink_write(self->out, self->held.data, self->held.length, err));
    return rsautl_sink_write(self->out, after.data, after.length, err);
}

static void packet_clear(rsautl_sink *sink)
{
    ru_buffer_free(&((packet_sink *)sink)->held);
}

rsautl_status ru_pgp_packet_sink(const ru_pgp_packet_shape *shape, rsautl_sink *out,
                                 rsautl_sink **sink, rsautl_error *err)
{
    static const ru_sink_ops ops = {.write = packet_write,
                                    .flush = packet_flush,
                                    .absorb = packet_absorb,
                                    .finish = packet_finish,
                                    .clear = packet_clear};
    packet_sink *self = ru_sink_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->out = out;
    self->shape = *shape;
    self->chunk_size = ru_chunk_writer_chunk_size(out);
    ru_buffer_put_span(&self->held, shape->start);
    return ru_sink_deliver(&self->sink, ru_buffer_check(&self->held, err), sink);
}
