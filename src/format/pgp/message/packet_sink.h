/* A sink that makes a packet of what is written to it, however long that turns out to be. */
#ifndef RU_FORMAT_PGP_MESSAGE_PACKET_SINK_H
#define RU_FORMAT_PGP_MESSAGE_PACKET_SINK_H

#include "format/pgp/packet.h"
#include "stream/sink.h"

/*
 * The body begins with `start`, which is a few bytes. `trailer` is NULL or holds the packets that
 * follow this one, which need to be there only when it is finished.
 *
 * If `out` is a layer of encryption, this packet and its trailer must be the last in it. The packet
 * is then lengthened where the layer would end on a chunk that is too short for gpg.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_packet_sink(ru_pgp_tag tag, ru_span start,
                                                   const ru_buffer *trailer, rsautl_sink *out,
                                                   rsautl_sink **sink, rsautl_error *err);

#endif
