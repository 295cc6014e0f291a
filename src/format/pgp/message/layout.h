/*
 * The layout of a packet that we write, which lets a reader compute where each byte is.
 *
 *     tag | F0 | 64 KiB | F0 | 64 KiB | ... | tail
 *
 * The tail is the last part with its length. Before it there may be a few tiny parts, which keep a
 * layer from ending on a chunk that is too short for gpg.
 *
 * A layer whose data packet and literal packet are both laid out like this says so with a mark at
 * the start of its IV or salt. Other programs take those bytes for random ones, and no chunk
 * verifies if one of them is changed. So any chunk that survives vouches for the mark.
 *
 *     mark = "rsautl" | the offset of the literal packet in the layer (1)
 *
 * That offset is 0 unless a one-pass packet comes first, and then a signature follows the data.
 */
#ifndef RU_FORMAT_PGP_MESSAGE_LAYOUT_H
#define RU_FORMAT_PGP_MESSAGE_LAYOUT_H

#include "format/pgp/packet.h"

#define RU_PGP_PART_LOG 16
#define RU_PGP_PART_SIZE ((size_t)1 << RU_PGP_PART_LOG)
#define RU_PGP_PART_LENGTH ((uint8_t)(RU_PGP_PARTIAL_LENGTH | RU_PGP_PART_LOG))

/* Under a mark, the literal packet's tail and the signature after it take at most this much. */
#define RU_PGP_TAIL_MAX (RU_PGP_PART_SIZE + 64)
#define RU_PGP_TRAILER_MAX (8 * RU_KIB)
/* A signature names each recipient, and with this many it stays within that limit. */
#define RU_PGP_MARKED_RECIPIENTS_MAX 64

#define RU_PGP_MARK RU_SPAN_LITERAL("rsautl")

/* Our literal data is binary, and has no name and no date. */
#define RU_PGP_LITERAL_START RU_SPAN_LITERAL("b\0\0\0\0\0")

#endif
