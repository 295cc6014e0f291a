/*
 * Rotating one file. The old file keeps its name until the new one is on the disk and has been read
 * back. The recovery file gets its name second, so a crash in between leaves a good backup with a
 * stale recovery file, which the next run recognises and renews.
 */
#include <fcntl.h>

#include "common/recovery.h"
#include "output/output.h"
#include "rotation.h"

/* The recovery file beside a name. */
typedef struct recovery_file {
    cli_recovery_name name;
    unsigned percent; /* 0 if there is none */
    bool is_current;  /* it belongs to the file as that is now */
} recovery_file;

/* One pass over a file. */
typedef struct pass {
    rsautl_source *in;
    cli_output output;
    cli_output recovery;
    rsautl_sink *sink; /* takes the data in place of `output`, unless it is NULL */
} pass;

static void end_pass(pass *self)
{
    rsautl_source_free(self->in);
    rsautl_sink_free(self->sink);
    cli_output_close(&self->recovery);
    cli_output_close(&self->output);
    *self = (pass){0};
}

static rsautl_status find_recovery(const char *path, recovery_file *found, rsautl_error *err)
{
    *found = (recovery_file){0};
    const char *name = cli_recovery_beside(path, &found->name);
    struct stat status;
    if (stat(name, &status) != 0) {
        const bool is_missing = errno == ENOENT || errno == ENAMETOOLONG || errno == ELOOP;
        return is_missing ? RSAUTL_OK : RU_FAIL_ERRNO(err, name, "cannot open");
    }
    if (!S_ISREG(status.st_mode)) {
        return RSAUTL_OK;
    }
    rsautl_recovery *pair = NULL;
    const rsautl_status opened = rsautl_recovery_open(path, name, &pair, err);
    /* One that is damaged past recognition is made anew as well. */
    if (opened == RSAUTL_ERR_DATA) {
        found->percent = RSAUTL_RECOVERY_PERCENT_DEFAULT;
        return ru_about(name, cli_refuse_private_key(AT_FDCWD, name, err), err);
    }
    RU_TRY(opened);
    found->percent = rsautl_recovery_percent(pair);
    found->is_current = rsautl_recovery_belongs(pair);
    rsautl_recovery_free(pair);
    return RSAUTL_OK;
}

/* A pattern on the command line may match the recovery files too. */
static bool is_recovery_file(const char *path)
{
    rsautl_recovery *pair = NULL;
    rsautl_error ignored;
    const bool is_one = cli_recovery_stem_length(path) > 0 &&
                        rsautl_recovery_open(path, path, &pair, &ignored) == RSAUTL_OK;
    rsautl_recovery_free(pair);
    return is_one;
}

static rsautl_status reopen(const rotated_file *file, pass *now, rsautl_error *err)
{
    rsautl_source_free(now->in);
    now->in = NULL;
    return rsautl_file_source(file->path, &now->in, err);
}

/* A file that is read back has half of its share of the bar for each pass. */
static void show_progress(void *context, uint64_t position)
{
    rotation *self = context;
    const bool reads_twice = self->rotator.proof != NULL && !self->session->dry_run;
    cli_progress_update(&self->session->progress, self->bytes_done + position / (1U + reads_twice));
}

static rsautl_status read_back(rotation *self, const rotated_file *file, pass *now,
                               rsautl_error *err)
{
    rsautl_source *in = NULL;
    RU_TRY(rsautl_output_read_back(now->output.file, &in, err));
    self->bytes_done += (uint64_t)file->status.st_size / 2;
    rsautl_source_observe(in, show_progress, self);
    const rsautl_status status = ru_verify_file(&self->proof, in, err);
    rsautl_source_free(in);
    if (status != RSAUTL_OK) {
        rsautl_error_set(err, status, "", "the new file fails when it is read back: %s",
                         err->message);
    }
    return status;
}

static rsautl_status open_outputs(const rotation *self, const rotated_file *file,
                                  const recovery_file *beside, pass *now, rsautl_error *err)
{
    RU_TRY(cli_output_open(file->path, RSAUTL_OUTPUT_REWRITE, &now->output, err));
    if (beside->percent > 0) {
        RU_TRY(cli_output_open(beside->name.path, RSAUTL_OUTPUT_REWRITE, &now->recovery, err));
    }
    if (self->session->dry_run) {
        return rsautl_callback_sink(NULL, NULL, &now->sink, err);
    }
    return beside->percent == 0 ? RSAUTL_OK
                                : rsautl_recovery_tee(beside->percent, now->output.sink,
                                                      now->recovery.sink, &now->sink, err);
}

/* The output is opened first, since its commit fails if the file has changed after that moment. */
static rsautl_status write_anew(rotation *self, const rotated_file *file,
                                const recovery_file *beside, pass *now, bool *again,
                                rsautl_error *err)
{
    end_pass(now);
    RU_TRY(open_outputs(self, file, beside, now, err));
    const rsautl_decrypt_options *signed_by = &self->session->decrypting.options;
    if (signed_by->signers != NULL) {
        RU_TRY(reopen(file, now, err));
        RU_TRY(ru_verify_file(signed_by, now->in, err));
    }
    RU_TRY(reopen(file, now, err));
    rsautl_source_observe(now->in, show_progress, self);
    return ru_rotate(&self->rotator, now->in, now->sink != NULL ? now->sink : now->output.sink,
                     again, err);
}

