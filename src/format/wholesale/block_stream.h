/* The blocks that carry the data of either version, as a sink and a source on the chunk engine. */
#ifndef RU_FORMAT_WHOLESALE_BLOCK_STREAM_H
#define RU_FORMAT_WHOLESALE_BLOCK_STREAM_H

#include "format/wholesale/block.h"

/*
 * With a `secret` the blocks have version 2's labels, counted from 1, and there is at least one.
 * With NULL they have none, and no data gives no block.
 */
RSAUTL_MUST_CHECK rsautl_status ru_block_sink(const ru_rsa *rsa, const uint8_t *secret,
                                              rsautl_pool *pool, rsautl_sink *out,
                                              rsautl_sink **sink, rsautl_error *err);

/* A block whose padding and label are right. */
typedef struct ru_valid_block {
    uint64_t index;
    ru_span ciphertext;
    ru_span payload;
    bool last; /* as its label says */
} ru_valid_block;

typedef struct ru_block_reader ru_block_reader;

struct ru_block_reader {
    ru_block_context context;
    ru_rsa *rsa; /* the context's, which the reader owns */
    /*
     * Sees each block in order, and sets `last` on the one that ends the message. It narrows the
     * payload to the user's data, which is whole payloads except at the start and the end.
     */
    rsautl_status (*accept)(ru_block_reader *reader, ru_valid_block *block, rsautl_error *err);
    /* What version 1 remembers from block to block. */
    EVP_MD_CTX *digest;
    uint64_t left;           /* of the message, header included */
    bool allows_empty_block; /* the message has just filled its last block exactly */
};

/* Takes the reader over, also when it fails. Blocks with labels count from 1, others from 0. */
RSAUTL_MUST_CHECK rsautl_status ru_block_source(ru_block_reader *reader, rsautl_pool *pool,
                                                rsautl_source *in, rsautl_source **source,
                                                rsautl_error *err);

/* The same for version 2 at any offset, where block 1 is at offset `start` of *top. */
RSAUTL_MUST_CHECK rsautl_status ru_block_view(ru_block_reader *reader, rsautl_pool *pool,
                                              uint64_t start, ru_view **top, rsautl_error *err);

#endif
