#include "archive/zip.h"

#include <isa-l/crc.h>
#include <stdio.h>

#include "archive/entry.h"
#include "archive/zip_directory.h"
#include "archive/zip_lzma.h"
#include "archive/zip_name.h"
#include "base/cpu.h"
#include "compress/compress.h"

#define STORED 0

typedef struct zip_method {
    const char *name;
    enum {
        UNSUPPORTED,
        BY_LIBARCHIVE, /* which must be told the size, unless the data is stored */
        /* These find the end of the data by themselves. */
        DECOMPRESS,
        LZMA,
        XZ
    } reader;
    ru_compression compression; /* for DECOMPRESS */
} zip_method;

/* The numbers are those of APPNOTE.TXT, section 4.4.5. */
static const zip_method methods[] = {
    [STORED] = {.name = "no method", .reader = BY_LIBARCHIVE},
    [1] = {.name = "Shrink"},
    [2] = {.name = "Reduce"},
    [3] = {.name = "Reduce"},
    [4] = {.name = "Reduce"},
    [5] = {.name = "Reduce"},
    [6] = {.name = "Implode"},
    [8] = {"Deflate", DECOMPRESS, RU_COMPRESSION_RAW},
    [9] = {.name = "Deflate64"},
    [10] = {.name = "PKWARE's DCL Implode"},
    [12] = {"bzip2", DECOMPRESS, RU_COMPRESSION_BZIP2},
    [14] = {.name = "LZMA", .reader = LZMA},
    [20] = {"zstd", DECOMPRESS, RU_COMPRESSION_ZSTD},
    [93] = {"zstd", DECOMPRESS, RU_COMPRESSION_ZSTD},
    [94] = {.name = "WinZip's MP3 method"},
    [95] = {.name = "xz", .reader = XZ},
    [96] = {.name = "WinZip's JPEG method"},
    [97] = {.name = "WavPack"},
    [98] = {.name = "PPMd", .reader = BY_LIBARCHIVE},
};

/* Passes a member's data on and computes its CRC. */
typedef struct crc_source {
    rsautl_source base;
    rsautl_source *entry;
    ru_archive *archive;
    bool needs_label; /* the entry's errors do not name the member */
} crc_source;

static rsautl_status explain(const crc_source *self, rsautl_error *err)
{
    const ru_archive *archive = self->archive;
    /* If the input itself failed, it repeats its error here. */
    RU_TRY(ru_source_peek(archive->in, 1, &(ru_span){0}, err));
    if (self->needs_label) {
        rsautl_error_set(err, RSAUTL_ERR_DATA, "", RU_MEMBER_LABEL " is damaged or cut off (%s)",
                         archive->members.items[archive->members.count - 1].name, err->message);
    }
    if (archive->may_be_split) {
        rsautl_error_hint(err, "this looks like the first part of a split ZIP");
    }
    return RSAUTL_ERR_DATA;
}

static rsautl_status crc_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    crc_source *self = (crc_source *)source;
    /* Pieces of this size are still in the cache when the caller reads them. */
    const rsautl_status status = ru_source_next(self->entry, 256 * RU_KIB, out, err);
    RU_TRY(status == RSAUTL_ERR_DATA ? explain(self, err) : status);
    if (out->length > 0) {
        self->archive->crc = crc32_gzip_refl(self->archive->crc, out->data, out->length);
        ru_cpu_zero_upper();
    }
    return RSAUTL_OK;
}

static rsautl_status wrap_in_crc(ru_archive *archive, bool needs_label, rsautl_error *err)
{
    static const ru_source_ops ops = {.next = crc_next};
    crc_source *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    archive->crc = 0;
    self->archive = archive;
    self->needs_label = needs_label;
    self->entry = archive->data;
    ru_source_adopt(&self->base, self->entry);
    archive->data = &self->base;
    return RSAUTL_OK;
}

static rsautl_status find_method(const ru_zip_header *header, const char *label,
                                 const zip_method **method, rsautl_error *err)
{
    if ((header->flags & RU_ZIP_ENCRYPTED) != 0) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "ask the sender for a ZIP without a password",
                            "the ZIP is password-protected (%s)", label);
    }
    static const zip_method unknown = {0};
    *method = header->method < RU_COUNT(methods) ? &methods[header->method] : &unknown;
    const bool lacks_size = (*method)->reader == BY_LIBARCHIVE && header->method != STORED &&
                            (header->flags & RU_ZIP_HAS_DESCRIPTOR) != 0;
    if ((*method)->reader != UNSUPPORTED && !lacks_size) {
        return RSAUTL_OK;
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_DATA,
                        "ask the sender for a ZIP with plain Deflate, or for a tar",
                        "%s is compressed with %s (ZIP method %d)%s, which is not supported", label,
                        (*method)->name != NULL ? (*method)->name : "an unknown method",
                        header->method, lacks_size ? " and has its size after its data" : "");
}

/* The CRC is computed here, by ISA-L, several times as fast as libarchive would. */
static int prepare_without_crc(struct archive *reader)
{
    const int result = archive_read_support_format_zip_streamable(reader);
    return result == ARCHIVE_OK ? archive_read_set_format_option(reader, "zip", "ignorecrc32", "1")
                                : result;
}

/* Puts a source of our own in the place of libarchive's, which has read only the header. */
static rsautl_status open_decoder(ru_archive *archive, const zip_method *method, uint64_t lzma_size,
                                  rsautl_error *err)
{
    rsautl_source *in = archive->in;
    rsautl_source_free(archive->data);
    archive->data = NULL;
    RU_TRY(ru_zip_skip(in, (size_t)(archive->data_offset - rsautl_source_position(in)), err));
    return method->reader == LZMA ? ru_zip_lzma_source(in, lzma_size, &archive->data, err)
           : method->reader == XZ
               ? ru_zip_xz_source(in, &archive->data, err)
               : ru_decompress_source(method->compression, in, &archive->data, err);
}