/* Signals wait until both files have their names. */
static rsautl_status commit(rotated_file *file, pass *now, rsautl_error *err)
{
    const size_t prefix = strlen(RU_OUTPUT_IS_IN_PLACE);
    cli_signals_hold();
    rsautl_status status = cli_output_commit(&now->output, err);
    if (status == RSAUTL_OK) {
        file->outcome = OUTCOME_ROTATED;
        status = now->recovery.file != NULL ? cli_output_commit(&now->recovery, err) : RSAUTL_OK;
    } else if (strncmp(err->message, RU_OUTPUT_IS_IN_PLACE, prefix) == 0) {
        file->outcome = OUTCOME_ROTATED;
        rsautl_error_set(err, status, "", "%s", err->message + prefix);
    }
    cli_signals_release();
    return status;
}

static rsautl_status replace(rotation *self, rotated_file *file, pass *now, rsautl_error *err)
{
    recovery_file beside;
    bool again = false;
    RU_TRY(find_recovery(file->path, &beside, err));
    RU_TRY(write_anew(self, file, &beside, now, &again, err));
    if (self->session->dry_run) {
        file->outcome = OUTCOME_ROTATED;
        return RSAUTL_OK;
    }
    RU_TRY(again ? write_anew(self, file, &beside, now, &again, err) : RSAUTL_OK);
    if (again) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "has changed while it was read");
    }
    if (now->sink != NULL) {
        RU_TRY(rsautl_sink_finish(now->sink, err));
        RU_TRY(rsautl_output_prepare(now->recovery.file, err));
    }
    RU_TRY(rsautl_output_prepare(now->output.file, err));
    RU_TRY(self->rotator.proof != NULL ? read_back(self, file, now, err) : RSAUTL_OK);
    return commit(file, now, err);
}

/*
 * Renews the recovery file beside `name` if it is stale. A file that was not read back just now is
 * verified first, so that the recovery file does not preserve damage.
 */
static rsautl_status renew(rotation *self, rotated_file *file, const char *name, pass *now,
                           rsautl_error *err)
{
    recovery_file beside;
    end_pass(now);
    RU_TRY(find_recovery(name, &beside, err));
    if (beside.percent == 0 || beside.is_current) {
        return RSAUTL_OK;
    }
    const bool is_rotated_now = file->outcome == OUTCOME_ROTATED;
    if (!is_rotated_now && self->rotator.proof != NULL) {
        RU_TRY(reopen(file, now, err));
        RU_TRY(ru_verify_file(&self->proof, now->in, err));
    }
    RU_TRY(cli_output_open(beside.name.path, RSAUTL_OUTPUT_REWRITE, &now->recovery, err));
    if (!self->session->dry_run) {
        RU_TRY(reopen(file, now, err));
        RU_TRY(rsautl_recovery_sink(beside.percent, self->session->pool, now->recovery.sink,
                                    &now->sink, err));
        RU_TRY(rsautl_copy(now->in, now->sink, err));
        RU_TRY(rsautl_sink_finish(now->sink, err));
        RU_TRY(cli_output_commit(&now->recovery, err));
    }
    file->outcome = is_rotated_now ? OUTCOME_ROTATED : OUTCOME_RECOVERY_RENEWED;
    return RSAUTL_OK;
}

static rsautl_status work(rotation *self, rotated_file *file, pass *now, rsautl_error *err)
{
    if (file->path == NULL) {
        errno = file->path_errno;
        return RU_FAIL_ERRNO(err, NULL, "cannot open");
    }
    if (!S_ISREG(file->status.st_mode)) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "is %s, and only files are rotated",
                       S_ISDIR(file->status.st_mode) ? "a folder" : "a device or a pipe");
    }
    if (is_recovery_file(file->path)) {
        file->outcome = OUTCOME_RECOVERY_FILE;
        return RSAUTL_OK;
    }
    if (file->is_repeated) {
        file->outcome = OUTCOME_REPEATED;
    } else {
        bool is_rotated = false;
        RU_TRY(reopen(file, now, err));
        RU_TRY(ru_is_rotated(&self->rotator, now->in, &is_rotated, err));
        file->outcome = is_rotated ? OUTCOME_CURRENT : OUTCOME_FAILED;
        RU_TRY(is_rotated ? renew(self, file, file->path, now, err)
                          : replace(self, file, now, err));
    }
    /* A symbolic link can have a recovery file of its own. */
    struct stat name;
    return lstat(file->name, &name) == 0 && S_ISLNK(name.st_mode)
               ? renew(self, file, file->name, now, err)
               : RSAUTL_OK;
}

rsautl_status rotate_file(rotation *self, rotated_file *file, rsautl_error *err)
{
    pass now = {0};
    const rsautl_status status = work(self, file, &now, err);
    end_pass(&now);
    if (status != RSAUTL_OK && file->outcome != OUTCOME_ROTATED) {
        file->outcome = OUTCOME_FAILED;
    }
    return status;
}
