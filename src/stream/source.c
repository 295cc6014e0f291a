#include "stream/source.h"

#include <stdlib.h>

#include "base/memory.h"

/* Reads smaller than DIRECT_READ_MIN are served from reads of STAGING_SIZE. */
#define STAGING_SIZE (64 * RU_KIB)
#define DIRECT_READ_MIN (4 * RU_KIB)

#define CHECK_INTERVAL (200 * RU_MILLISECOND)

void *ru_source_new(const ru_source_ops *ops, size_t size)
{
    rsautl_source *source = calloc(1, size);
    if (source != NULL) {
        source->ops = ops;
        source->size = size;
    }
    return source;
}

void ru_source_adopt(rsautl_source *outer, rsautl_source *inner)
{
    while (outer->owned != NULL) {
        outer = outer->owned;
    }
    outer->owned = inner;
}

void rsautl_source_free(rsautl_source *source)
{
    while (source != NULL) {
        rsautl_source *owned = source->owned;
        if (source->ops->clear != NULL) {
            source->ops->clear(source);
        }
        ru_buffer_free(&source->staging);
        ru_free_wiped(source, source->size);
        source = owned;
    }
}

static rsautl_status earlier_error(const rsautl_source *source, rsautl_error *err)
{
    if (source->error.status != RSAUTL_OK) {
        *err = source->error;
    }
    return source->error.status;
}

static rsautl_status remember(rsautl_source *source, rsautl_status status, const rsautl_error *err)
{
    if (status != RSAUTL_OK) {
        source->error = *err;
        source->error.status = status;
    }
    return status;
}

static void advance(rsautl_source *source, uint64_t length)
{
    source->position += length;
    if (source->observer != NULL && length > 0) {
        source->observer(source->observer_context, source->position);
    }
}

static rsautl_status wait_checking(rsautl_source *source, rsautl_error *err)
{
    while (source->check != NULL && source->ops->wait != NULL &&
           !source->ops->wait(source, ru_now() + CHECK_INTERVAL)) {
        RU_TRY(source->check(source->check_context, err));
    }
    return RSAUTL_OK;
}

static rsautl_status call_read(rsautl_source *source, uint8_t *buffer, size_t capacity,
                               size_t *length, rsautl_error *err)
{
    *length = 0;
    RU_TRY(wait_checking(source, err));
    RU_TRY(source->ops->read(source, buffer, capacity, length, err));
    source->ended = *length == 0;
    return RSAUTL_OK;
}

/* Moves the unread bytes to the front of a staging buffer of at least `capacity`. */
static rsautl_status stage(rsautl_source *source, size_t capacity, rsautl_error *err)
{
    ru_buffer *staging = &source->staging;
    ru_buffer previous = {0};
    if (capacity > staging->capacity) {
        ru_buffer larger = {0};
        RU_TRY(ru_buffer_reserve(&larger, ru_max(capacity, 2 * staging->capacity), err));
        previous = *staging;
        *staging = larger;
    }
    if (source->unread.length > 0 && source->unread.data != staging->data) {
        memmove(staging->data, source->unread.data, source->unread.length);
    }
    source->unread.data = staging->data;
    ru_buffer_free(&previous);
    return RSAUTL_OK;
}

static rsautl_status fetch_by_reading(rsautl_source *source, size_t wanted, rsautl_error *err)
{
    RU_TRY(stage(source, ru_max(wanted, STAGING_SIZE), err));
    const size_t held = source->unread.length;
    size_t length = 0;
    RU_TRY(call_read(source, source->staging.data + held, source->staging.capacity - held, &length,
                     err));
    source->unread.length += length;
    return RSAUTL_OK;
}

/* Copies only where a peek reaches across two lent spans, and then only what it asked for. */
static rsautl_status fetch_by_borrowing(rsautl_source *source, size_t wanted, rsautl_error *err)
{
    const size_t held = source->unread.length;
    if (source->later.length > 0 && held <= source->copied) {
        source->unread = (ru_span){source->later.data - held, held + source->later.length};
        source->later.length = 0;
        return RSAUTL_OK;
    }
    if (held > 0) {
        RU_TRY(stage(source, wanted, err));
    }
    if (source->later.length == 0) {
        source->copied = 0;
        RU_TRY(source->ops->next(source, &source->later, err));
        source->ended = source->later.length == 0;
    }
    if (held == 0) {
        source->unread = source->later;
        source->later.length = 0;
    } else if (!source->ended) {
        const size_t length = ru_min(wanted - held, source->later.length);
        memcpy(source->staging.data + held, source->later.data, length);
        source->unread.length += length;
        source->later = ru_span_after(source->later, length);
        source->copied += length;
    }
    return RSAUTL_OK;
}

