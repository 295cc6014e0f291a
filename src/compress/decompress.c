#include "compress/compress.h"
#include "compress/heap.h"

/* Both libraries count in unsigned int. */
#define STEP_MAX (1024 * RU_MIB)

typedef enum decompress_phase {
    STARTING,
    HUNGRY,  /* all output so far is given */
    PENDING, /* the last step filled the buffer, so more may come without input */
    BETWEEN, /* a member has ended */
} decompress_phase;

typedef struct decompress_source {
    rsautl_source base;
    rsautl_source *in;
    ru_compression format;
    decompress_phase phase;
    z_stream zlib;
    bz_stream bzip2;
} decompress_source;

/* What one call of a library is given; it leaves what was not used. */
typedef struct step {
    ru_span input;
    uint8_t *output;
    size_t room;
    bool ended;
} step;

static const struct {
    const char *name;
    const char *magic; /* of a further member */
    int window_bits;   /* as inflateInit2 encodes the framing */
} formats[] = {
    [RU_COMPRESSION_RAW] = {"deflate", "", -MAX_WBITS},
    [RU_COMPRESSION_ZLIB] = {"zlib", "", MAX_WBITS},
    [RU_COMPRESSION_GZIP] = {"gzip", "\x1f\x8b", MAX_WBITS + 16},
    [RU_COMPRESSION_BZIP2] = {"bzip2", "BZh", 0},
};

static rsautl_status damaged(const decompress_source *self, const char *reason, rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_DATA, "the compressed (%s) data is damaged: %s",
                   formats[self->format].name, reason);
}

static rsautl_status step_zlib(decompress_source *self, step *next, rsautl_error *err)
{
    z_stream *stream = &self->zlib;
    stream->next_in = next->input.data;
    stream->avail_in = (uInt)next->input.length;
    stream->next_out = next->output;
    stream->avail_out = (uInt)next->room;
    const int result = inflate(stream, Z_NO_FLUSH);
    next->input.length = stream->avail_in;
    next->room = stream->avail_out;
    next->ended = result == Z_STREAM_END;
    if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR) {
        return RSAUTL_OK;
    }
    return result == Z_MEM_ERROR
               ? RU_FAIL_MEMORY(err)
               : damaged(self, stream->msg != NULL ? stream->msg : zError(result), err);
}

static rsautl_status step_bzip2(decompress_source *self, step *next, rsautl_error *err)
{
    /* libbz2 only reads its input, but does not say so. */
    const union {
        const uint8_t *constant;
        char *plain;
    } input = {next->input.data};
    bz_stream *stream = &self->bzip2;
    stream->next_in = input.plain;
    stream->avail_in = (unsigned)next->input.length;
    stream->next_out = (char *)next->output;
    stream->avail_out = (unsigned)next->room;
    const int result = BZ2_bzDecompress(stream);
    next->input.length = stream->avail_in;
    next->room = stream->avail_out;
    next->ended = result == BZ_STREAM_END;
    if (result == BZ_OK || result == BZ_STREAM_END) {
        return RSAUTL_OK;
    }
    return result == BZ_MEM_ERROR ? RU_FAIL_MEMORY(err)
                                  : damaged(self, "a bad header, block or checksum", err);
}

static rsautl_status start_member(decompress_source *self, rsautl_error *err)
{
    bool ready = false;
    if (self->format == RU_COMPRESSION_BZIP2) {
        BZ2_bzDecompressEnd(&self->bzip2);
        self->bzip2 = ru_wiping_bz_stream();
        ready = BZ2_bzDecompressInit(&self->bzip2, 0, 0) == BZ_OK;
    } else if (self->zlib.state != NULL) {
        ready = inflateReset(&self->zlib) == Z_OK;
    } else {
        self->zlib = ru_wiping_z_stream();
        ready = inflateInit2(&self->zlib, formats[self->format].window_bits) == Z_OK;
    }
    self->phase = HUNGRY;
    return ready ? RSAUTL_OK : RU_FAIL_MEMORY(err);
}

static rsautl_status look_for_member(decompress_source *self, rsautl_error *err)
{
    const char *text = formats[self->format].magic;
    const ru_span magic = {(const uint8_t *)text, strlen(text)};
    if (magic.length > 0) {
        ru_span ahead;
        RU_TRY(ru_source_peek(self->in, magic.length, &ahead, err));
        self->phase = ru_span_starts_with(ahead, magic) ? STARTING : BETWEEN;
    }
    return RSAUTL_OK;
}

static rsautl_status advance(decompress_source *self, step *next, rsautl_error *err)
{
    next->input = (ru_span){NULL, 0};
    if (self->phase == HUNGRY) {
        RU_TRY(ru_source_peek(self->in, 1, &next->input, err));
        if (next->input.length == 0) {
            return RU_FAIL(err, RSAUTL_ERR_DATA, "the compressed (%s) data is cut off",
                           formats[self->format].name);
        }
    }
    const size_t offered = next->input.length = ru_min(next->input.length, STEP_MAX);
    RU_TRY(self->format == RU_COMPRESSION_BZIP2 ? step_bzip2(self, next, err)
                                                : step_zlib(self, next, err));
    if (next->input.length < offered) {
        ru_source_consume(self->in, offered - next->input.length);
    }
    self->phase = next->ended ? BETWEEN : next->room == 0 ? PENDING : HUNGRY;
    return RSAUTL_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): written through the step */
static rsautl_status decompress_read(rsautl_source *source, uint8_t *buffer, size_t capacity,
                                     size_t *length, rsautl_error *err)
{
    decompress_source *self = (decompress_source *)source;
    const size_t room = ru_min(capacity, STEP_MAX);
    step next = {.output = buffer, .room = room};
    *length = 0;
    while (next.room == room) {
        if (self->phase == BETWEEN) {
            RU_TRY(look_for_member(self, err));
        }
        if (self->phase == BETWEEN) {
            break;
        }
        if (self->phase == STARTING) {
            RU_TRY(start_member(self, err));
        }
        RU_TRY(advance(self, &next, err));
    }
    *length = room - next.room;
    return RSAUTL_OK;
}

static bool decompress_wait(rsautl_source *source, uint64_t deadline)
{
    decompress_source *self = (decompress_source *)source;
    return self->phase == PENDING || ru_source_wait(self->in, deadline);
}

static void decompress_clear(rsautl_source *source)
{
    decompress_source *self = (decompress_source *)source;
    inflateEnd(&self->zlib);
    BZ2_bzDecompressEnd(&self->bzip2);
}

rsautl_status ru_decompress_source(ru_compression format, rsautl_source *in, rsautl_source **source,
                                   rsautl_error *err)
{
    static const ru_source_ops ops = {
        .read = decompress_read, .wait = decompress_wait, .clear = decompress_clear};
    *source = NULL;
    decompress_source *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->in = in;
    self->format = format;
    *source = &self->base;
    return RSAUTL_OK;
}
