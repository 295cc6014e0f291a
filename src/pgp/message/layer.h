/*
 * One layer of encryption, and the batches in which its data passes through the pipeline.
 *
 * The owner puts a batch's first bytes in place, and there they are transformed. The rest, if the
 * input is a regular file, is read by the worker a piece at a time into a window that stays in the
 * cache, and the cipher takes it from there to its place. The layers of a cascade have a pipeline
 * each, on the same pool, and share RU_PGP_MEMORY between them, however many threads there are.
 */
#ifndef RU_PGP_MESSAGE_LAYER_H
#define RU_PGP_MESSAGE_LAYER_H

#include "codec/cipher.h"
#include "par/pipeline.h"
#include "pgp/algorithm.h"
#include "pgp/message/stretch.h"

#define RU_PGP_BATCH_SIZE (512 * RU_KIB)
#define RU_PGP_PIECE_SIZE (64 * RU_KIB)
#define RU_PGP_MEMORY (16 * RU_MIB)

typedef struct ru_pgp_suite {
    const ru_cipher_info *cipher;
    rsautl_mode mode;
} ru_pgp_suite;

#define RU_PGP_OCB_NONCE_SIZE 15

typedef struct ru_pgp_layer {
    ru_pgp_suite suite;
    uint8_t key[RU_CIPHER_KEY_MAX];
    /* OCB only. */
    uint8_t chunk_code;
    uint8_t iv[RU_PGP_OCB_NONCE_SIZE];
} ru_pgp_layer;

typedef struct ru_pgp_batch {
    ru_buffer bytes;
    uint64_t position; /* of its input within the layer's */
    size_t length;     /* of its input */
    size_t loaded;     /* input that is in `bytes`; the rest is in `stretch` */
    ru_pgp_stretch stretch;
    ru_buffer window; /* through which that is read */
    bool last;
    /* The worker's result: how much of `bytes` is done, and whether a tag was wrong after it. */
    size_t done;
    bool damaged;
} ru_pgp_batch;

/* The state of a pipeline's steps. Their context is the layer, and their slot a batch. */
typedef struct ru_pgp_worker {
    ru_cipher *cipher;
    EVP_MD_CTX *hash;
} ru_pgp_worker;

/* The batches take up to `memory` bytes, or one of them `batch_size` where that is more. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_layer_pipeline(ru_pgp_layer *layer, ru_step *work,
                                                      ru_step *in_order, size_t batch_size,
                                                      size_t memory, rsautl_pool *pool,
                                                      ru_pipeline **pipeline, rsautl_error *err);

/* Gives the worker's cipher, which it makes on first use. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_worker_cipher(ru_pgp_worker *worker,
                                                     const ru_pgp_layer *layer,
                                                     ru_direction direction, ru_cipher **cipher,
                                                     rsautl_error *err);

/* Makes room for `size` bytes. It grows in leaps up to `full`, so a short message stays cheap. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_batch_reserve(ru_pgp_batch *batch, size_t size, size_t full,
                                                     rsautl_error *err);

/*
 * Lends the next piece of input, from offset `from`, whose place in `bytes` is `place`. It has at
 * most RU_PGP_PIECE_SIZE bytes and a tag.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_batch_piece(ru_pgp_batch *batch, size_t from, size_t length,
                                                   const uint8_t *place, ru_span *piece,
                                                   rsautl_error *err);

/* Fills in the format and the method. The suites are innermost first. */
void ru_pgp_summarize(rsautl_summary *summary, const ru_pgp_suite *suites, size_t count,
                      ru_pgp_compression compression);

#endif
