/*
 * One layer of encryption, and the batches in which its data passes through the pipeline.
 *
 * The owner puts a batch's input there. If that is a regular file, it only sets a stretch of it
 * aside, and the worker reads that a piece at a time, into a window that stays in the cache. The
 * layers of a cascade have a pipeline each, on the same pool, and share RU_PGP_MEMORY between them,
 * however many threads there are.
 */
#ifndef RU_FORMAT_PGP_MESSAGE_LAYER_H
#define RU_FORMAT_PGP_MESSAGE_LAYER_H

#include "cipher/cipher.h"
#include "format/pgp/algorithm.h"
#include "format/pgp/message/stretch.h"
#include "par/pipeline.h"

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
    uint64_t position; /* of its input within the layer's */
    size_t length;     /* of its input */
    bool last;
    ru_buffer input;        /* which the worker leaves as it is, and which may hold more, or less */
    ru_pgp_stretch stretch; /* the rest, if less */
    ru_buffer window;       /* through which that is read */
    ru_buffer output;
    bool damaged; /* a check failed: with OCB, that of what would have followed the output */
} ru_pgp_batch;

/* The state of a pipeline's steps. Their context is the layer, and their slot a batch. */
typedef struct ru_pgp_worker {
    ru_cipher *cipher;
    EVP_MD_CTX *hash;
} ru_pgp_worker;

/* Each batch takes twice `batch_size` out of `memory`, but there is always at least one. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_layer_pipeline(ru_pgp_layer *layer, ru_step *work,
                                                      ru_step *in_order, size_t batch_size,
                                                      size_t memory, rsautl_pool *pool,
                                                      ru_pipeline **pipeline, rsautl_error *err);

/* Gives the worker's cipher, which it makes on first use. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_worker_cipher(ru_pgp_worker *worker,
                                                     const ru_pgp_layer *layer,
                                                     ru_direction direction, ru_cipher **cipher,
                                                     rsautl_error *err);

/* Starts a batch with `carry`, which may be the end of its own last input. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_batch_start(ru_pgp_batch *batch, uint64_t position,
                                                   ru_span carry, size_t full, rsautl_error *err);

/*
 * Makes room for `more` input. It grows in leaps up to `full`, which keeps both a short message
 * and a batch that the worker reads cheap.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_batch_reserve(ru_pgp_batch *batch, size_t more, size_t full,
                                                     rsautl_error *err);

/* Empties the output and makes room for `size` bytes. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_batch_reset(ru_pgp_batch *batch, size_t size,
                                                   rsautl_error *err);

/* Lends the next piece of input, which is at `from` and has at most RU_PGP_PIECE_SIZE and a tag. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_batch_piece(ru_pgp_batch *batch, size_t from, size_t length,
                                                   ru_span *piece, rsautl_error *err);

/* Fills in the format and the method. The suites are innermost first. */
void ru_pgp_summarize(rsautl_summary *summary, const ru_pgp_suite *suites, size_t count,
                      ru_pgp_compression compression);

#endif
