/* Reading a line that is a secret. */
#ifndef CLI_PROMPT_H
#define CLI_PROMPT_H

#include "common/base.h"
#include "rsautl/ui.h"

#define CLI_FAIL_LONG_PASSPHRASE(err)                                                              \
    RSAUTL_FAIL(err, RSAUTL_ERR_KEY, "the passphrase is longer than %d bytes",                     \
                RSAUTL_PASSPHRASE_MAX)

/* Reads up to the first LF or the end, and not a byte more: data may follow on the descriptor. */
RSAUTL_MUST_CHECK rsautl_status cli_read_line(int fd, rsautl_passphrase *line, rsautl_error *err);

/* Asks on the controlling terminal, without echo. Where there is none it fails, naming `option`. */
RSAUTL_MUST_CHECK rsautl_status cli_prompt(const char *question, const char *option,
                                           rsautl_passphrase *line, rsautl_error *err);

/* The same with echo, for an answer that is no secret. */
RSAUTL_MUST_CHECK rsautl_status cli_prompt_openly(const char *question, rsautl_passphrase *line,
                                                  rsautl_error *err);

bool cli_has_terminal(void);

#endif
