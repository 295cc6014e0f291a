/* A source that turns the body of a data packet into the layer's plaintext. */
#ifndef RU_FORMAT_PGP_MESSAGE_UNSEAL_H
#define RU_FORMAT_PGP_MESSAGE_UNSEAL_H

#include "format/pgp/message/layer.h"

typedef struct ru_pgp_sealed {
    ru_pgp_layer layer;
    ru_pgp_body body; /* from behind the packet's own header */
    ru_span start;    /* ciphertext that was already read from it */
    /* Where nothing has checked the key, what to say if the first check of the data fails. */
    const char *doubt;
} ru_pgp_sealed;

/*
 * With OCB it gives only chunks whose tag is right, and all of those that come before a fault.
 * With CFB only the last batch waits for the check. It copies `sealed` and takes the body over.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_unsealer(const ru_pgp_sealed *sealed, rsautl_pool *pool,
                                                size_t memory, rsautl_source **source,
                                                rsautl_error *err);

#endif
