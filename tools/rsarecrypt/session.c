#include "session.h"

#include "common/compute.h"
#include "common/files.h"
#include "common/message.h"

static rsautl_status start_encrypting(session *self, rsautl_error *err)
{
    rsautl_encrypt_options *options = &self->encrypting.options;
    options->prefer_fast = true;
    RU_TRY(cli_encrypting_start(&self->encrypting, "-r", "--new-pass", err));
    self->job.encryptor = self->encrypting.encryptor;
    const rsautl_format_info *format =
        rsautl_format_describe(rsautl_encryptor_summary(self->job.encryptor)->format);
    snprintf(self->suffix, sizeof self->suffix, "%s%s", options->zstd > 0 ? ".zst" : "",
             options->armor ? format->armor_suffix : format->suffix);
    self->job.suffix = self->suffix;
    return rsautl_pool_threads(self->pool) > 1 ? rsautl_pool_new(1, &self->job.thread, err)
                                               : RSAUTL_OK;
}

rsautl_status session_start_threads(session *self, rsautl_error *err)
{
    RU_TRY(cli_pool_new(self->threads, &self->pool, err));
    self->job.pool = self->pool;
    self->job.ui = &cli_warnings;
    self->decrypting.options.pool = self->encrypting.options.pool = self->pool;
    self->decrypting.options.backend = self->encrypting.options.backend = self->backend;
    return RSAUTL_OK;
}

rsautl_status session_start(session *self, rsautl_error *err)
{
    RU_TRY(session_start_threads(self, err));
    if (!self->list) {
        RU_TRY(start_encrypting(self, err));
    }
    RU_TRY(cli_decrypting_start(&self->decrypting, err));
    /* The recipients of the run are those of what it writes. */
    if (!self->list) {
        self->decrypting.pass.ui.recipient = NULL;
    }
    return cli_input_open(self->input_path, &self->input, err);
}

rsautl_status session_decrypt(session *self, rsautl_error *err)
{
    RU_TRY(rsautl_decrypt_open(&self->decrypting.options, self->input, &self->plain, err));
    cli_progress_watch(&self->progress, self->input);
    return RSAUTL_OK;
}

static cli_facts facts_of_writing(const session *self)
{
    return (cli_facts){.summary = *rsautl_encryptor_summary(self->job.encryptor),
                       .plain_bytes = self->job.size,
                       .encrypted_bytes = self->job.encrypted_size,
                       .has_signer_fields = true};
}

cli_facts session_facts(const session *self)
{
    const cli_facts read = cli_decrypting_facts(&self->decrypting, self->input, self->plain);
    cli_facts facts = self->job.encryptor != NULL ? facts_of_writing(self) : read;
    memcpy(facts.summary.signer, read.summary.signer, sizeof facts.summary.signer);
    facts.summary.signed_at = read.summary.signed_at;
    return facts;
}

void session_summarize(const session *self)
{
    const double seconds = cli_progress_seconds(&self->progress);
    cli_facts facts = cli_decrypting_facts(&self->decrypting, self->input, self->plain);
    cli_note("read:");
    cli_note_facts(&facts, self->pool, seconds);
    if (self->folder != NULL || self->list) {
        cli_note("files: %zu", self->job.file_count);
    }
    if (!self->list) {
        facts = facts_of_writing(self);
        cli_note("written:");
        cli_note_facts(&facts, self->pool, seconds);
    }
    cli_note_recipients();
}

void session_clear(session *self)
{
    rsautl_source_free(self->plain);
    rsautl_source_free(self->input);
    cli_decrypting_clear(&self->decrypting);
    cli_encrypting_clear(&self->encrypting);
    rsautl_pool_free(self->job.thread);
    rsautl_pool_free(self->pool);
}
