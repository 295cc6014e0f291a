/* tar: libarchive reads the members, and the end marker is checked here. */
#include <inttypes.h>
#include <stdio.h>

#include "archive/entry.h"
#include "archive/reader.h"

enum {
    BLOCK = 512,
    TYPE_OFFSET = 156,
    MAGIC_OFFSET = 257
};

/*
 * Two blocks of zeros end a tar. Another may follow, as after `cat a.tar b.tar`: tar would ignore
 * its members, so they are read too.
 */
static rsautl_status find_header(ru_archive *archive, bool *ended, rsautl_error *err)
{
    static const uint8_t zeros[2 * BLOCK];
    const ru_span marker = {zeros, sizeof zeros};
    ru_span ahead;
    RU_TRY(ru_source_peek(archive->in, marker.length, &ahead, err));
    *ended = false;
    if (ru_span_starts_with(ahead, marker)) {
        return ru_archive_skip_zeros(archive->in, ended, err);
    }
    if (ahead.length == 0 || ru_span_starts_with(marker, ahead)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the tar archive is cut off: it has no end marker");
    }
    if (ru_span_starts_with(ahead, (ru_span){zeros, BLOCK})) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the tar archive is damaged: the header at byte %" PRIu64 " is blank",
                       rsautl_source_position(archive->in));
    }
    return RSAUTL_OK;
}

static int prepare(struct archive *reader)
{
    return archive_read_set_format(reader, ARCHIVE_FORMAT_TAR);
}

static rsautl_status read_header(ru_archive *archive, struct archive_entry **header,
                                 rsautl_error *err)
{
    static const ru_entry_options options = {.prepare = prepare};
    ru_span block;
    RU_TRY(ru_source_peek(archive->in, BLOCK, &block, err));
    const bool ustar = block.length >= BLOCK && memcmp(block.data + MAGIC_OFFSET, "ustar", 5) == 0;
    const bool continues = block.length >= BLOCK && block.data[TYPE_OFFSET] == 'M';
    char label[64];
    snprintf(label, sizeof label, "the tar header at byte %" PRIu64,
             rsautl_source_position(archive->in));
    const rsautl_status status =
        ru_entry_open(archive->in, &options, label, &archive->data, header, err);
    if (status == RSAUTL_ERR_DATA && !ustar && archive->members.count == 0) {
        /* Damaged bzip2 gives a block of nonsense before it says that it is damaged. */
        RU_TRY(ru_source_peek(archive->in, RU_MIB, &block, err));
        return ru_archive_refuse("", err);
    }
    /* libarchive would give the second half of a file as if it were all. */
    if (status == RSAUTL_OK && continues) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "this is one volume of a multi-volume tar archive");
    }
    return status;
}

static ru_member_kind kind_of(struct archive_entry *header)
{
    /* In pax, a hard link may bring the data along. */
    if (archive_entry_hardlink(header) != NULL && archive_entry_size(header) == 0) {
        return RU_MEMBER_LINK;
    }
    switch (archive_entry_filetype(header)) {
    case AE_IFREG:
        return RU_MEMBER_FILE;
    case AE_IFDIR:
        return RU_MEMBER_FOLDER;
    case AE_IFLNK:
        return RU_MEMBER_LINK;
    default:
        return RU_MEMBER_SPECIAL;
    }
}

static rsautl_status open_member(ru_archive *archive, rsautl_error *err)
{
    struct archive_entry *header = NULL;
    /* A volume label or a global pax header can stand before the end with no member of its own. */
    while (header == NULL) {
        rsautl_source_free(archive->data);
        archive->data = NULL;
        bool ended;
        RU_TRY(find_header(archive, &ended, err));
        if (ended) {
            return RSAUTL_OK;
        }
        RU_TRY(read_header(archive, &header, err));
    }
    ru_member *member;
    RU_TRY(ru_members_add(&archive->members, &member, err));
    member->kind = kind_of(header);
    member->size = (uint64_t)archive_entry_size(header);
    member->modified.tv_sec = archive_entry_mtime(header);
    member->modified.tv_nsec = archive_entry_mtime_nsec(header);
    const char *path = archive_entry_pathname(header);
    RU_TRY(ru_members_name(&archive->members, member, path == NULL ? "" : path, err));
    ru_entry_name(archive->data, member->name);
    return RSAUTL_OK;
}

const ru_archive_format ru_archive_tar = {.open_member = open_member};
