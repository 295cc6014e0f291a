#include "archive/archive.h"

#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>

#include "archive/detect.h"
#include "base/ui.h"

rsautl_status ru_archive_check_charset(const char *charset, rsautl_error *err)
{
    iconv_t converter = iconv_open("UTF-8", charset);
    if ((intptr_t)converter == -1) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "'iconv -l' lists them, such as cp932 and cp866",
                            "no character set is named '%s'", charset);
    }
    iconv_close(converter);
    return RSAUTL_OK;
}

rsautl_status ru_archive_open(rsautl_source *in, ru_archive_options options, ru_archive **archive,
                              rsautl_error *err)
{
    ru_archive *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->names = options.names;
    self->ui = options.ui;
    self->in = self->layers[0] = in;
    const rsautl_status status = ru_archive_detect(self, err);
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
    RU_TRY(ru_source_drain(archive->data, err));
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

static rsautl_status finish(const ru_archive *archive, rsautl_error *err)
{
    for (size_t i = archive->depth + 1; i-- > 0;) {
        RU_TRY(read_to_end(archive->layers[i], err));
    }
    if (archive->ignored > 0) {
        ru_warn(archive->ui, NULL, "ignored %" PRIu64 " bytes %s", archive->ignored,
                archive->format->ignored_place);
    }
    return RSAUTL_OK;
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
        RU_TRY(finish(archive, err));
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
    for (size_t i = archive->depth; i > 0; i--) {
        rsautl_source_free(archive->layers[i]);
    }
    ru_members_free(&archive->members);
    free(archive);
}