rsautl_status ru_source_peek(rsautl_source *source, size_t length, ru_span *out, rsautl_error *err)
{
    *out = (ru_span){0};
    RU_TRY(earlier_error(source, err));
    while (source->unread.length < length && !source->ended) {
        const rsautl_status status = source->ops->next != NULL
                                         ? fetch_by_borrowing(source, length, err)
                                         : fetch_by_reading(source, length, err);
        RU_TRY(remember(source, status, err));
    }
    *out = source->unread;
    return RSAUTL_OK;
}

void ru_source_consume(rsautl_source *source, size_t length)
{
    if (length > 0) {
        source->unread.data += length;
        source->unread.length -= length;
        advance(source, length);
    }
}

rsautl_status ru_source_next(rsautl_source *source, size_t limit, ru_span *out, rsautl_error *err)
{
    RU_TRY(ru_source_peek(source, 1, out, err));
    out->length = ru_min(out->length, limit);
    ru_source_consume(source, out->length);
    return RSAUTL_OK;
}

rsautl_status ru_source_more(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    *out = (ru_span){0};
    if (source->ops->more != NULL && source->unread.length + source->later.length == 0) {
        RU_TRY(earlier_error(source, err));
        RU_TRY(remember(source, source->ops->more(source, out, err), err));
        advance(source, out->length);
    }
    return RSAUTL_OK;
}

rsautl_status rsautl_source_read(rsautl_source *source, void *buffer, size_t capacity,
                                 size_t *length, rsautl_error *err)
{
    *length = 0;
    RU_TRY(earlier_error(source, err));
    if (capacity == 0) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "a read needs room for at least one byte");
    }
    if (source->ops->read != NULL && source->unread.length == 0 && source->later.length == 0 &&
        !source->ended && capacity >= DIRECT_READ_MIN) {
        RU_TRY(remember(source, call_read(source, buffer, capacity, length, err), err));
        advance(source, *length);
        return RSAUTL_OK;
    }
    ru_span lent;
    RU_TRY(ru_source_next(source, capacity, &lent, err));
    if (lent.length > 0) {
        memcpy(buffer, lent.data, lent.length);
    }
    *length = lent.length;
    return RSAUTL_OK;
}

rsautl_status ru_source_fill(rsautl_source *source, void *buffer, size_t capacity, size_t *length,
                             rsautl_error *err)
{
    *length = 0;
    for (size_t got = 1; got > 0 && *length < capacity; *length += got) {
        RU_TRY(
            rsautl_source_read(source, (uint8_t *)buffer + *length, capacity - *length, &got, err));
    }
    return RSAUTL_OK;
}

bool ru_source_can_scatter(const rsautl_source *source)
{
    return source->ops->scatter != NULL && source->unread.length == 0 && !source->ended;
}

rsautl_status ru_source_scatter(rsautl_source *source, const struct iovec *pieces, size_t count,
                                size_t *length, rsautl_error *err)
{
    *length = 0;
    RU_TRY(earlier_error(source, err));
    RU_TRY(remember(source, wait_checking(source, err), err));
    RU_TRY(remember(source, source->ops->scatter(source, pieces, count, length, err), err));
    source->ended = *length == 0;
    return RSAUTL_OK;
}

