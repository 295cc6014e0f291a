/* rsaenc and rsadec. With `threaded` they are rsaencmt and rsadecmt, which have -j and a pool. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "common/base.h"

RSAUTL_MUST_CHECK rsautl_status cli_encrypt_command(bool threaded, int argc, char **argv,
                                                    rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status cli_decrypt_command(bool threaded, int argc, char **argv,
                                                    rsautl_error *err);

#endif
