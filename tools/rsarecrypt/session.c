#include "session.h"

#include "common/compute.h"
#include "common/files.h"
#include "common/formats.h"
#include "common/message.h"

static rsautl_status start_encrypting(session *self, rsautl_error *err)
{
    rsautl_encrypt_options *options = &self->encrypting.options;
    options->pool = self->pool;
    options->backend = self->backend;
    options->prefer_fast = true;
    RU_TRY(cli_encrypting_start(&self->encrypting, "-r", "--new-pass", err));
    self->job.encryptor = self->encrypting.encryptor;
    const rsautl_format_info *format =
        rsautl_format_describe(rsautl_encryptor_summary(self->job.encryptor)->format);
    self->job.suffix = options->armor ? format->armor_suffix : format->suffix;
    return RSAUTL_OK;
}

rsautl_status session_start(session *self, rsautl_error *err)
{
    RU_TRY(cli_pool_new(self->threads, &self->pool, err));
    self->job.pool = self->pool;
    self->job.ui = &cli_warnings;
    self->decrypting.options.pool = self->pool;
    self->decrypting.options.backend = self->backend;
    if (!self->list) {
        RU_TRY(start_encrypting(self, err));
    }
    RU_TRY(cli_decrypting_start(&self->decrypting, err));
    return cli_input_open(self->input_path, &self->input, err);
}

rsautl_status session_decrypt(session *self, rsautl_error *err)
{
    RU_TRY(rsautl_decrypt_open(&self->decrypting.options, self->input, &self->plain, err));
    cli_progress_watch(&self->progress, self->input);
    return RSAUTL_OK;
}

void session_summarize(const session *self)
{
    const double seconds = cli_progress_seconds(&self->progress);
    cli_note("read:");
    cli_note_summary(&self->decrypting.summary, self->pool, rsautl_source_position(self->plain),
                     seconds);
    if (self->folder != NULL || self->list) {
        cli_note("files: %zu", self->job.file_count);
    }
    if (!self->list) {
        cli_note("written:");
        cli_note_summary(rsautl_encryptor_summary(self->job.encryptor), self->pool, self->job.size,
                         seconds);
    }
}

void session_clear(session *self)
{
    rsautl_source_free(self->plain);
    rsautl_source_free(self->input);
    cli_decrypting_clear(&self->decrypting);
    cli_encrypting_clear(&self->encrypting);
    rsautl_pool_free(self->pool);
}
