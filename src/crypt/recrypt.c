#include "crypt/recrypt.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/ui.h"
#include "chunk/async_sink.h"

/* Passes data on and counts it against the job's limit. */
typedef struct metered_source {
    rsautl_source base;
    rsautl_source *in;
    ru_recrypt *job;
} metered_source;

static rsautl_status check_room(const ru_recrypt *job, uint64_t more, rsautl_error *err)
{
    if (job->max_size != 0 && more > job->max_size - job->size) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "if that is expected, raise --max-size",
                            "the content is larger than the limit of %" PRIu64 " bytes",
                            job->max_size);
    }
    return RSAUTL_OK;
}

static rsautl_status check_minimum(const ru_recrypt *job, rsautl_error *err)
{
    if (job->size < job->min_size) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "if that is expected, lower --min-size",
                            "the content has only %" PRIu64 " bytes, and at least %" PRIu64
                            " are required",
                            job->size, job->min_size);
    }
    return RSAUTL_OK;
}

static rsautl_status metered_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    metered_source *self = (metered_source *)source;
    RU_TRY(ru_source_next(self->in, SIZE_MAX, out, err));
    RU_TRY(check_room(self->job, out->length, err));
    self->job->size += out->length;
    return RSAUTL_OK;
}

static bool metered_wait(rsautl_source *source, uint64_t deadline)
{
    return ru_source_wait(((metered_source *)source)->in, deadline);
}

/*
 * This thread unpacks, and the job's own thread makes the new message's hash and packets. The pool
 * runs the ciphers and the old message's hash, and writes a mebibyte at a time.
 *
 *     async sink on `thread` -> encryptor -> async sink on `pool` -> out
 */
static rsautl_status open_encrypting(const ru_recrypt *job, uint64_t length, rsautl_sink *out,
                                     rsautl_sink **plain, rsautl_error *err)
{
    rsautl_sink *inner;
    rsautl_sink *encrypting;
    RU_TRY(ru_async_sink(RU_MIB, job->pool, out, &inner, err));
    rsautl_status status = rsautl_encryptor_open(job->encryptor, inner, length, &encrypting, err);
    if (status == RSAUTL_OK) {
        ru_sink_adopt(encrypting, inner);
        inner = encrypting;
        status = ru_async_sink(RU_MIB, job->thread, encrypting, plain, err);
    }
    if (status == RSAUTL_OK) {
        ru_sink_adopt(*plain, inner);
    } else {
        rsautl_sink_free(inner);
    }
    return status;
}

/*
 * Encrypts `data` to `out`, which must be empty so far. If `out` is NULL, it only reads the data.
 */
