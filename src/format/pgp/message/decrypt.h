/* Reading OpenPGP messages. The calls mirror those of rsautl/crypt.h. */
#ifndef RU_FORMAT_PGP_MESSAGE_DECRYPT_H
#define RU_FORMAT_PGP_MESSAGE_DECRYPT_H

#include "format/pgp/key/ring.h"
#include "rsautl/crypt.h"

/*
 * Reads `in`, which is binary or armored, up to the first byte of plaintext.
 * The rings stand in for the key sets in `options`; either may be NULL. They, the pool, the ui's
 * context, the summary and `in` must outlive *plain.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_decrypt_open(
    const rsautl_decrypt_options *options, const ru_pgp_ring *keys, const ru_pgp_ring *signers,
    const ru_pgp_ring *signed_for, rsautl_source *in, rsautl_source **plain, rsautl_error *err);

/* As `inspect` in format/format.h. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_inspect(rsautl_source *in, bool to_end, const rsautl_ui *ui,
                                               rsautl_summary *summary, rsautl_error *err);

#endif
