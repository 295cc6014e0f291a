/* Changing private keys. Each call appends all certificates of a ring, with their secrets. */
#ifndef RU_FORMAT_PGP_KEY_EDIT_H
#define RU_FORMAT_PGP_KEY_EDIT_H

#include "format/pgp/key/ring.h"

/* Locks every secret with `passphrase`, or with none if that is NULL. `ui` gives the old ones. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_ring_put_relocked(ru_buffer *out, const ru_pgp_ring *ring,
                                                         const rsautl_ui *ui,
                                                         const rsautl_passphrase *passphrase,
                                                         rsautl_error *err);

/*
 * Renews the self-signatures so that the keys expire at `expires`, which may be RU_PGP_NEVER. What
 * is revoked stays so, and so does an expired subkey that a newer one has replaced or that is an
 * ADSK. The secrets keep their locks.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_ring_put_extended(ru_buffer *out, const ru_pgp_ring *ring,
                                                         uint64_t expires, rsautl_error *err);

#endif
