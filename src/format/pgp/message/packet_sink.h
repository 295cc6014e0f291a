/* A sink that makes a packet of what is written to it, however long that turns out to be. */
#ifndef RU_FORMAT_PGP_MESSAGE_PACKET_SINK_H
#define RU_FORMAT_PGP_MESSAGE_PACKET_SINK_H

#include "format/pgp/packet.h"
#include "stream/sink.h"

typedef struct ru_pgp_packet_shape {
    ru_pgp_tag tag;
    ru_span start; /* the first few bytes of the body */
    /* The packets that follow this one, or NULL. They need to be there only when it is finished. */
    const ru_buffer *trailer;
    /* A flush passes all data on, in smaller parts. Otherwise the parts are those of layout.h. */
    bool flushes;
} ru_pgp_packet_shape;

/*
 * If `out` is a layer of encryption, this packet and its trailer must be the last in it. The packet
 * is then lengthened where the layer would end on a chunk that is too short for gpg.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_packet_sink(const ru_pgp_packet_shape *shape,
                                                   rsautl_sink *out, rsautl_sink **sink,
                                                   rsautl_error *err);

/* Whether a layer's sink would end on such a chunk after `more` bytes. */
bool ru_pgp_layer_ends_short(const rsautl_sink *layer, size_t more);

/* Writes enough marker packets, which readers skip, to move the end past that. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_layer_lengthen(rsautl_sink *layer, rsautl_error *err);

#endif
