/* Keys as the command line names them: by a file, by "-", or by the text of a public key. */
#ifndef CLI_KEYS_H
#define CLI_KEYS_H

#include "common/base.h"
#include "rsautl/keys.h"

/* Makes a set from the files, or NULL from none. The caller frees it, after a failure too. */
RSAUTL_MUST_CHECK rsautl_status cli_keys_load(const char *const paths[], size_t count,
                                              rsautl_key_part part, const rsautl_ui *ui,
                                              rsautl_keys **keys, rsautl_error *err);

/* The same for a set that exists. */
RSAUTL_MUST_CHECK rsautl_status cli_keys_add(rsautl_keys *keys, const char *const paths[],
                                             size_t count, const rsautl_ui *ui, rsautl_error *err);

#endif
