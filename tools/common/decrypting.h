/* The command-line options for decrypting, which become a rsautl_decrypt_options. */
#ifndef CLI_DECRYPTING_H
#define CLI_DECRYPTING_H

#include "common/options.h"
#include "common/passphrase.h"
#include "common/report.h"
#include "rsautl/crypt.h"

/* Start from {0}. */
typedef struct cli_decrypting {
    /* The program sets `pool` and `backend`, and may set `format` and `mode`. */
    rsautl_decrypt_options options;
    rsautl_summary summary;

    cli_list key_files;
    cli_list signer_files;
    cli_list signed_for_files;
    cli_pass pass;
} cli_decrypting;

/* -k, --pass, --signer and --signed-for, for a cli_decrypting. */
extern const cli_option cli_decrypting_options[];

/* Loads the keys and completes `options`. */
RSAUTL_MUST_CHECK rsautl_status cli_decrypting_start(cli_decrypting *decrypting, rsautl_error *err);

/* The facts of decrypting `input` to `plain`. Either may be NULL. */
cli_facts cli_decrypting_facts(const cli_decrypting *decrypting, const rsautl_source *input,
                               const rsautl_source *plain);

/* Frees and wipes, at any stage. */
void cli_decrypting_clear(cli_decrypting *decrypting);

#endif
