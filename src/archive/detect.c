/* Finding out what the content is: how it is compressed, and which kind of archive it holds. */
#include "archive/detect.h"

#include "archive/entry.h"
#include "archive/tar.h"
#include "archive/zip.h"
#include "archive/zip_record.h"
#include "compress/compress.h"

#define STUB_MAX (16 * RU_MIB)
#define HEAD_SIZE (64 * RU_KIB)

typedef struct magic {
    const char *name;
    size_t offset;
    const char *bytes;
    size_t length;
} magic;

#define MAGIC(name, offset, bytes)                                                                 \
    {                                                                                              \
        name, offset, bytes, sizeof(bytes) - 1                                                     \
    }

static const struct {
    magic magic;
    int (*enable)(struct archive *reader);
} filters[] = {
    {MAGIC("the xz data", 0, "\xfd\x37zXZ"), archive_read_support_filter_xz},
    {MAGIC("the lzma data", 0, "\x5d\0"), archive_read_support_filter_lzma},
    {MAGIC("the lzma data", 0, "\x5e\0"), archive_read_support_filter_lzma},
    {MAGIC("the lzip data", 0, "LZIP"), archive_read_support_filter_lzip},
    {MAGIC("the lz4 data", 0, "\x04\x22\x4d\x18"), archive_read_support_filter_lz4},
    {MAGIC("the lz4 data", 0, "\x02\x21\x4c\x18"), archive_read_support_filter_lz4},
    {MAGIC("the compress (.Z) data", 0, "\x1f\x9d"), archive_read_support_filter_compress},
};

/* libarchive's filters ignore gzip's CRC, and take the padding after zstd data for damage. */
static const ru_compression own_filters[] = {RU_COMPRESSION_GZIP, RU_COMPRESSION_BZIP2,
                                             RU_COMPRESSION_ZSTD};

static const magic unsupported[] = {
    MAGIC("a 7-Zip archive", 0, "7z\xbc\xaf\x27\x1c"),
    MAGIC("a RAR archive", 0, "Rar!\x1a\x07"),
    MAGIC("a cpio archive", 0, "07070"),
    MAGIC("a cpio archive", 0, "\xc7\x71"),
    MAGIC("a cpio archive", 0, "\x71\xc7"),
    MAGIC("a Debian package", 0, "!<arch>\ndebian-binary"),
    MAGIC("an ar archive", 0, "!<arch>\n"),
    MAGIC("an RPM package", 0, "\xed\xab\xee\xdb"),
    MAGIC("a Microsoft cabinet (CAB)", 0, "MSCF\0"),
    MAGIC("a xar archive", 0, "xar!"),
    MAGIC("an LHA archive", 2, "-lh"),
    MAGIC("an ARJ archive", 0, "\x60\xea"),
    MAGIC("a WARC archive", 0, "WARC/"),
    MAGIC("an mtree listing", 0, "#mtree"),
    MAGIC("a dump archive", 24, "\x6c\xea\0\0"),
    MAGIC("a SquashFS image", 0, "hsqs"),
    MAGIC("an ISO 9660 image", 32769, "CD001"),
    MAGIC("compressed with lzop", 0, "\x89LZO"),
    MAGIC("compressed with lrzip", 0, "LRZI"),
    MAGIC("compressed with grzip", 0, "GRZipII"),
    MAGIC("compressed with Snappy", 4, "sNaPpY"),
    MAGIC("uuencoded", 0, "begin "),
    MAGIC("uuencoded", 0, "begin-base64 "),
};

/* What a self-extracting archive starts with. */
static const magic programs[] = {
    MAGIC("a Windows program", 0, "MZ"),
    MAGIC("a program", 0, "\177ELF"),
    MAGIC("a script", 0, "#!"),
};

/* A ZIP that was to be split starts with a marker, even if it fitted in one part. */
static const magic split_markers[] = {MAGIC("", 0, "PK00PK\3\4"), MAGIC("", 0, "PK\7\10PK\3\4")};
static const magic zip_starts[] = {MAGIC("", 0, "PK\3\4"), MAGIC("", 0, "PK\5\6"),
                                   MAGIC("", 0, "PK\6\6")};

static const magic *find_magic(const magic *table, size_t count, ru_span head)
{
    for (const magic *row = table; row < table + count; row++) {
        if (head.length >= row->offset + row->length &&
            memcmp(head.data + row->offset, row->bytes, row->length) == 0) {
            return row;
        }
    }
    return NULL;
}

#define FIND_MAGIC(table, head) find_magic(table, RU_COUNT(table), head)

