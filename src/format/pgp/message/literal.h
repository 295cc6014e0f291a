/* The innermost part of a message that we write: the literal packet, and a signature around it. */
#ifndef RU_FORMAT_PGP_MESSAGE_LITERAL_H
#define RU_FORMAT_PGP_MESSAGE_LITERAL_H

#include "format/pgp/key/sign.h"
#include "stream/sink.h"

typedef struct ru_pgp_signing {
    ru_pgp_signer signer; /* its key is NULL for no signature */
    const ru_pgp_recipient *recipients;
    size_t recipient_count;
} ru_pgp_signing;

/* Binary data without a name or date. `signing` is borrowed, and `flushes` is as for any packet. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_literal_sink(const ru_pgp_signing *signing, bool flushes,
                                                    rsautl_sink *out, rsautl_sink **sink,
                                                    rsautl_error *err);

/* How much that sink writes before the literal packet. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_literal_offset(const ru_pgp_signing *signing,
                                                      uint8_t *offset, rsautl_error *err);

#endif
