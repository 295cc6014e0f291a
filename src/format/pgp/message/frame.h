/* A sink that makes a packet of what is written to it, however long that turns out to be. */
#ifndef RU_FORMAT_PGP_MESSAGE_FRAME_H
#define RU_FORMAT_PGP_MESSAGE_FRAME_H

#include "format/pgp/packet.h"
#include "stream/sink.h"

typedef struct ru_pgp_frame {
    ru_pgp_tag tag;
    ru_span start; /* the body's first few bytes, which are copied */
    /*
     * `out` is a sealer, which this packet and its trailer end. The packet is then lengthened where
     * the layer would have a short tail, and files go to the sealer without a copy.
     */
    bool sealed;
    /* Packets that follow this one, or NULL. They need be there only when it is finished. */
    const ru_buffer *trailer;
} ru_pgp_frame;

RSAUTL_MUST_CHECK rsautl_status ru_pgp_frame_sink(const ru_pgp_frame *frame, rsautl_sink *out,
                                                  rsautl_sink **sink, rsautl_error *err);

#endif
