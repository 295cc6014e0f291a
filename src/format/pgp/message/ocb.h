/* The OCB packet (tag 20), as LibrePGP defines it. Its chunks are independent of each other. */
#ifndef RU_FORMAT_PGP_MESSAGE_OCB_H
#define RU_FORMAT_PGP_MESSAGE_OCB_H

#include "format/pgp/message/layer.h"

#define RU_PGP_OCB_BLOCK_SIZE 16
#define RU_PGP_OCB_HEADER_SIZE (4 + RU_PGP_OCB_NONCE_SIZE)
/* We write chunks of 64 KiB, which stay in the cache and soon reach the reader of a pipe. */
#define RU_PGP_OCB_CHUNK_CODE 10
_Static_assert(64 << RU_PGP_OCB_CHUNK_CODE <= RU_PGP_PIECE_SIZE, "we seal a chunk in one piece");

static inline size_t ru_pgp_ocb_chunk_size(const ru_pgp_layer *layer)
{
    return (size_t)64 << layer->chunk_code;
}

void ru_pgp_ocb_header_write(const ru_pgp_layer *layer, uint8_t out[RU_PGP_OCB_HEADER_SIZE]);

/* Fills in all of the layer but its key. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_ocb_header_read(ru_pgp_body *body, ru_pgp_layer *layer,
                                                       rsautl_error *err);

/* The input is whole chunks, but for the last. The last batch also gets the final tag. */
ru_step ru_pgp_ocb_seal;

/*
 * The input is chunks with their tags, and then RU_CIPHER_TAG_SIZE more bytes: the final tag, or
 * else the start of the next batch, which shows that the chunks are whole.
 */
ru_step ru_pgp_ocb_unseal;

#endif
