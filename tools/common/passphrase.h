/* Passphrases, from an option such as --pass or else from the terminal. */
#ifndef CLI_PASSPHRASE_H
#define CLI_PASSPHRASE_H

#include "common/base.h"
#include "rsautl/ui.h"

/* {0} is one whose option was not given. Wipe it with cli_pass_clear. */
typedef struct cli_pass {
    bool given;
    bool typed;             /* the option says "ask", which leaves `given` false */
    rsautl_passphrase line; /* as it was read, without the LF */
    const char *option;
    rsautl_ui ui;
} cli_pass;

/* The setter for a cli_pass. It reads file:PATH, env:NAME or fd:N at once, up to the first LF. */
rsautl_status cli_set_pass(void *field, const char *text, rsautl_error *err);

/* Whether the option was there, in any form. */
static inline bool cli_pass_wanted(const cli_pass *pass)
{
    return pass->given || pass->typed;
}

/*
 * For unlocking; it prints warnings too, and lives in `pass`. `option` is what to name, such as
 * "--pass", when there is no terminal to ask on.
 */
const rsautl_ui *cli_pass_ui(cli_pass *pass, const char *option);

/* A passphrase to lock something with: never empty, and typed twice. The caller wipes *out. */
RSAUTL_MUST_CHECK rsautl_status cli_pass_new(const cli_pass *pass, const char *option,
                                             rsautl_passphrase *out, rsautl_error *err);

void cli_pass_clear(cli_pass *pass);

#endif
