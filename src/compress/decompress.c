#include <zstd.h>
#include <zstd_errors.h>

#include "compress/compress.h"
#include "compress/heap.h"

/* zlib and libbz2 count in unsigned int. */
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
    const struct decompressor *format;
    decompress_phase phase;
    z_stream zlib;
    bz_stream bzip2;
    ZSTD_DCtx *zstd;
} decompress_source;

/* What one call of a library is given; it leaves what was not used. */
typedef struct step {
    ru_span input;
    uint8_t *output;
    size_t room;
    bool ended;
} step;

typedef struct decompressor {
    const char *name;
    /* Recognises a member. It is NULL for a format that has only one. */
    bool (*starts)(ru_span head);
    /* Prepares for a member, and returns false if memory ran out. */
    bool (*start)(decompress_source *self);
    rsautl_status (*step)(decompress_source *self, step *next, rsautl_error *err);
    int window_bits; /* as inflateInit2 encodes the framing */
} decompressor;

static rsautl_status damaged(const decompress_source *self, const char *reason, rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_DATA, "the compressed (%s) data is damaged: %s",
                   self->format->name, reason);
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

static rsautl_status step_zstd(decompress_source *self, step *next, rsautl_error *err)
{
    ZSTD_inBuffer in = {next->input.data, next->input.length, 0};
    ZSTD_outBuffer out = {next->output, next->room, 0};
    const size_t result = ZSTD_decompressStream(self->zstd, &out, &in);
    next->input.length -= in.pos;
    next->room -= out.pos;
    next->ended = result == 0;
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return RSAUTL_OK;
    case ZSTD_error_memory_allocation:
        return RU_FAIL_MEMORY(err);
    case ZSTD_error_frameParameter_windowTooLarge:
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the zstd window is larger than the limit of 2 GiB");
    case ZSTD_error_dictionary_wrong:
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the zstd data needs a dictionary");
    default:
        return damaged(self, ZSTD_getErrorName(result), err);
    }
}

static bool start_zlib(decompress_source *self)
{
    if (self->zlib.state != NULL) {
        return inflateReset(&self->zlib) == Z_OK;
    }
    self->zlib = ru_wiping_z_stream();
    return inflateInit2(&self->zlib, self->format->window_bits) == Z_OK;
}

static bool start_bzip2(decompress_source *self)
{
    BZ2_bzDecompressEnd(&self->bzip2);
    self->bzip2 = ru_wiping_bz_stream();
    return BZ2_bzDecompressInit(&self->bzip2, 0, 0) == BZ_OK;
}

/* By default libzstd refuses the windows of `zstd --long=28` and above. */
static bool start_zstd(decompress_source *self)
{
    const int largest = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;
    self->zstd = self->zstd != NULL ? self->zstd : ZSTD_createDCtx();
    return self->zstd != NULL &&
           !ZSTD_isError(ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, largest));
}

static bool starts_gzip(ru_span head)
{
    return ru_span_starts_with(head, RU_SPAN_LITERAL("\x1f\x8b\x08"));
}

/* "BZh" could begin any text, so the mark of the first block, or of the end, must follow. */
static bool starts_bzip2(ru_span head)
{
    return head.length >= 10 && memcmp(head.data, "BZh", 3) == 0 &&
           (memcmp(head.data + 4, "1AY&SY", 6) == 0 ||
            memcmp(head.data + 4, "\x17rE8P\x90", 6) == 0);
}

/* A skippable frame, such as pzstd's index, has one of 16 marks (RFC 8878, section 3.1.2). */
static bool starts_zstd(ru_span head)
{
    const uint64_t mark = head.length >= 4 ? ru_load_be(head.data, 4) : 0;
    return mark == 0x28b52ffd || (mark & 0xf0ffffff) == 0x502a4d18;
}

static const decompressor formats[] = {
    [RU_COMPRESSION_RAW] = {"deflate", NULL, start_zlib, step_zlib, -MAX_WBITS},
    [RU_COMPRESSION_ZLIB] = {"zlib", NULL, start_zlib, step_zlib, MAX_WBITS},
    [RU_COMPRESSION_GZIP] = {"gzip", starts_gzip, start_zlib, step_zlib, MAX_WBITS + 16},
    [RU_COMPRESSION_BZIP2] = {"bzip2", starts_bzip2, start_bzip2, step_bzip2, 0},
    [RU_COMPRESSION_ZSTD] = {"zstd", starts_zstd, start_zstd, step_zstd, 0},
};

bool ru_compression_starts(ru_compression format, ru_span head)
{
    return formats[format].starts != NULL && formats[format].starts(head);
}

static rsautl_status look_for_member(decompress_source *self, rsautl_error *err)
{
    if (self->format->starts != NULL) {
        ru_span ahead;
        RU_TRY(ru_source_peek(self->in, 10, &ahead, err));
        self->phase = self->format->starts(ahead) ? STARTING : BETWEEN;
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
                           self->format->name);
        }
    }
    const size_t offered = next->input.length = ru_min(next->input.length, STEP_MAX);
    RU_TRY(self->format->step(self, next, err));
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
            RU_TRY(self->format->start(self) ? RSAUTL_OK : RU_FAIL_MEMORY(err));
            self->phase = HUNGRY;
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
    ZSTD_freeDCtx(self->zstd);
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
    self->format = &formats[format];
    *source = &self->base;
    return RSAUTL_OK;
}
