/* Which packets start a message, and which ones mean nothing in it. */
#ifndef RU_FORMAT_PGP_MESSAGE_DETECT_H
#define RU_FORMAT_PGP_MESSAGE_DETECT_H

#include "format/pgp/packet.h"
#include "stream/source.h"

/*
 * Whether `in` starts with OpenPGP packets, or has armor within its first MiB of text. It consumes
 * nothing. Random bytes pass less than once in 100 times, so ask the formats that have a magic
 * number first.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_detect(rsautl_source *in, bool *found, rsautl_error *err);

/* As ru_pgp_detect, but armor does not count. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_detect_binary(rsautl_source *in, bool *found,
                                                     rsautl_error *err);

/*
 * Whether the packet is of an ignorable type, or a session key packet of an unknown version.
 * `first` is the first byte of its body, or 0 if it has none. A packet without a length is never
 * ignorable, because it would hide the rest of the input.
 */
bool ru_pgp_is_ignorable(const ru_pgp_header *header, uint8_t first);

#endif