static rsautl_status pass_on(ru_recrypt *job, rsautl_source *data, uint64_t length, bool is_whole,
                             rsautl_sink *out, rsautl_error *err)
{
    static const ru_source_ops ops = {.next = metered_next, .wait = metered_wait};
    metered_source *metered = ru_source_new(&ops, sizeof *metered);
    if (metered == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    metered->in = data;
    metered->job = job;
    rsautl_sink *plain = NULL;
    rsautl_status status = out == NULL ? rsautl_callback_sink(NULL, NULL, &plain, err)
                                       : open_encrypting(job, length, out, &plain, err);
    if (status == RSAUTL_OK) {
        status = rsautl_copy(&metered->base, plain, err);
    }
    if (status == RSAUTL_OK && is_whole) {
        status = check_minimum(job, err);
    }
    if (status == RSAUTL_OK) {
        status = rsautl_sink_finish(plain, err);
    }
    rsautl_sink_free(plain);
    job->encrypted_size += out != NULL ? rsautl_sink_position(out) : 0;
    rsautl_source_free(&metered->base);
    return status;
}

rsautl_status ru_recrypt_whole(ru_recrypt *job, rsautl_source *plain, rsautl_sink *out,
                               rsautl_error *err)
{
    return pass_on(job, plain, RSAUTL_LENGTH_UNKNOWN, true, out, err);
}

typedef struct file_path {
    char text[PATH_MAX];
} file_path;

static void path_of(const ru_recrypt *job, const ru_member *member, file_path *path)
{
    snprintf(path->text, sizeof path->text, "%s%s", member->name, job->suffix);
}

static rsautl_status stage_member(ru_recrypt *job, const ru_members *members, rsautl_source *data,
                                  ru_staging *staging, rsautl_error *err)
{
    const size_t number = members->count - 1;
    const ru_member *member = &members->items[number];
    if (member->size != RSAUTL_LENGTH_UNKNOWN) {
        RU_TRY(check_room(job, member->size, err));
    }
    if (staging == NULL) {
        return pass_on(job, data, member->size, false, NULL, err);
    }
    file_path path;
    path_of(job, member, &path);
    rsautl_sink *out;
    RU_TRY(ru_staging_open_file(staging, number, path.text, &out, err));
    RU_TRY(pass_on(job, data, member->size, false, out, err));
    return ru_staging_close_file(staging, member->modified, err);
}

static bool is_skipped(const ru_member *member)
{
    return member->kind == RU_MEMBER_LINK || member->kind == RU_MEMBER_SPECIAL;
}

static bool is_confined(const ru_member *member)
{
    return member->confined && !is_skipped(member) && member->name[0] != '\0';
}

/* Warns of each member to which `applies` does, or once with their count if they are many. */
static void warn_of(const rsautl_ui *ui, const ru_members *members,
                    bool (*applies)(const ru_member *member), const char *of_one,
                    const char *of_many)
{
    const char *names[3];
    size_t count = 0;
    for (size_t i = 0; i < members->count; i++) {
        if (applies(&members->items[i]) && count++ < RU_COUNT(names)) {
            names[count - 1] = members->items[i].name;
        }
    }
    if (count > RU_COUNT(names)) {
        ru_warn(ui, NULL, "%zu members %s; the first is '%.200s'", count, of_many, names[0]);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        ru_warn(ui, names[i], "%s", of_one);
    }
}

static rsautl_status settle_member(ru_recrypt *job, const ru_member *member, size_t number,
                                   ru_staging *staging, rsautl_error *err)
{
    if (is_skipped(member) || member->name[0] == '\0') {
        return RSAUTL_OK;
    }
    job->file_count += member->kind == RU_MEMBER_FILE;
    if (staging == NULL) {
        return RSAUTL_OK;
    }
    if (member->kind == RU_MEMBER_FOLDER) {
        return ru_staging_name(staging, RU_STAGING_FOLDER, member->name, err);
    }
    file_path path;
    path_of(job, member, &path);
    return ru_staging_name(staging, number, path.text, err);
}

rsautl_status ru_recrypt_members(ru_recrypt *job, ru_archive *archive, ru_staging *staging,
                                 rsautl_error *err)
{
    const ru_members *members = ru_archive_members(archive);
    rsautl_source *data;
    RU_TRY(ru_archive_next(archive, &data, err));
    while (data != NULL) {
        RU_TRY(stage_member(job, members, data, staging, err));
        RU_TRY(ru_archive_next(archive, &data, err));
    }
    RU_TRY(check_minimum(job, err));
    /* Only now are the names and kinds final, and verified enough to be shown. */
    warn_of(job->ui, members, is_skipped, "skipped, since it is a link, device, FIFO or socket",
            "were skipped, since they are links, devices, FIFOs or sockets (see --list)");
    warn_of(job->ui, members, is_confined, "a leading / or a ../ was dropped from the name",
            "had a leading / or a ../ dropped from their names");
    for (size_t i = 0; i < members->count; i++) {
        RU_TRY(settle_member(job, &members->items[i], i, staging, err));
    }
    if (job->file_count == 0) {
        ru_warn(job->ui, NULL, "the archive holds no files");
    }
    return RSAUTL_OK;
}
