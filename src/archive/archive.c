#include "archive/archive.h"

#include <stdlib.h>

#include "archive/reader.h"

rsautl_status ru_archive_skip_zeros(rsautl_source *in, bool *ended, rsautl_error *err)
{
    ru_span input;
    size_t zeros;
    do {
        RU_TRY(ru_source_peek(in, 1, &input, err));
        zeros = 0;
        while (zeros < input.length && input.data[zeros] == 0) {
            zeros++;
        }
        ru_source_consume(in, zeros);
    } while (zeros > 0 && zeros == input.length);
    *ended = input.length == 0;
    return RSAUTL_OK;
}

rsautl_status ru_archive_refuse(const char *content, rsautl_error *err)
{
    return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "to encrypt it again as a whole, use -o FILE",
                        "the content is %snot a ZIP or tar archive", content);
}

static rsautl_status choose_format(ru_archive *archive, rsautl_error *err)
{
    ru_span head;
    RU_TRY(ru_source_peek(archive->in, 8, &head, err));
    if (head.length == 0) {
        return ru_archive_refuse("empty, ", err);
    }
    if (ru_span_starts_with(head, RU_SPAN_LITERAL("7z\xbc\xaf\x27\x1c"))) {
        return ru_archive_refuse("a 7-Zip archive, ", err);
    }
    if (ru_span_starts_with(head, RU_SPAN_LITERAL("Rar!\x1a\x07"))) {
        return ru_archive_refuse("a RAR archive, ", err);
    }
    /* A ZIP that was to be split but fitted in one part starts with a marker. */
    const bool marked = ru_span_starts_with(head, RU_SPAN_LITERAL("PK00PK\3\4")) ||
                        ru_span_starts_with(head, RU_SPAN_LITERAL("PK\7\10PK\3\4"));
    const bool zip = marked || ru_span_starts_with(head, RU_SPAN_LITERAL("PK\3\4")) ||
                     ru_span_starts_with(head, RU_SPAN_LITERAL("PK\5\6")) ||
                     ru_span_starts_with(head, RU_SPAN_LITERAL("PK\6\6"));
    ru_source_consume(archive->in, marked ? 4 : 0);
    /* The oldest tars have no mark to know them by. */
    archive->format = zip ? &ru_archive_zip : &ru_archive_tar;
    return RSAUTL_OK;
}

static rsautl_status set_up(ru_archive *archive, rsautl_error *err)
{
    RU_TRY(ru_archive_decompress(archive->outer, &archive->decompressed, err));
    archive->in = archive->decompressed != NULL ? archive->decompressed : archive->outer;
    return choose_format(archive, err);
}

rsautl_status ru_archive_open(rsautl_source *in, ru_archive **archive, rsautl_error *err)
{
    ru_archive *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->outer = in;
    const rsautl_status status = set_up(self, err);
    if (status != RSAUTL_OK) {
        ru_archive_free(self);
        return status;
    }
    *archive = self;
    return RSAUTL_OK;
}

static ru_member *last_member(const ru_archive *archive)
{
    return &archive->members.items[archive->members.count - 1];
}

/* Data is never skipped, because only reading it checks it and finds its true end. */
static rsautl_status close_member(ru_archive *archive, rsautl_error *err)
{
    ru_span rest;
    do {
        RU_TRY(ru_source_next(archive->data, SIZE_MAX, &rest, err));
    } while (rest.length > 0);
    ru_member *member = last_member(archive);
    const uint64_t size = rsautl_source_position(archive->data);
    if (member->kind == RU_MEMBER_FILE && member->size != RSAUTL_LENGTH_UNKNOWN &&
        member->size != size) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       RU_MEMBER_LABEL " is damaged: it is not of the size that its header gives",
                       member->name);
    }
    member->size = size;
    rsautl_source_free(archive->data);
    archive->data = NULL;
    return archive->format->close_member == NULL
               ? RSAUTL_OK
               : archive->format->close_member(archive, member, err);
}

/* Tape blocking pads with zeros. Anything else could be a second archive. */
static rsautl_status read_to_end(rsautl_source *in, rsautl_error *err)
{
    bool ended;
    RU_TRY(ru_archive_skip_zeros(in, &ended, err));
    return ended ? RSAUTL_OK
                 : RU_FAIL_HINT(err, RSAUTL_ERR_DATA,
                                "it may have been updated by appending, or joined to another file: "
                                "ask the sender to pack it afresh",
                                "there is other data after the archive's end");
}

rsautl_status ru_archive_next(ru_archive *archive, rsautl_source **data, rsautl_error *err)
{
    do {
        if (archive->data != NULL) {
            RU_TRY(close_member(archive, err));
        }
        RU_TRY(archive->format->open_member(archive, err));
    } while (archive->data != NULL && last_member(archive)->kind != RU_MEMBER_FILE);
    if (archive->data == NULL) {
        RU_TRY(read_to_end(archive->in, err));
        RU_TRY(read_to_end(archive->outer, err));
    }
    *data = archive->data;
    return RSAUTL_OK;
}

const ru_members *ru_archive_members(const ru_archive *archive)
{
    return &archive->members;
}

void ru_archive_free(ru_archive *archive)
{
    if (archive == NULL) {
        return;
    }
    rsautl_source_free(archive->data);
    rsautl_source_free(archive->decompressed);
    ru_members_free(&archive->members);
    gcry_md_close(archive->crc);
    free(archive);
}
