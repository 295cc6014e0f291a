#include "format/pgp/message/body.h"

#include "format/pgp/message/layout.h"

/* The most parts that one system call reads. */
#define PARTS_MAX 10

/* Reads the length that follows a partial one. False when `bytes` is too short for it. */
static bool read_part(ru_span bytes, ru_pgp_header *part, size_t *used)
{
    ru_cursor in = ru_cursor_over(bytes);
    ru_pgp_header next = *part;
    ru_pgp_length_read(&in, &next);
    if (in.overrun) {
        return false;
    }
    *part = next;
    *used = bytes.length - in.rest.length;
    return true;
}

/* Headers are peeked at a byte at a time, so that nothing waits for input that is not needed. */
static rsautl_status peek_exactly(rsautl_source *in, size_t length, ru_span *out, rsautl_error *err)
{
    RU_TRY(ru_source_peek(in, length, out, err));
    return out->length < length ? RU_PGP_FAIL_CUT(err) : RSAUTL_OK;
}

rsautl_status ru_pgp_body_open(rsautl_source *in, ru_pgp_body *body, bool *found, rsautl_error *err)
{
    ru_span bytes;
    RU_TRY(ru_source_peek(in, 1, &bytes, err));
    *found = bytes.length > 0;
    body->in = in;
    while (*found) {
        ru_cursor header = ru_cursor_over(bytes);
        if (ru_pgp_header_read(&header, &body->part)) {
            ru_source_consume(in, bytes.length - header.rest.length);
            break;
        }
        if (!header.overrun) {
            return RU_PGP_FAIL_MALFORMED(err, "no packet starts where one must");
        }
        RU_TRY(peek_exactly(in, bytes.length + 1, &bytes, err));
    }
    return RSAUTL_OK;
}

static bool between_parts(const ru_pgp_body *body)
{
    return body->part.length == 0 && body->part.extent == RU_PGP_PARTIAL;
}

/* A failure consumes nothing, so another call repeats it. */
static rsautl_status enter_part(ru_pgp_body *body, rsautl_error *err)
{
    ru_span bytes = {0};
    size_t used = 0;
    do {
        RU_TRY(peek_exactly(body->in, bytes.length + 1, &bytes, err));
    } while (!read_part(bytes, &body->part, &used));
    ru_source_consume(body->in, used);
    return RSAUTL_OK;
}

/* Lowers *limit to what may be read in one piece, which at the end is nothing. */
static rsautl_status bound(ru_pgp_body *body, size_t *limit, rsautl_error *err)
{
    if (between_parts(body)) {
        RU_TRY(enter_part(body, err));
    }
    if (body->part.extent != RU_PGP_UNBOUNDED) {
        *limit = ru_clamp(*limit, body->part.length);
    }
    return RSAUTL_OK;
}

static rsautl_status account(ru_pgp_body *body, size_t length, rsautl_error *err)
{
    if (body->part.extent == RU_PGP_UNBOUNDED) {
        return RSAUTL_OK;
    }
    body->part.length -= (uint32_t)length;
    return length == 0 ? RU_PGP_FAIL_CUT(err) : RSAUTL_OK;
}

rsautl_status ru_pgp_body_next(ru_pgp_body *body, size_t limit, ru_span *out, rsautl_error *err)
{
    *out = (ru_span){0};
    RU_TRY(bound(body, &limit, err));
    if (limit == 0) {
        return RSAUTL_OK;
    }
    RU_TRY(ru_source_next(body->in, limit, out, err));
    return account(body, out->length, err);
}

static rsautl_status read_one_part(ru_pgp_body *body, uint8_t *buffer, size_t capacity,
                                   size_t *length, rsautl_error *err)
{
    *length = 0;
    RU_TRY(bound(body, &capacity, err));
    if (capacity == 0) {
        return RSAUTL_OK;
    }
    RU_TRY(rsautl_source_read(body->in, buffer, capacity, length, err));
    return account(body, *length, err);
}

bool ru_pgp_body_wait(ru_pgp_body *body, uint64_t deadline)
{
    rsautl_error for_the_next_read;
    if (between_parts(body)) {
        if (!ru_source_wait(body->in, deadline)) {
            return false;
        }
        if (enter_part(body, &for_the_next_read) != RSAUTL_OK) {
            return true;
        }
    }
    return ru_pgp_body_ended(body) || ru_source_wait(body->in, deadline);
}

