/* A sink that turns a layer's plaintext into the body of its data packet. */
#ifndef RU_FORMAT_PGP_MESSAGE_SEAL_H
#define RU_FORMAT_PGP_MESSAGE_SEAL_H

#include "format/pgp/message/layer.h"
#include "stream/sink.h"

/* *sink is a sealer, as the calls below need it. It copies the layer. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_sealer(const ru_pgp_layer *layer, rsautl_pool *pool,
                                              size_t memory, rsautl_sink *out, rsautl_sink **sink,
                                              rsautl_error *err);

/*
 * Reads exactly `length` bytes, which the source has said are there, with no copy. No worker uses
 * its region once this has returned. After a failure, only free the sealer.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_sealer_pull(rsautl_sink *sink, rsautl_source *source,
                                                   size_t length, rsautl_error *err);

/*
 * gpg rejects some OCB packets in which a whole chunk is followed by a last one of up to this many
 * bytes. Which of them depends on its buffers, so we write none.
 */
#define RU_PGP_SHORT_TAIL 16

/* Whether the layer would have such a tail if it ended after `more` bytes. */
bool ru_pgp_sealer_ends_short(const rsautl_sink *sink, size_t more);

#endif
