/* Formats and modes by their names on the command line, and the summary that -v prints. */
#ifndef CLI_FORMATS_H
#define CLI_FORMATS_H

#include <stdint.h>

#include "common/base.h"
#include "rsautl/format.h"
#include "rsautl/pool.h"

rsautl_status cli_set_format(void *field, const char *text, rsautl_error *err); /* rsautl_format */
rsautl_status cli_set_mode(void *field, const char *text, rsautl_error *err);   /* rsautl_mode */

/* `bytes` of plaintext took `seconds`. */
void cli_note_summary(const rsautl_summary *summary, const rsautl_pool *pool, uint64_t bytes,
                      double seconds);

#endif