rsautl_status ru_pgp_body_fill(ru_pgp_body *body, uint8_t *buffer, size_t length, rsautl_error *err)
{
    for (size_t done = 0, got = 0; done < length; done += got) {
        RU_TRY(read_one_part(body, buffer + done, length - done, &got, err));
        if (got == 0) {
            return RU_PGP_FAIL_MALFORMED(err, "a packet is too short");
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_body_slurp(ru_pgp_body *body, size_t limit, ru_buffer *out, rsautl_error *err)
{
    if (body->part.extent != RU_PGP_WHOLE) {
        return RU_PGP_FAIL_MALFORMED(err, "a packet that is not data lacks its length");
    }
    const size_t length = body->part.length;
    if (length > limit) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "an OpenPGP packet of type %u has %zu bytes, and the limit is %zu",
                       (unsigned)body->part.tag, length, limit);
    }
    uint8_t *room = ru_buffer_extend(out, length);
    RU_TRY(ru_buffer_check(out, err));
    return ru_pgp_body_fill(body, room, length, err);
}

rsautl_status ru_pgp_body_skip(ru_pgp_body *body, rsautl_error *err)
{
    ru_span skipped;
    do {
        RU_TRY(ru_pgp_body_next(body, SIZE_MAX, &skipped, err));
    } while (skipped.length > 0);
    return RSAUTL_OK;
}

typedef struct body_source {
    rsautl_source source;
    ru_pgp_body body;
    bool irregular;    /* a part did not have the length of layout.h */
    bool cannot_defer; /* it has failed once, and each try costs system calls */
} body_source;

static rsautl_status source_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    return ru_pgp_body_next(&((body_source *)source)->body, SIZE_MAX, out, err);
}

/*
 * Reads several parts in one call, on the guess that they are as long as we and gpg make them. The
 * data goes to the buffer and the lengths beside it. What follows a wrong guess stays in the input.
 */
static rsautl_status read_parts(body_source *self, uint8_t *buffer, size_t capacity, size_t *length,
                                rsautl_error *err)
{
    ru_pgp_body *body = &self->body;
    uint8_t lengths[PARTS_MAX] = {0};
    struct iovec pieces[2 * PARTS_MAX] = {0};
    size_t count = 0;
    for (size_t at = 0, size = body->part.length; at < capacity && count < RU_COUNT(pieces);
         at += size, size = RU_PGP_PART_SIZE) {
        pieces[count].iov_base = buffer + at;
        pieces[count++].iov_len = ru_min(size, capacity - at);
        if (size <= capacity - at) {
            pieces[count] = (struct iovec){&lengths[count / 2], 1};
            count++;
        }
    }
    size_t got = 0;
    RU_TRY(ru_source_scatter(body->in, pieces, count, &got, err));
    size_t used = 0;
    for (size_t i = 0; used < got && !self->irregular; i += 2) {
        const size_t data = ru_min(pieces[i].iov_len, got - used);
        body->part.length -= (uint32_t)data;
        *length += data;
        used += data;
        self->irregular = used < got && lengths[i / 2] != RU_PGP_PART_LENGTH;
        if (used < got && !self->irregular) {
            body->part.length = RU_PGP_PART_SIZE;
            used++;
        }
    }
    RU_TRY(ru_source_accept(body->in, pieces, used, got, err));
    return got == 0 ? RU_PGP_FAIL_CUT(err) : RSAUTL_OK;
}

static rsautl_status source_read(rsautl_source *source, uint8_t *buffer, size_t capacity,
                                 size_t *length, rsautl_error *err)
{
    body_source *self = (body_source *)source;
    ru_pgp_body *body = &self->body;
    *length = 0;
    return body->part.extent == RU_PGP_PARTIAL && body->part.length > 0 && !self->irregular &&
                   ru_source_can_scatter(body->in)
               ? read_parts(self, buffer, capacity, length, err)
               : read_one_part(body, buffer, capacity, length, err);
}

/* Finds the parts by reading only their lengths. Many small ones are faster to read in one go. */
static rsautl_status source_defer(rsautl_source *source, size_t held, size_t length,
                                  ru_extents *extents, rsautl_error *err)
{
    body_source *self = (body_source *)source;
    ru_pgp_header part = self->body.part;
    ru_region rest;
    if (self->cannot_defer || !ru_source_region(self->body.in, &rest)) {
        return RSAUTL_OK;
    }
    const uint64_t start = rest.offset;
    while (extents->length < length) {
        if (part.length == 0 && part.extent == RU_PGP_PARTIAL) {
            uint8_t bytes[RU_PGP_LENGTH_MAX];
            size_t got = 0;
            RU_TRY(ru_region_read(&rest, 0,
                                  &(struct iovec){bytes, ru_clamp(sizeof bytes, rest.length)}, 1,
                                  &got, err));
            if (read_part((ru_span){bytes, got}, &part, &got)) {
                rest.offset += got;
                rest.length -= got;
            }
        }
        const size_t piece = ru_min(length - extents->length, part.length);
        if (piece == 0 || piece > rest.length || extents->count == RU_EXTENTS_MAX) {
            self->cannot_defer = true;
            extents->count = extents->length = 0;
            return RSAUTL_OK;
        }
        ru_extents_add(extents, &rest, held, piece);
        part.length -= (uint32_t)piece;
    }
    self->body.part = part;
    return ru_source_skip(self->body.in, rest.offset - start, err);
}

static bool source_wait(rsautl_source *source, uint64_t deadline)
{
    return ru_pgp_body_wait(&((body_source *)source)->body, deadline);
}

rsautl_status ru_pgp_body_source(const ru_pgp_body *body, rsautl_source **source, rsautl_error *err)
{
    static const ru_source_ops ops = {
        .next = source_next, .read = source_read, .defer = source_defer, .wait = source_wait};
    body_source *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->body = *body;
    self->source.encoded = body->in;
    self->source.is_pipe = body->in->is_pipe;
    *source = &self->source;
    return RSAUTL_OK;
}
