/*
 * The data of the AEAD modes, which differ only in their headers and in how a chunk begins.
 *
 *     chunk 0 | tag | chunk 1 | tag | ... | last chunk | tag | final tag
 *
 * The last chunk may be shorter, and is left out if it would be empty. The final tag is over no
 * data, and vouches for the total length.
 */
#ifndef RU_FORMAT_PGP_MESSAGE_AEAD_DATA_H
#define RU_FORMAT_PGP_MESSAGE_AEAD_DATA_H

#include "format/pgp/message/layer.h"

/* We write chunks of 64 KiB, which stay in the cache and soon reach the reader of a pipe. */
#define RU_PGP_CHUNK_CODE 10

static inline size_t ru_pgp_chunk_size(const ru_pgp_layer *layer)
{
    return (size_t)64 << layer->chunk_code;
}

/* As in ru_pgp_mode, but the header has been written. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_aead_sink(const ru_pgp_layer *layer, rsautl_pool *pool,
                                                 size_t memory, rsautl_sink *out,
                                                 rsautl_sink **sink, rsautl_error *err);

/* As in ru_pgp_mode. The key fits if the first chunk's tag is right. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_aead_try_key(const ru_pgp_sealed *sealed, bool *fits,
                                                    rsautl_error *err);

/* As in ru_pgp_mode. It gives only chunks whose tag is right, and all of those before a fault. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_aead_source(const ru_pgp_sealed *sealed, rsautl_pool *pool,
                                                   size_t memory, rsautl_source **source,
                                                   rsautl_error *err);

/* As in ru_pgp_mode. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_aead_view(const ru_pgp_sealed *sealed, rsautl_pool *pool,
                                                 ru_view **top, rsautl_error *err);

#endif