static rsautl_status open_data(ru_archive *archive, const ru_zip_header *header, ru_member *member,
                               rsautl_error *err)
{
    char label[224];
    snprintf(label, sizeof label, RU_MEMBER_LABEL, member->name);
    const zip_method *method;
    RU_TRY(find_method(header, label, &method, err));
    /* Stored data of unknown size ends at the descriptor with its CRC, so libarchive needs that. */
    const bool open_ended = header->method == STORED && member->zip.has_descriptor;
    const ru_entry_options options = {
        .prepare = open_ended ? archive_read_support_format_zip_streamable : prepare_without_crc,
        .has_descriptor = member->zip.has_descriptor,
    };
    struct archive_entry *entry;
    RU_TRY(ru_entry_open(archive->in, &options, label, &archive->data, &entry, err));
    member->modified.tv_sec = entry == NULL ? 0 : archive_entry_mtime(entry);
    /* libarchive also handles the members that have no data to decode, such as folders. */
    const bool by_us = method->reader != BY_LIBARCHIVE && entry != NULL &&
                       archive_entry_filetype(entry) == AE_IFREG &&
                       (member->zip.has_descriptor || header->compressed_size > 0);
    archive->descriptor_unread = by_us;
    const bool has_marker = (header->flags & RU_ZIP_LZMA_MARKER) != 0;
    if (by_us) {
        RU_TRY(
            open_decoder(archive, method, has_marker ? RSAUTL_LENGTH_UNKNOWN : member->size, err));
    }
    return wrap_in_crc(archive, by_us, err);
}

static rsautl_status open_member(ru_archive *archive, rsautl_error *err)
{
    uint32_t signature;
    RU_TRY(ru_zip_peek_signature(archive->in, &signature, err));
    if (signature != RU_ZIP_LOCAL) {
        return ru_zip_check_directory(archive, err);
    }
    ru_zip_header header;
    ru_member *member;
    RU_TRY(ru_zip_peek_header(archive->in, RU_ZIP_LOCAL, &header, err));
    RU_TRY(ru_members_add(&archive->members, &member, err));
    RU_TRY(ru_zip_describe(archive, &header, member, err));
    member->zip.offset = rsautl_source_position(archive->in);
    member->zip.name_crc = header.name_crc;
    member->zip.unicode_crc = header.unicode_crc;
    member->zip.data_crc = header.data_crc;
    member->zip.method = header.method;
    member->zip.has_descriptor = (header.flags & RU_ZIP_HAS_DESCRIPTOR) != 0;
    member->size = member->zip.has_descriptor ? RSAUTL_LENGTH_UNKNOWN : header.size;
    archive->data_offset = member->zip.offset + header.length;
    return open_data(archive, &header, member, err);
}

/*
 * libarchive 3.6 leaves a folder's descriptor unread, and part of a widened one (see entry.c). The
 * central directory will show whether no more than a descriptor lay between data and header.
 */
static rsautl_status finish_descriptor(rsautl_source *in, rsautl_error *err)
{
    ru_cursor cursor;
    RU_TRY(ru_zip_peek(in, RU_ZIP_DESCRIPTOR_MAX + 4, &cursor, err));
    for (size_t skipped = 0; cursor.rest.length > 0; skipped += 4) {
        const uint64_t word = ru_zip_integer(&cursor, 4);
        if (word == RU_ZIP_LOCAL || word == RU_ZIP_CENTRAL) {
            ru_source_consume(in, skipped);
            break;
        }
    }
    return RSAUTL_OK;
}

/*
 *     descriptor = [signature] | CRC | compressed size | size
 *
 * The sizes have 4 or 8 bytes each, and not every writer says which, so their values must tell.
 * They are checked in the central directory.
 */
static rsautl_status skip_descriptor(const ru_archive *archive, const ru_member *member,
                                     rsautl_error *err)
{
    const uint64_t compressed_size = rsautl_source_position(archive->in) - archive->data_offset;
    ru_cursor cursor;
    RU_TRY(ru_zip_peek(archive->in, RU_ZIP_DESCRIPTOR_MAX, &cursor, err));
    const size_t signature = ru_zip_integer(&cursor, 4) == RU_ZIP_DESCRIPTOR ? 4 : 0;
    ru_cursor_take(&cursor, signature);
    const bool wide =
        ru_zip_integer(&cursor, 8) == compressed_size && ru_zip_integer(&cursor, 8) == member->size;
    ru_source_consume(archive->in, signature + RU_ZIP_DESCRIPTOR_MIN + (wide ? 8 : 0));
    return RSAUTL_OK;
}

static rsautl_status close_member(ru_archive *archive, ru_member *member, rsautl_error *err)
{
    const uint32_t crc = archive->crc;
    if (member->zip.has_descriptor) {
        RU_TRY(archive->descriptor_unread ? skip_descriptor(archive, member, err)
                                          : finish_descriptor(archive->in, err));
    } else if (crc != member->zip.data_crc) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, RU_MEMBER_LABEL " is damaged: its CRC is wrong",
                       member->name);
    }
    if (member->kind == RU_MEMBER_FOLDER && member->size > 0) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, RU_MEMBER_LABEL " is named as a folder but has data",
                       member->name);
    }
    member->zip.data_crc = crc;
    member->zip.stored = rsautl_source_position(archive->in) - archive->data_offset;
    return RSAUTL_OK;
}

const ru_archive_format ru_archive_zip = {.open_member = open_member,
                                          .close_member = close_member,
                                          .ignored_place = "in front of the ZIP"};