rsautl_status ru_source_accept(rsautl_source *source, const struct iovec *pieces, size_t used,
                               size_t length, rsautl_error *err)
{
    advance(source, used);
    if (used == length) {
        return RSAUTL_OK;
    }
    RU_TRY(remember(source, stage(source, length - used, err), err));
    for (size_t at = 0; used < length; at += pieces++->iov_len) {
        const size_t end = ru_min(at + pieces->iov_len, length);
        if (used < end) {
            memcpy(source->staging.data + source->unread.length,
                   (const uint8_t *)pieces->iov_base + (used - at), end - used);
            source->unread.length += end - used;
            used = end;
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_source_fill_pieces(rsautl_source *source, struct iovec *pieces, size_t count,
                                    rsautl_error *err)
{
    for (size_t got = 0; (count = ru_pieces_advance(&pieces, count, got)) > 0;) {
        if (ru_source_can_scatter(source)) {
            RU_TRY(ru_source_scatter(source, pieces, count, &got, err));
            advance(source, got);
        } else {
            RU_TRY(rsautl_source_read(source, pieces->iov_base, pieces->iov_len, &got, err));
        }
        if (got == 0) {
            return RU_FAIL_SHRANK(err, NULL);
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_source_drain(rsautl_source *source, rsautl_error *err)
{
    for (ru_span dropped = {.length = 1}; dropped.length > 0;) {
        RU_TRY(ru_source_next(source, SIZE_MAX, &dropped, err));
    }
    return RSAUTL_OK;
}

rsautl_status ru_source_slurp(rsautl_source *source, size_t limit, ru_buffer *out,
                              rsautl_error *err)
{
    for (size_t total = 0; total <= limit;) {
        ru_span lent;
        RU_TRY(ru_source_next(source, ru_min(limit - total, RU_MIB) + 1, &lent, err));
        ru_buffer_put_span(out, lent);
        RU_TRY(ru_buffer_check(out, err));
        if (lent.length == 0) {
            break;
        }
        total += lent.length;
    }
    return RSAUTL_OK;
}

bool ru_source_wait(rsautl_source *source, uint64_t deadline)
{
    return source->unread.length > 0 || source->later.length > 0 || source->ended ||
           source->error.status != RSAUTL_OK || source->ops->wait == NULL ||
           source->ops->wait(source, deadline);
}

void ru_source_check_while_waiting(rsautl_source *source, ru_check_fn check, const void *context)
{
    source->check = check;
    source->check_context = context;
}

bool ru_source_can_rewind(const rsautl_source *source)
{
    return source->rewindable && source->position == 0;
}

rsautl_status ru_source_rewind(rsautl_source *source, rsautl_error *err)
{
    RU_TRY(earlier_error(source, err));
    source->unread.length = source->later.length = 0;
    source->position = 0;
    source->ended = false;
    return remember(source, source->ops->rewind(source, err), err);
}

size_t ru_source_queued(const rsautl_source *source)
{
    const bool ask = source->ops->queued != NULL && !source->ended;
    return source->unread.length + (ask ? source->ops->queued(source) : 0);
}

bool ru_source_region(const rsautl_source *source, ru_region *region)
{
    if (source->ops->region == NULL || source->ended || source->error.status != RSAUTL_OK ||
        !source->ops->region(source, region)) {
        return false;
    }
    region->offset -= source->unread.length;
    region->length += source->unread.length;
    return true;
}

rsautl_status ru_source_skip(rsautl_source *source, uint64_t length, rsautl_error *err)
{
    RU_TRY(earlier_error(source, err));
    const size_t buffered = ru_clamp(source->unread.length, length);
    ru_source_consume(source, buffered);
    if (length > buffered) {
        RU_TRY(remember(source, source->ops->seek(source, length - buffered, err), err));
        advance(source, length - buffered);
    }
    return RSAUTL_OK;
}

rsautl_status ru_source_defer(rsautl_source *source, size_t held, size_t length,
                              ru_extents *extents, rsautl_error *err)
{
    ru_region region;
    if (ru_source_region(source, &region) && region.length >= length) {
        ru_extents_add(extents, &region, held, length);
        return ru_source_skip(source, length, err);
    }
    if (source->ops->defer != NULL && source->unread.length + source->later.length == 0) {
        RU_TRY(earlier_error(source, err));
        RU_TRY(remember(source, source->ops->defer(source, held, length, extents, err), err));
        advance(source, extents->count > 0 ? length : 0);
    }
    return RSAUTL_OK;
}

uint64_t ru_source_overhead(const rsautl_source *source)
{
    uint64_t overhead = 0;
    for (; source->encoded != NULL; source = source->encoded) {
        overhead += source->encoded->position -
                    (source->position + source->unread.length + source->later.length);
    }
    return overhead;
}

uint64_t rsautl_source_length(const rsautl_source *source)
{
    ru_region region;
    if (ru_source_region(source, &region)) {
        return region.length;
    }
    return source->ended ? source->unread.length : RSAUTL_LENGTH_UNKNOWN;
}

uint64_t rsautl_source_position(const rsautl_source *source)
{
    return source->position;
}

void rsautl_source_observe(rsautl_source *source, rsautl_progress_fn observer, void *context)
{
    source->observer = observer;
    source->observer_context = context;
}

rsautl_status rsautl_memory_source(const void *data, size_t length, rsautl_source **source,
                                   rsautl_error *err)
{
    /* All of it is fetched already, so it needs no operations. */
    static const ru_source_ops none = {0};
    rsautl_source *made = ru_source_new(&none, sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->unread = (ru_span){data, length};
    made->ended = true;
    *source = made;
    return RSAUTL_OK;
}