/* A source may lend more than was asked for, and no verdict may depend on how much. */
static rsautl_status peek_at_most(rsautl_source *in, size_t length, ru_span *head,
                                  rsautl_error *err)
{
    RU_TRY(ru_source_peek(in, length, head, err));
    head->length = ru_min(head->length, length);
    return RSAUTL_OK;
}

/*
 * Sets *decompressed if `in` starts as a compressed file does. A tar is ruled out first, since the
 * name of its first member could start with the same bytes.
 */
static rsautl_status decompress(rsautl_source *in, rsautl_source **decompressed, rsautl_error *err)
{
    ru_span head;
    RU_TRY(peek_at_most(in, RU_TAR_BLOCK, &head, err));
    if (ru_tar_is_header(head)) {
        return RSAUTL_OK;
    }
    for (size_t i = 0; i < RU_COUNT(own_filters); i++) {
        if (ru_compression_starts(own_filters[i], head)) {
            return ru_decompress_source(own_filters[i], in, decompressed, err);
        }
    }
    for (size_t i = 0; i < RU_COUNT(filters); i++) {
        if (find_magic(&filters[i].magic, 1, head) != NULL) {
            const ru_entry_options options = {.prepare = filters[i].enable, .is_filter = true};
            struct archive_entry *header;
            return ru_entry_open(in, &options, filters[i].magic.name, decompressed, &header, err);
        }
    }
    return RSAUTL_OK;
}

#define REFUSE(err, ...)                                                                           \
    RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "to encrypt it again as a whole, use -o FILE",              \
                 "the content is " __VA_ARGS__)

/* Whether a tar header, or the end of `head`, comes after any blocks of zeros. */
static bool starts_as_tar(ru_span head)
{
    const size_t zeros = ru_archive_leading_zeros(head);
    return zeros == head.length ||
           ru_tar_may_be_header(ru_span_after(head, zeros / RU_TAR_BLOCK * RU_TAR_BLOCK));
}

/*
 * Passes over whatever stands in front of a ZIP's first member. The central directory will show
 * that no member of that ZIP was lost in it. A tar that ends with a ZIP must not pass for one.
 */
static rsautl_status skip_stub(ru_archive *archive, rsautl_error *err)
{
    ru_span ahead;
    RU_TRY(peek_at_most(archive->in, STUB_MAX + HEAD_SIZE, &ahead, err));
    const magic *program = FIND_MAGIC(programs, ahead);
    const size_t length = ru_zip_find_local(ahead);
    for (size_t at = 0; at < length && program == NULL; at += RU_TAR_BLOCK) {
        if (ru_tar_is_header(ru_span_after(ahead, at))) {
            return RU_FAIL(err, RSAUTL_ERR_DATA,
                           "the tar archive is damaged: its first header is at byte %zu", at);
        }
    }
    if (length < ahead.length && length <= STUB_MAX) {
        ru_source_consume(archive->in, length);
        archive->ignored = program == NULL ? length : 0;
        archive->format = &ru_archive_zip;
        return RSAUTL_OK;
    }
    if (ru_zip_has_end(ahead)) {
        return REFUSE(err, "the end of a ZIP that is split or damaged");
    }
    return program != NULL ? REFUSE(err, "%s with no ZIP in its first %zu MiB", program->name,
                                    STUB_MAX / RU_MIB)
                           : REFUSE(err, "not a ZIP or tar archive");
}

rsautl_status ru_archive_detect(ru_archive *archive, rsautl_error *err)
{
    for (;;) {
        rsautl_source *inner = NULL;
        RU_TRY(decompress(archive->in, &inner, err));
        if (inner == NULL) {
            break;
        }
        if (archive->depth + 1 == RU_COUNT(archive->layers)) {
            rsautl_source_free(inner);
            return REFUSE(err, "compressed more than %zu times over", archive->depth);
        }
        archive->in = archive->layers[++archive->depth] = inner;
    }
    ru_span head;
    RU_TRY(peek_at_most(archive->in, HEAD_SIZE, &head, err));
    const magic *other = FIND_MAGIC(unsupported, head);
    archive->format = &ru_archive_tar;
    if (ru_tar_is_header(head)) {
        return RSAUTL_OK;
    }
    if (FIND_MAGIC(split_markers, head) != NULL || FIND_MAGIC(zip_starts, head) != NULL) {
        archive->may_be_split = FIND_MAGIC(split_markers, head) != NULL;
        ru_source_consume(archive->in, archive->may_be_split ? 4 : 0);
        archive->format = &ru_archive_zip;
        return RSAUTL_OK;
    }
    if (head.length == 0) {
        return REFUSE(err, "empty");
    }
    if (other != NULL) {
        return REFUSE(err, "%s, which is not supported", other->name);
    }
    return starts_as_tar(head) ? RSAUTL_OK : skip_stub(archive, err);
}
