/* --min-size, which catches a producer that succeeds with next to no output. */
#ifndef CLI_MIN_SIZE_H
#define CLI_MIN_SIZE_H

#include "common/options.h"

/* For a uint64_t that starts as 0. */
extern const cli_option cli_min_size_options[];

/* Call it when the plaintext has ended, and before its message or its output is finished. */
RSAUTL_MUST_CHECK rsautl_status cli_check_min_size(uint64_t minimum, uint64_t plain_bytes,
                                                   rsautl_error *err);

#endif
