#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zstd_errors.h>

#include "base/cpu.h"
#include "base/memory.h"
#include "compress/compress.h"
#include "compress/heap.h"

/* ISA-L and libbz2 count in unsigned int. */
#define STEP_MAX (1024 * RU_MIB)

typedef enum decompress_phase {
    STARTING,
    NEEDS_INPUT, /* all output so far has been given */
    HAS_OUTPUT,  /* the last step filled the buffer, so more may come without input */
    BETWEEN,     /* a member has ended */
} decompress_phase;

typedef struct decompress_source {
    rsautl_source base;
    rsautl_source *in;
    const struct decompressor *format;
    decompress_phase phase;
    bool takes_all; /* nothing may follow the compressed stream */
    struct inflate_state *inflate;
    bz_stream bzip2;
    ZSTD_DCtx *zstd;
} decompress_source;

/* The input and the room for one call of a library. Afterwards they are what it has not used. */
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
    uint32_t framing; /* ISA-L's name for it */
    /* ISA-L forgets its place in a header that comes in parts, so it first gets this much. */
    size_t header_max;
} decompressor;

static rsautl_status damaged(const decompress_source *self, const char *reason, rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_DATA, "the compressed (%s) data is damaged: %s",
                   self->format->name, reason);
}

/*
 * ISA-L reads up to 8 bytes ahead into a buffer of bits, and those may lie past the stream's end.
 * So the whole bytes in that buffer go back to the input, unless it stopped for want of more.
 */
static void unread_bits(struct inflate_state *state, size_t taken)
{
    const bool within_header = state->tmp_in_size > 0;
    const bool starved = state->block_state != ISAL_BLOCK_FINISH &&
                         (within_header || (state->avail_in == 0 && state->avail_out > 0));
    const size_t bytes = starved ? 0 : ru_min((size_t)state->read_in_length / 8, taken);
    if (bytes > 0) {
        state->avail_in += (uint32_t)bytes;
        state->read_in_length -= (int32_t)(8 * bytes);
        state->read_in &= (UINT64_C(1) << state->read_in_length) - 1;
    }
}

static rsautl_status step_deflate(decompress_source *self, step *next, rsautl_error *err)
{
    struct inflate_state *state = self->inflate;
    state->next_in = ru_without_const(next->input.data);
    state->avail_in = (uint32_t)next->input.length;
    state->next_out = next->output;
    state->avail_out = (uint32_t)next->room;
    const int result = isal_inflate(state);
    ru_cpu_zero_upper();
    if (result != ISAL_DECOMP_OK) {
        return damaged(self,
                       result == ISAL_INCORRECT_CHECKSUM ? "incorrect data check"
                                                         : "a bad header or block",
                       err);
    }
    unread_bits(state, next->input.length - state->avail_in);
    next->input.length = state->avail_in;
    next->room = state->avail_out;
    next->ended = state->block_state == ISAL_BLOCK_FINISH;
    return RSAUTL_OK;
}

static rsautl_status step_bzip2(decompress_source *self, step *next, rsautl_error *err)
{
    bz_stream *stream = &self->bzip2;
    stream->next_in = ru_without_const(next->input.data);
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

static bool start_deflate(decompress_source *self)
{
    self->inflate = self->inflate != NULL ? self->inflate : malloc(sizeof *self->inflate);
    if (self->inflate != NULL) {
        isal_inflate_init(self->inflate);
        self->inflate->crc_flag = self->format->framing;
    }
    return self->inflate != NULL;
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
    self->zstd =
        self->zstd != NULL ? self->zstd : ZSTD_createDCtx_advanced(ru_wiping_zstd_memory());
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
    [RU_COMPRESSION_RAW] = {"deflate", NULL, start_deflate, step_deflate, ISAL_DEFLATE, 0},
    [RU_COMPRESSION_ZLIB] = {"zlib", NULL, start_deflate, step_deflate, ISAL_ZLIB, 6},
    [RU_COMPRESSION_GZIP] = {"gzip", starts_gzip, start_deflate, step_deflate, ISAL_GZIP,
                             128 * RU_KIB},
    [RU_COMPRESSION_BZIP2] = {"bzip2", starts_bzip2, start_bzip2, step_bzip2, 0, 0},
    [RU_COMPRESSION_ZSTD] = {"zstd", starts_zstd, start_zstd, step_zstd, 0, 0},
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
    if (self->phase == NEEDS_INPUT) {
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
    self->phase = next->ended ? BETWEEN : next->room == 0 ? HAS_OUTPUT : NEEDS_INPUT;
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
            RU_TRY(ru_source_peek(self->in, self->format->header_max, &(ru_span){0}, err));
            RU_TRY(self->format->start(self) ? RSAUTL_OK : RU_FAIL_MEMORY(err));
            self->phase = NEEDS_INPUT;
        }
        RU_TRY(advance(self, &next, err));
    }
    *length = room - next.room;
    ru_span rest = {0};
    if (*length == 0 && self->takes_all) {
        RU_TRY(ru_source_peek(self->in, 1, &rest, err));
    }
    return rest.length == 0 ? RSAUTL_OK
                            : RU_FAIL(err, RSAUTL_ERR_DATA,
                                      "malformed: trailing data after the compressed stream");
}

static bool decompress_wait(rsautl_source *source, uint64_t deadline)
{
    decompress_source *self = (decompress_source *)source;
    return self->phase == HAS_OUTPUT || ru_source_wait(self->in, deadline);
}

static void decompress_clear(rsautl_source *source)
{
    decompress_source *self = (decompress_source *)source;
    ru_free_wiped(self->inflate, sizeof *self->inflate);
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

rsautl_status ru_decompress_all(ru_compression format, rsautl_source **top, rsautl_error *err)
{
    rsautl_source *made = NULL;
    RU_TRY(ru_decompress_source(format, *top, &made, err));
    ((decompress_source *)made)->takes_all = true;
    ru_source_adopt(made, *top);
    *top = made;
    return RSAUTL_OK;
}
