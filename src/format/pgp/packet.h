/*
 * Packet headers and multiprecision integers (MPIs) in memory (RFC 9580, 3.2 and 4.2).
 *
 *     new header  11tttttt | length       t is the tag, and the length is one of these:
 *                 00..BF                  0 to 191
 *                 C0..DF | byte           192 to 8383
 *                 E0..FE                  a part of 2^0 to 2^30 bytes, and then another length
 *                 FF | be32
 *     old header  10ttttll | length       of 1, 2 or 4 bytes, or with l = 3 none
 *     MPI         be16 number of bits | big-endian value
 */
#ifndef RU_FORMAT_PGP_PACKET_H
#define RU_FORMAT_PGP_PACKET_H

#include "base/buffer.h"
#include "base/cursor.h"

#define RU_PGP_HEADER_MAX 6
#define RU_PGP_LENGTH_MAX 5
#define RU_PGP_NEW_HEADER 0xC0U
#define RU_PGP_PARTIAL_LENGTH 0xE0U
#define RU_PGP_FIVE_BYTE_LENGTH 0xFFU

typedef enum ru_pgp_tag {
    RU_PGP_TAG_PUBLIC_SESSION = 1,
    RU_PGP_TAG_SIGNATURE = 2,
    RU_PGP_TAG_SYMMETRIC_SESSION = 3,
    RU_PGP_TAG_ONE_PASS = 4,
    RU_PGP_TAG_SECRET_KEY = 5,
    RU_PGP_TAG_PUBLIC_KEY = 6,
    RU_PGP_TAG_SECRET_SUBKEY = 7,
    RU_PGP_TAG_COMPRESSED = 8,
    RU_PGP_TAG_UNPROTECTED = 9,
    RU_PGP_TAG_MARKER = 10,
    RU_PGP_TAG_LITERAL = 11,
    RU_PGP_TAG_TRUST = 12,
    RU_PGP_TAG_USER_ID = 13,
    RU_PGP_TAG_PUBLIC_SUBKEY = 14,
    RU_PGP_TAG_USER_ATTRIBUTE = 17,
    RU_PGP_TAG_SEIPD = 18, /* symmetrically encrypted and integrity protected data */
    RU_PGP_TAG_OCB = 20,
    RU_PGP_TAG_PADDING = 21,
    RU_PGP_TAG_NON_CRITICAL = 40 /* and all that follow */
} ru_pgp_tag;

/* Whether a reader must skip the packet wherever it stands (RFC 9580, 4.3, 5.8, 5.10 and 5.14). */
static inline bool ru_pgp_tag_is_ignorable(ru_pgp_tag tag)
{
    return tag == RU_PGP_TAG_MARKER || tag == RU_PGP_TAG_TRUST || tag == RU_PGP_TAG_PADDING ||
           tag >= RU_PGP_TAG_NON_CRITICAL;
}

typedef enum ru_pgp_extent {
    RU_PGP_WHOLE,    /* `length` bytes end the body */
    RU_PGP_PARTIAL,  /* another length follows them */
    RU_PGP_UNBOUNDED /* the body runs to the end of the input */
} ru_pgp_extent;

typedef struct ru_pgp_header {
    ru_pgp_tag tag; /* any value up to 63 */
    ru_pgp_extent extent;
    uint32_t length;
} ru_pgp_header;

/* Reads a header of either format. False if none starts here, or the cursor overruns. */
bool ru_pgp_header_read(ru_cursor *in, ru_pgp_header *header);

/* Reads the length that follows a partial body, and leaves the tag as it is. */
void ru_pgp_length_read(ru_cursor *in, ru_pgp_header *header);

/* Writes the shortest new-format encoding of a final length, and returns its size. */
size_t ru_pgp_length_write(uint8_t out[RU_PGP_LENGTH_MAX], uint32_t length);

/* Reads a packet. False unless it has a single length and lies wholly within the cursor. */
bool ru_pgp_packet_read(ru_cursor *in, ru_pgp_tag *tag, ru_span *body);

/* Appends a new-format packet. If `body` has failed, so does `out`. */
void ru_pgp_packet_put(ru_buffer *out, ru_pgp_tag tag, const ru_buffer *body);
void ru_pgp_packet_put_span(ru_buffer *out, ru_pgp_tag tag, ru_span body);

/* Integers are big-endian spans. Reading and writing both drop leading zeros. */
ru_span ru_pgp_mpi_read(ru_cursor *in);
void ru_pgp_mpi_put(ru_buffer *out, ru_span value);
size_t ru_pgp_mpi_bits(ru_span value);

/* Compares integers that have no leading zeros. It is not constant-time. */
bool ru_pgp_mpi_less(ru_span a, ru_span b);

/* Restores the leading zeros. False when the value is longer than `width`. */
bool ru_pgp_mpi_pad(ru_span value, uint8_t *out, size_t width);

/* The sum of the bytes, which guards session keys and secret keys. */
uint16_t ru_pgp_checksum(ru_span data);

#endif
