/* Encrypting the content again as a whole. */
#include "common/files.h"
#include "common/message.h"
#include "jobs.h"

static void warn_of_losses(const session *self)
{
    const rsautl_summary *old = &self->decrypting.summary;
    const rsautl_encrypt_options *new = &self->encrypting.options;
    const char *name = cli_input_name(self->input_path);
    const char *other_way = old->format == RSAUTL_FORMAT_PGP ? ", and --rotate keeps it" : "";
    if (old->is_compressed && new->compression == 0 && new->zstd == 0) {
        cli_warn(name, "its compression is dropped; -z 6 compresses anew%s", other_way);
    }
    if (old->is_signed && new->signing_key == NULL) {
        cli_warn(name, "its signature is dropped; --sign adds yours%s", other_way);
    }
}

static rsautl_status write_whole(session *self, cli_output *output, rsautl_error *err)
{
    RU_TRY(cli_recovery_open(&self->recovery, err));
    if (self->consumer == NULL) {
        RU_TRY(cli_output_open(self->output_path, cli_encrypting_output_flags(&self->encrypting),
                               output, err));
        cli_encrypting_check_name(&self->encrypting, self->output_path);
    }
    RU_TRY(session_decrypt(self, err));
    warn_of_losses(self);
    /* The command starts only when the key has been found, so that a wrong one leaves no trace. */
    if (self->consumer != NULL) {
        RU_TRY(cli_output_open_command(self->consumer, 0, output, err));
        cli_output_watch(output, self->input);
    }
    self->progress.visible &= !output->is_terminal;
    rsautl_sink *out = NULL;
    RU_TRY(cli_recovery_sink(&self->recovery, output, &out, err));
    RU_TRY(ru_recrypt_whole(&self->job, self->plain, out, err));
    return cli_recovery_commit(&self->recovery, output, err);
}

rsautl_status recrypt_whole(session *self, rsautl_error *err)
{
    cli_output output = {0};
    const rsautl_status status = write_whole(self, &output, err);
    cli_recovery_close(&self->recovery);
    cli_output_close(&output);
    return status;
}
