/* The command after "--". A signal ends the program only when the command has been stopped. */
#ifndef CLI_PRODUCER_H
#define CLI_PRODUCER_H

#include "rsautl/file.h"

/* As rsautl_command_source, for one command at a time. */
RSAUTL_MUST_CHECK rsautl_status cli_producer_start(char *const argv[], const uint8_t *ok_codes,
                                                   size_t ok_count, rsautl_source **source,
                                                   rsautl_error *err);

/* Frees the program's input, be it a command's output, another source or NULL. */
void cli_input_free(rsautl_source *source);

#endif
