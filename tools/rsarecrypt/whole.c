/* Encrypting the content again as a whole. */
#include "common/files.h"
#include "jobs.h"

static rsautl_status write_whole(session *self, cli_output *output, rsautl_error *err)
{
    RU_TRY(cli_recovery_open(&self->recovery, err));
    if (self->consumer == NULL) {
        RU_TRY(cli_output_open(self->output_path, cli_encrypting_output_flags(&self->encrypting),
                               output, err));
        cli_encrypting_check_name(&self->encrypting, self->output_path);
    }
    RU_TRY(session_decrypt(self, err));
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
