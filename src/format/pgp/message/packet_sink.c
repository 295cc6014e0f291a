/*
 * A body goes out in parts whose sizes are powers of two, each as large as the data in hand
 * allows, so that large writes pass through uncopied. Only the last few KiB are held.
 */
#include "format/pgp/message/packet_sink.h"

#include "chunk/chunk.h"

/*
 * gpg rejects some OCB packets in which a whole chunk is followed by a last one of up to this many
 * bytes. Which of them depends on its buffers, so we write none.
 */
#define SHORT_TAIL 16
#define FIRST_PART_MIN 512 /* the format's rule */
#define PART_MIN (4 * RU_KIB)
#define PART_LOG_MAX 30
/* Always held, so that there are bytes to lengthen the packet with and some left after them. */
#define RESERVE (2 * SHORT_TAIL)
/* Less is cheaper to copy than to have the chunk writer read. */
#define PULL_MIN (80 * RU_KIB)

typedef struct packet_sink {
    rsautl_sink sink;
    rsautl_sink *out;
    ru_pgp_tag tag;
    const ru_buffer *trailer;
    size_t chunk_size; /* of `out`, or 0 if that is no chunk writer */
    bool started;
    size_t held;
    uint8_t hold[PART_MIN + RESERVE];
} packet_sink;

static void hold(packet_sink *self, ru_span data)
{
    if (data.length > 0) {
        memcpy(self->hold + self->held, data.data, data.length);
        self->held += data.length;
    }
}

static rsautl_status put_header(packet_sink *self, const uint8_t *length, size_t size,
                                rsautl_error *err)
{
    uint8_t header[RU_PGP_HEADER_MAX] = {(uint8_t)(RU_PGP_NEW_HEADER | self->tag)};
    memcpy(header + 1, length, size);
    const size_t skip = self->started ? 1 : 0;
    self->started = true;
    return rsautl_sink_write(self->out, header + skip, 1 + size - skip, err);
}

/* Starts the largest part within `available` with the held bytes. *missing more must follow. */
static rsautl_status start_part(packet_sink *self, uint64_t available, size_t *missing,
                                rsautl_error *err)
{
    unsigned log = 0;
    while (log < PART_LOG_MAX && (UINT64_C(2) << log) <= available) {
        log++;
    }
    const uint8_t length = (uint8_t)(RU_PGP_PARTIAL_LENGTH | log);
    const size_t size = (size_t)1 << log;
    const size_t used = ru_min(size, self->held);
    RU_TRY(put_header(self, &length, 1, err));
    RU_TRY(rsautl_sink_write(self->out, self->hold, used, err));
    self->held -= used;
    memmove(self->hold, self->hold + used, self->held);
    *missing = size - used;
    return RSAUTL_OK;
}

static rsautl_status packet_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    packet_sink *self = (packet_sink *)sink;
    ru_cursor in = ru_cursor_over(data);
    while (in.rest.length >= sizeof self->hold - self->held) {
        size_t missing = 0;
        RU_TRY(start_part(self, (uint64_t)self->held + in.rest.length - RESERVE, &missing, err));
        RU_TRY(rsautl_sink_write(self->out, ru_cursor_take(&in, missing).data, missing, err));
    }
    hold(self, in.rest);
    return RSAUTL_OK;
}

/* Promises as large a part as `length` allows. If a file shrinks meanwhile, that is an error. */
static rsautl_status pull_part(packet_sink *self, rsautl_source *source, uint64_t length,
                               rsautl_error *err)
{
    size_t missing = 0;
    RU_TRY(start_part(self, self->held + length - PART_MIN, &missing, err));
    RU_TRY(ru_chunk_writer_pull(self->out, source, missing, err));
    RU_TRY(ru_source_fill(source, self->hold, PART_MIN, &self->held, err));
    return self->held == PART_MIN ? RSAUTL_OK : RU_FAIL_SHRANK(err, NULL);
}

