/* libarchive reads the members of a tar, and what lies between and after them is checked here. */
#include "archive/tar.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "archive/entry.h"
#include "stream/trailing.h"

enum {
    RECORD = 10240, /* what tars write at a time, unless they are told otherwise */
    SIZE_OFFSET = 124,
    CHECKSUM_OFFSET = 148,
    TYPE_OFFSET = 156,
    MAGIC_OFFSET = 257
};

/* libarchive would give the second half of a file as if it were all of it. */
static rsautl_status refuse_volume(rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_DATA, "this is one volume of a multi-volume tar archive");
}

static uint64_t octal_field(const uint8_t *field, size_t width)
{
    char text[16] = {0};
    memcpy(text, field, width);
    return strtoull(text, NULL, 8);
}

/* Without this test, random bytes would read as the number 0, and now and then add up to it. */
static bool is_octal(const uint8_t *field, size_t width)
{
    size_t digits = 0;
    for (size_t i = 0; i < width; i++) {
        if (field[i] >= '0' && field[i] <= '7') {
            digits++;
        } else if (field[i] != ' ' && field[i] != '\0') {
            return false;
        }
    }
    return digits > 0;
}

/* The checksum counts its own field as spaces. Some old tars added the bytes as signed numbers. */
bool ru_tar_is_header(ru_span block)
{
    if (block.length < RU_TAR_BLOCK || !is_octal(block.data + CHECKSUM_OFFSET, 8)) {
        return false;
    }
    uint64_t sum = 0;
    uint64_t high_bytes = 0;
    for (size_t i = 0; i < RU_TAR_BLOCK; i++) {
        const uint8_t byte = i >= CHECKSUM_OFFSET && i < TYPE_OFFSET ? ' ' : block.data[i];
        sum += byte;
        high_bytes += byte >> 7;
    }
    const uint64_t stated = octal_field(block.data + CHECKSUM_OFFSET, 8);
    return stated == sum || stated == sum - 256 * high_bytes;
}

bool ru_tar_may_be_header(ru_span data)
{
    return (data.length > MAGIC_OFFSET + 5 && memcmp(data.data + MAGIC_OFFSET, "ustar", 5) == 0) ||
           ru_tar_is_header(data);
}

/*
 * Passes over volume labels and global pax headers, which belong to no member. libarchive would go
 * on to the block after them, and take a blank one or a cut for the end.
 */
static rsautl_status skip_labels(rsautl_source *in, rsautl_error *err)
{
    for (;;) {
        ru_span ahead;
        RU_TRY(ru_source_peek(in, RU_TAR_BLOCK, &ahead, err));
        const uint8_t type = ahead.length >= RU_TAR_BLOCK ? ahead.data[TYPE_OFFSET] : 0;
        if ((type != 'V' && type != 'g') || !ru_tar_is_header(ahead)) {
            return RSAUTL_OK;
        }
        const uint64_t size = type == 'g' ? octal_field(ahead.data + SIZE_OFFSET, 12) : 0;
        if (size > RU_MIB) {
            return RSAUTL_OK; /* libarchive refuses it */
        }
        const size_t length = RU_TAR_BLOCK + RU_TAR_BLOCK * ru_div_up((size_t)size, RU_TAR_BLOCK);
        RU_TRY(ru_source_peek(in, length, &ahead, err));
        const size_t present = ru_min(length, ahead.length);
        if (memmem(ahead.data, present, " GNU.volume.offset=", 19) != NULL) {
            return refuse_volume(err);
        }
        ru_source_consume(in, present);
    }
}

/*
 * Called at the first byte other than zero after the end marker at `marker`. AIX's tar fills its
 * last record with whatever was in its memory. That is ignored if the input ends with that record
 * and no block of it looks like a header.
 */
static rsautl_status skip_leftovers(ru_archive *archive, uint64_t marker, bool *ended,
                                    rsautl_error *err)
{
    const uint64_t position = rsautl_source_position(archive->in);
    const uint64_t record_end = (marker + 2 * RU_TAR_BLOCK + RECORD - 1) / RECORD * RECORD;
    ru_span rest;
    RU_TRY(ru_source_peek(archive->in, RECORD, &rest, err));
    if (ru_tar_may_be_header(rest)) {
        return RSAUTL_OK;
    }
    *ended = position + rest.length == record_end;
    for (size_t at = rest.length % RU_TAR_BLOCK; *ended && at < rest.length; at += RU_TAR_BLOCK) {
        *ended = !ru_tar_may_be_header(ru_span_after(rest, at));
    }
    if (!*ended) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the tar header at byte %" PRIu64
                       " is damaged, or there is other data after the archive's end",
                       position);
    }
    archive->ignored = rest.length;
    ru_source_consume(archive->in, rest.length);
    return RSAUTL_OK;
}

/*
 * Two blocks of zeros end a tar, and so does one at the end of the input. One block with more
 * behind it is a header that was wiped. Another tar may follow two blocks, as after
 * `cat a.tar b.tar`: tar would ignore its members, so they are read too.
 */
static rsautl_status find_header(ru_archive *archive, bool *ended, rsautl_error *err)
{
    rsautl_source *in = archive->in;
    for (*ended = false; !*ended;) {
        RU_TRY(skip_labels(in, err));
        ru_span ahead;
        RU_TRY(ru_source_peek(in, RU_TAR_BLOCK, &ahead, err));
        if (!ru_all_zeros((ru_span){ahead.data, ru_min(ahead.length, RU_TAR_BLOCK)})) {
            return RSAUTL_OK;
        }
        if (ahead.length < RU_TAR_BLOCK) {
            return RU_FAIL(err, RSAUTL_ERR_DATA,
                           "the tar archive is cut off: it has no end marker");
        }
        const uint64_t start = rsautl_source_position(in);
        RU_TRY(ru_archive_skip_zeros(in, ended, err));
        if (!*ended && (rsautl_source_position(in) - start) / RU_TAR_BLOCK < 2) {
            return RU_FAIL(err, RSAUTL_ERR_DATA,
                           "the tar archive is damaged: the header at byte %" PRIu64 " is blank",
                           start);
        }
        RU_TRY(*ended ? RSAUTL_OK : skip_leftovers(archive, start, ended, err));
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
    RU_TRY(ru_source_peek(archive->in, RU_TAR_BLOCK, &block, err));
    const bool continues = block.length >= RU_TAR_BLOCK && block.data[TYPE_OFFSET] == 'M';
    char label[64];
    snprintf(label, sizeof label, "the tar header at byte %" PRIu64,
             rsautl_source_position(archive->in));
    RU_TRY(ru_entry_open(archive->in, &options, label, &archive->data, header, err));
    if (*header == NULL) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "%s is damaged", label);
    }
    return continues ? refuse_volume(err) : RSAUTL_OK;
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
    bool ended;
    RU_TRY(find_header(archive, &ended, err));
    if (ended) {
        return RSAUTL_OK;
    }
    struct archive_entry *header = NULL;
    RU_TRY(read_header(archive, &header, err));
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

const ru_archive_format ru_archive_tar = {.open_member = open_member,
                                          .ignored_place = "after the tar archive's end marker"};
