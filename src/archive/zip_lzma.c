#include "archive/zip_lzma.h"

#include <lzma.h>

#include "archive/zip_record.h"

typedef struct lzma_source {
    rsautl_source base;
    rsautl_source *in;
    lzma_stream stream;
    bool ended;
} lzma_source;

static rsautl_status check_result(lzma_source *self, lzma_ret result, rsautl_error *err)
{
    self->ended = result == LZMA_STREAM_END;
    if (result == LZMA_OK || self->ended) {
        return RSAUTL_OK;
    }
    return result == LZMA_MEM_ERROR ? RU_FAIL_MEMORY(err)
                                    : RU_FAIL(err, RSAUTL_ERR_DATA, "the LZMA data is %s",
                                              result == LZMA_BUF_ERROR ? "cut off" : "not valid");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): written through the stream */
static rsautl_status lzma_read(rsautl_source *source, uint8_t *buffer, size_t capacity,
                               size_t *length, rsautl_error *err)
{
    lzma_source *self = (lzma_source *)source;
    lzma_stream *stream = &self->stream;
    stream->next_out = buffer;
    stream->avail_out = capacity;
    while (stream->avail_out == capacity && !self->ended) {
        ru_span input;
        RU_TRY(ru_source_peek(self->in, 1, &input, err));
        stream->next_in = input.data;
        stream->avail_in = input.length;
        RU_TRY(check_result(self, lzma_code(stream, LZMA_RUN), err));
        ru_source_consume(self->in, input.length - stream->avail_in);
    }
    *length = capacity - stream->avail_out;
    return RSAUTL_OK;
}

static void lzma_clear(rsautl_source *source)
{
    lzma_end(&((lzma_source *)source)->stream);
}

static lzma_source *new_source(rsautl_source *in)
{
    static const ru_source_ops ops = {.read = lzma_read, .clear = lzma_clear};
    lzma_source *self = ru_source_new(&ops, sizeof *self);
    if (self != NULL) {
        self->in = in;
    }
    return self;
}

/*
 * Gives liblzma the header of a .lzma file in place of the member's own.
 *
 *     ZIP:    version (2) | 05 00 | properties (5)
 *     .lzma:  properties (5) | size, or all ones (8)
 */
static rsautl_status start_lzma(lzma_source *self, uint64_t size, rsautl_error *err)
{
    enum {
        LEAD = 4,
        PROPERTIES = 5
    };
    ru_cursor cursor;
    RU_TRY(ru_zip_peek(self->in, LEAD + PROPERTIES, &cursor, err));
    uint8_t header[PROPERTIES + sizeof size];
    memcpy(header, cursor.rest.data + LEAD, PROPERTIES);
    ru_store_le(header + PROPERTIES, size, sizeof size);
    ru_source_consume(self->in, LEAD + PROPERTIES);
    RU_TRY(check_result(self, lzma_alone_decoder(&self->stream, UINT64_MAX), err));
    uint8_t unused;
    self->stream.next_in = header;
    self->stream.avail_in = sizeof header;
    self->stream.next_out = &unused;
    self->stream.avail_out = sizeof unused;
    return check_result(self, lzma_code(&self->stream, LZMA_RUN), err);
}

rsautl_status ru_zip_lzma_source(rsautl_source *in, uint64_t size, rsautl_source **source,
                                 rsautl_error *err)
{
    lzma_source *self = new_source(in);
    return self == NULL ? RU_FAIL_MEMORY(err)
                        : ru_source_deliver(&self->base, start_lzma(self, size, err), source);
}

rsautl_status ru_zip_xz_source(rsautl_source *in, rsautl_source **source, rsautl_error *err)
{
    lzma_source *self = new_source(in);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    const lzma_ret result = lzma_stream_decoder(&self->stream, UINT64_MAX, 0);
    return ru_source_deliver(&self->base, check_result(self, result, err), source);
}
