/* Putting a plugin's messages and questions to the person at the terminal. */
#ifndef CLI_QUESTION_H
#define CLI_QUESTION_H

#include "common/base.h"
#include "rsautl/ui.h"

/* As rsautl_ui's `ask`. Without a terminal only a message gets through, to standard error. */
RSAUTL_MUST_CHECK rsautl_status cli_ask(const rsautl_question *question, const char *pass_option,
                                        rsautl_passphrase *answer, bool *answered,
                                        rsautl_error *err);

#endif
