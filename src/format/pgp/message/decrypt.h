/* Reading OpenPGP messages. These are operations of ru_format. */
#ifndef RU_FORMAT_PGP_MESSAGE_DECRYPT_H
#define RU_FORMAT_PGP_MESSAGE_DECRYPT_H

#include "rsautl/crypt.h"

/* Reads `in`, which is binary or armored, up to the first byte of plaintext. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_decrypt_open(const rsautl_decrypt_options *options,
                                                    rsautl_source *in, rsautl_source **plain,
                                                    rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_pgp_inspect(rsautl_source *in, bool to_end, const rsautl_ui *ui,
                                               rsautl_summary *summary, rsautl_error *err);

#endif
