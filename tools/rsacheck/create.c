/* Making a recovery file for a file that exists. */
#include "common/guard.h"
#include "common/message.h"
#include "common/progress.h"
#include "rsacheck.h"
#include "rsautl/inspect.h"

typedef struct creation {
    rsautl_source *data;
    cli_output output;
    rsautl_sink *sink;
    rsautl_source *tapped;
} creation;

static rsautl_status read_and_protect(void *context, void *buffer, size_t capacity, size_t *length,
                                      rsautl_error *err)
{
    const creation *self = context;
    RSAUTL_TRY(rsautl_source_read(self->data, buffer, capacity, length, err));
    return rsautl_sink_write(self->sink, buffer, *length, err);
}

/*
 * A recovery file would make a cut backup pass every later check, so the framing is checked in the
 * same pass. A file in no format of ours is protected without comment.
 */
static rsautl_status check_on_the_way(creation *self, examination *file, rsautl_error *err)
{
    rsautl_summary summary = {0};
    RSAUTL_TRY(rsautl_callback_source(read_and_protect, self, &self->tapped, err));
    const rsautl_status status =
        rsautl_inspect(self->tapped, RSAUTL_INSPECT_ALL, NULL, &summary, err);
    file->format = summary.format;
    if (status == RSAUTL_ERR_DATA && summary.format != RSAUTL_FORMAT_AUTO) {
        cli_warn(file->name, "is protected as it is, but %s", err->message);
    }
    return status == RSAUTL_ERR_DATA ? RSAUTL_OK : status;
}

static rsautl_status protect(creation *self, examination *file, const recovery_job *job,
                             rsautl_error *err)
{
    RSAUTL_TRY(
        cli_output_open(file->recovery_path, job->flags | CLI_OUTPUT_BINARY, &self->output, err));
    RSAUTL_TRY(cli_output_copy_access(&self->output, file->path, err));
    RSAUTL_TRY(rsautl_recovery_sink(job->percent, job->pool, self->output.sink, &self->sink, err));
    if (job->checks_framing) {
        RSAUTL_TRY(check_on_the_way(self, file, err));
    }
    RSAUTL_TRY(rsautl_copy(self->data, self->sink, err));
    RSAUTL_TRY(rsautl_sink_finish(self->sink, err));
    return cli_output_commit(&self->output, err);
}

rsautl_status write_recovery_file(examination *file, rsautl_source *data, const recovery_job *job,
                                  rsautl_error *err)
{
    creation self = {.data = data};
    const rsautl_status status = protect(&self, file, job, err);
    rsautl_source_free(self.tapped);
    rsautl_sink_free(self.sink);
    cli_output_close(&self.output);
    return status;
}

rsautl_status create_recovery_file(const request *asked, rsautl_pool *pool, examination *file,
                                   rsautl_error *err)
{
    const recovery_job job = {.percent = asked->percent,
                              .pool = pool,
                              .flags = asked->force ? 0 : RSAUTL_OUTPUT_NEW,
                              .checks_framing = true};
    rsautl_source *data = NULL;
    cli_progress progress;
    if (file->path != NULL && cli_same_file(file->path, file->recovery_path)) {
        return RSAUTL_FAIL(err, RSAUTL_ERR_USAGE,
                           "the file and its recovery file are the same file");
    }
    RSAUTL_TRY(open_examined(file, &data, err));
    cli_progress_watch(&progress, data);
    const rsautl_status status = write_recovery_file(file, data, &job, err);
    if (status == RSAUTL_ERR_USAGE && !asked->force && cli_recovery_exists(file->recovery_path)) {
        rsautl_error_hint(err, "check the file against it first: if the file has rotted, --force "
                               "destroys the only remedy");
    }
    file->found.length = rsautl_source_position(data);
    file->outcome = status == RSAUTL_OK ? OUTCOME_CREATED : OUTCOME_FAILED;
    rsautl_source_free(data);
    return status;
}
