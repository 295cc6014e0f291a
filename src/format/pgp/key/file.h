/* Key files as a whole: armor, and taking the secrets out. */
#ifndef RU_FORMAT_PGP_KEY_FILE_H
#define RU_FORMAT_PGP_KEY_FILE_H

#include "base/buffer.h"
#include "format/pgp/key/ring.h"

/* Appends the packets of a binary file, or of all key blocks in an armored one. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_file_packets(ru_span file, const char *name,
                                                    const rsautl_ui *ui, ru_buffer *packets,
                                                    rsautl_error *err);

/* Appends the certificates without their secrets. No passphrase is needed. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_file_put_public(ru_buffer *out, const ru_pgp_ring *ring,
                                                       rsautl_error *err);

#endif
