/* Passphrases, from an option such as --pass or else from the terminal. */
#ifndef CLI_PASSPHRASE_H
#define CLI_PASSPHRASE_H

#include "common/base.h"
#include "rsautl/ui.h"

#define CLI_PASS_MAX 16

/* An option that may be repeated. {0} is one that was not given. Wipe it with cli_pass_clear. */
typedef struct cli_pass {
    rsautl_passphrase lines[CLI_PASS_MAX]; /* as they were read, without the LF */
    size_t line_count;
    size_t ask_count; /* how often the option said "ask" */
    /* For a run over many files: set this, and what has been typed is offered again. */
    bool remembers;
    rsautl_passphrase typed[CLI_PASS_MAX];
    size_t typed_count;
    size_t proven_count; /* how many of them there were when the current search began */
    char given_up[CLI_PASS_MAX][256]; /* the subjects for which every typed attempt was wrong */
    size_t given_up_count;
    const char *option;
    rsautl_ui ui;
} cli_pass;

/* The setter for a cli_pass. It reads file:PATH, env:NAME or fd:N at once, up to the first LF. */
rsautl_status cli_set_pass(void *field, const char *text, rsautl_error *err);

/* Rows for a table of cli_habit: what people type to keep gpg from asking. */
/* clang-format off */
#define CLI_PASS_HABITS \
    {" --batch --yes --no-tty --pinentry-mode --trust-model --always-trust ", \
     "leave it out: nothing is asked but a passphrase, and --pass gives that"}, \
    {" --passphrase-file ", "type --pass file:PATH"}, \
    {" --passphrase-fd ", "type --pass fd:N"}
/* clang-format on */

/* Whether the option was there, in any form. */
static inline bool cli_pass_wanted(const cli_pass *pass)
{
    return pass->line_count + pass->ask_count > 0;
}

/*
 * For unlocking: it offers each passphrase that was given, and asks on the terminal if there was
 * none or the option said "ask". It prints warnings too, and lives in `pass`. `option`, such as
 * "--pass", is named in the error when there is no terminal to ask on.
 */
const rsautl_ui *cli_pass_ui(cli_pass *pass, const char *option);

/*
 * A passphrase to lock something with: never empty, and typed twice. An option that was repeated is
 * wrong usage here. The caller wipes *out.
 */
RSAUTL_MUST_CHECK rsautl_status cli_pass_new(const cli_pass *pass, const char *option,
                                             rsautl_passphrase *out, rsautl_error *err);

/* Has a passphrase offered as if it had been typed. */
void cli_pass_remember(cli_pass *pass, const rsautl_passphrase *passphrase);

void cli_pass_clear(cli_pass *pass);

#endif
