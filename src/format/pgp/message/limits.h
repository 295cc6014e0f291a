/* The limits on a message. docs/limits.md states them. */
#ifndef RU_FORMAT_PGP_MESSAGE_LIMITS_H
#define RU_FORMAT_PGP_MESSAGE_LIMITS_H

#include "base/bytes.h"

/* Layers of encryption and of compression, together. */
#define RU_PGP_LAYERS_MAX 16
#define RU_PGP_CASCADE_MAX 9       /* layers of encryption that we write */
#define RU_PGP_RECIPIENTS_MAX 1024 /* of one layer */
#define RU_PGP_PASSPHRASES_MAX 32  /* passphrase packets, in all layers together */
#define RU_PGP_SESSION_PACKET_MAX (8 * RU_KIB)
#define RU_PGP_SIGNATURES_MAX 32
#define RU_PGP_SIGNATURE_PACKET_MAX (256 * RU_KIB)
/* An OCB chunk waits in memory for its tag. */
#define RU_PGP_CHUNK_MAX (128 * RU_MIB)
#define RU_PGP_CHUNKS_TOTAL_MAX (256 * RU_MIB) /* one chunk of each layer */

/*
 * A layer of compression may expand to the slack and this many times what has been read of the
 * input and given as data. The data itself may have any length.
 */
#define RU_PGP_EXPANSION_SLACK (16 * RU_MIB)
#define RU_PGP_EXPANSION_FACTOR 4

#endif