static rsautl_status packet_absorb(rsautl_sink *sink, rsautl_source *source, bool *ended,
                                   rsautl_error *err)
{
    packet_sink *self = (packet_sink *)sink;
    if (self->chunk_size > 0) {
        ru_region region;
        const uint64_t length =
            ru_source_region(source, &region) ? region.length : ru_source_queued(source);
        if (length >= PULL_MIN) {
            return pull_part(self, source, length, err);
        }
    }
    ru_span data;
    RU_TRY(ru_source_next(source, SIZE_MAX, &data, err));
    *ended = data.length == 0;
    return *ended ? RSAUTL_OK : packet_write(sink, data, err);
}

static rsautl_status packet_flush(rsautl_sink *sink, rsautl_error *err)
{
    packet_sink *self = (packet_sink *)sink;
    const size_t keep = self->chunk_size > 1 ? RESERVE : 0;
    while (self->held >= keep + (self->started ? 1 : FIRST_PART_MIN)) {
        size_t missing = 0;
        RU_TRY(start_part(self, self->held - keep, &missing, err));
    }
    return ru_sink_flush(self->out, err);
}

/* Whether the layer would have a short tail if it ended after `more` bytes. */
static bool ends_short(const packet_sink *self, size_t more)
{
    if (self->chunk_size <= SHORT_TAIL) {
        return false;
    }
    const uint64_t total = ru_chunk_writer_position(self->out) + more;
    return total > self->chunk_size && (total - 1) % self->chunk_size < SHORT_TAIL;
}

/* Makes the packet SHORT_TAIL bytes longer, or a little more, with the same content. */
static rsautl_status lengthen(packet_sink *self, rsautl_error *err)
{
    size_t missing = 0;
    if (!self->started && self->held < FIRST_PART_MIN + RESERVE) {
        /* Too short for parts, which can be behind very many recipients. Readers skip markers. */
        static const char markers[] = "\xCA\3PGP\xCA\3PGP\xCA\3PGP\xCA\3PGP";
        return rsautl_sink_write(self->out, markers, sizeof markers - 1, err);
    }
    if (!self->started) {
        RU_TRY(start_part(self, FIRST_PART_MIN, &missing, err));
    }
    for (size_t i = 0; i < SHORT_TAIL; i++) {
        RU_TRY(start_part(self, 1, &missing, err));
    }
    return RSAUTL_OK;
}

static rsautl_status packet_finish(rsautl_sink *sink, rsautl_error *err)
{
    packet_sink *self = (packet_sink *)sink;
    const ru_span after = self->trailer != NULL ? ru_buffer_span(self->trailer) : (ru_span){0};
    uint8_t length[RU_PGP_LENGTH_MAX];
    size_t size = ru_pgp_length_write(length, (uint32_t)self->held);
    const size_t more = (self->started ? 0 : 1) + size + self->held + after.length;
    if (ends_short(self, more)) {
        RU_TRY(lengthen(self, err));
        /* The longest form, so that a shorter length cannot take back what was added. */
        length[0] = RU_PGP_FIVE_BYTE_LENGTH;
        ru_store_be(length + 1, self->held, 4);
        size = sizeof length;
    }
    RU_TRY(put_header(self, length, size, err));
    RU_TRY(rsautl_sink_write(self->out, self->hold, self->held, err));
    return rsautl_sink_write(self->out, after.data, after.length, err);
}

rsautl_status ru_pgp_packet_sink(ru_pgp_tag tag, ru_span start, const ru_buffer *trailer,
                                 rsautl_sink *out, rsautl_sink **sink, rsautl_error *err)
{
    static const ru_sink_ops ops = {.write = packet_write,
                                    .flush = packet_flush,
                                    .absorb = packet_absorb,
                                    .finish = packet_finish};
    packet_sink *self = ru_sink_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->out = out;
    self->tag = tag;
    self->trailer = trailer;
    self->chunk_size = ru_chunk_writer_chunk_size(out);
    hold(self, start);
    *sink = &self->sink;
    return RSAUTL_OK;
}
