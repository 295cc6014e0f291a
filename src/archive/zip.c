/* ZIP members, each of which must start just where the one before it ended. */
#include <stdio.h>

#include "archive/entry.h"
#include "archive/reader.h"
#include "archive/zip_record.h"
#include "base/libgcrypt.h"

enum {
    STORED = 0,
    DEFLATED = 8,
    BZIP2 = 12
};

/* Passes a member's data on and sums it. */
typedef struct summed_source {
    rsautl_source base;
    rsautl_source *entry;
    gcry_md_hd_t crc;
} summed_source;

static rsautl_status summed_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    summed_source *self = (summed_source *)source;
    /* In pieces that are still in the cache when the caller reads them. */
    RU_TRY(ru_source_next(self->entry, 256 * RU_KIB, out, err));
    gcry_md_write(self->crc, out->data, out->length);
    return RSAUTL_OK;
}

static rsautl_status sum_data(ru_archive *archive, rsautl_error *err)
{
    static const ru_source_ops ops = {.next = summed_next};
    if (archive->crc == NULL) {
        RU_TRY(ru_gcrypt_start(err));
        RU_TRY(ru_gcrypt_check(gcry_md_open(&archive->crc, GCRY_MD_CRC32, 0), "cannot start a CRC",
                               err));
    }
    summed_source *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    gcry_md_reset(archive->crc);
    self->crc = archive->crc;
    self->entry = archive->data;
    ru_source_adopt(&self->base, self->entry);
    archive->data = &self->base;
    return RSAUTL_OK;
}

static const char *method_name(uint16_t method)
{
    static const char *const names[] = {[9] = "Deflate64", [BZIP2] = "bzip2 of unstated size",
                                        [14] = "LZMA",     [93] = "zstd",
                                        [95] = "xz",       [98] = "PPMd"};
    return method < RU_COUNT(names) && names[method] != NULL ? names[method] : "something rare";
}

static rsautl_status check_readable(const ru_zip_header *header, const char *label,
                                    rsautl_error *err)
{
    if ((header->flags & RU_ZIP_ENCRYPTED) != 0) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "ask the sender for a ZIP without a password",
                            "the ZIP is password-protected (%s)", label);
    }
    /* libarchive finds the end of bzip2 data only by its size. */
    if (header->method == STORED || header->method == DEFLATED ||
        (header->method == BZIP2 && (header->flags & RU_ZIP_HAS_DESCRIPTOR) == 0)) {
        return RSAUTL_OK;
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_DATA,
                        "ask the sender for a ZIP with plain Deflate, or for a tar",
                        "%s is compressed with %s (ZIP method %d), which is not supported", label,
                        method_name(header->method), header->method);
}

/* The CRC is computed here, by libgcrypt, several times as fast as libarchive would. */
static int prepare_without_crc(struct archive *reader)
{
    const int result = archive_read_support_format_zip_streamable(reader);
    return result == ARCHIVE_OK ? archive_read_set_format_option(reader, "zip", "ignorecrc32", "1")
                                : result;
}

static rsautl_status open_data(ru_archive *archive, const ru_zip_header *header, ru_member *member,
                               rsautl_error *err)
{
    char label[224];
    snprintf(label, sizeof label, RU_MEMBER_LABEL, member->name);
    RU_TRY(check_readable(header, label, err));
    /* Stored data of unknown size ends at the descriptor with its CRC, so libarchive needs that. */
    const bool open_ended = header->method == STORED && member->zip.has_descriptor;
    const ru_entry_options options = {
        .prepare = open_ended ? archive_read_support_format_zip_streamable : prepare_without_crc,
        .has_descriptor = member->zip.has_descriptor,
    };
    struct archive_entry *entry;
    RU_TRY(ru_entry_open(archive->in, &options, label, &archive->data, &entry, err));
    member->modified.tv_sec = entry == NULL ? 0 : archive_entry_mtime(entry);
    return sum_data(archive, err);
}

static rsautl_status open_member(ru_archive *archive, rsautl_error *err)
{
    uint32_t signature;
    RU_TRY(ru_zip_peek_signature(archive->in, &signature, err));
    if (signature != RU_ZIP_LOCAL) {
        return ru_zip_check_directory(archive->in, &archive->members, err);
    }
    ru_zip_header header;
    ru_member *member;
    RU_TRY(ru_zip_peek_header(archive->in, RU_ZIP_LOCAL, &header, err));
    RU_TRY(ru_members_add(&archive->members, &member, err));
    RU_TRY(ru_zip_describe(&header, &archive->members, member, err));
    member->zip.offset = rsautl_source_position(archive->in);
    member->zip.name_crc = header.name_crc;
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

static rsautl_status close_member(ru_archive *archive, ru_member *member, rsautl_error *err)
{
    const uint32_t crc = (uint32_t)ru_load_be(gcry_md_read(archive->crc, GCRY_MD_CRC32), 4);
    if (member->zip.has_descriptor) {
        RU_TRY(finish_descriptor(archive->in, err));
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

const ru_archive_format ru_archive_zip = {.open_member = open_member, .close_member = close_member};
