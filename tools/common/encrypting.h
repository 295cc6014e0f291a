/* The command-line options for encrypting, which become an encryptor. */
#ifndef CLI_ENCRYPTING_H
#define CLI_ENCRYPTING_H

#include "common/options.h"
#include "common/passphrase.h"
#include "rsautl/crypt.h"

#define CLI_CASCADE_MAX 16

/* Start from {0}. */
typedef struct cli_encrypting {
    /* Each program has its own names for these two options. */
    cli_list key_files;
    cli_pass pass; /* for --symmetric, and for a locked private key among the recipients */

    /* The program sets `pool` and `backend`, and may set `format` where it is still AUTO. */
    rsautl_encrypt_options options;
    rsautl_encryptor *encryptor;

    const char *sign_file;
    cli_pass sign_pass;
    bool symmetric;
    rsautl_cipher ciphers[CLI_CASCADE_MAX];
    rsautl_passphrase passphrase;
} cli_encrypting;

/* -f, -z, --sign, --sign-pass, --symmetric, --cipher, --mode and -a, for a cli_encrypting. */
extern const cli_option cli_encrypting_options[];

/*
 * Loads the keys, gets the passphrases and makes `encryptor`. `key_option` and `pass_option`, such
 * as "-k" and "--pass", are for messages.
 */
RSAUTL_MUST_CHECK rsautl_status cli_encrypting_start(cli_encrypting *encrypting,
                                                     const char *key_option,
                                                     const char *pass_option, rsautl_error *err);

/* Warns if the name of the output, which may be NULL, promises something else. */
void cli_encrypting_check_name(const cli_encrypting *encrypting, const char *path);

/* The flags for cli_output_open. */
unsigned cli_encrypting_output_flags(const cli_encrypting *encrypting);

/* Frees and wipes, at any stage. Call it before the pool is freed. */
void cli_encrypting_clear(cli_encrypting *encrypting);

#endif
