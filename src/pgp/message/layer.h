/*
 * One layer of encryption, and the batches in which its data passes through the pipeline.
 *
 * A batch is transformed in place. Its first bytes are put there by the owner; the rest, if the
 * input is a regular file, is read by the worker a piece at a time, so that each piece is still in
 * the cache when the cipher runs. The layers of a cascade have a pipeline each, on the same pool,
 * and share RU_PGP_MEMORY between them, however many threads there are.
 */
#ifndef RU_PGP_MESSAGE_LAYER_H
#define RU_PGP_MESSAGE_LAYER_H

#include "codec/cipher.h"
#include "par/pipeline.h"
#include "pgp/algorithm.h"
#include "pgp/message/stretch.h"

#define RU_PGP_BATCH_SIZE (512 * RU_KIB)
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
    bool last;
    /* The worker's result: how much of `bytes` is done, and whether a tag was wrong after it. */
    size_t done;
    bool damaged;
} ru_pgp_batch;

/* A stage's work. Its context is the layer, its state a ru_cipher pointer and its slot a batch. */
typedef rsautl_status ru_pgp_work(const void *context, void *state, void *slot, rsautl_error *err);

/* The batches take up to `memory` bytes, or one of them `batch_size` where that is more. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_layer_pipeline(ru_pgp_layer *layer, ru_pgp_work *work,
                                                      bool serial, size_t batch_size, size_t memory,
                                                      rsautl_pool *pool, ru_pipeline **pipeline,
                                                      rsautl_error *err);

/* Makes *cipher for the layer, unless it is there already. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_layer_cipher(const ru_pgp_layer *layer,
                                                    ru_direction direction, ru_cipher **cipher,
                                                    rsautl_error *err);

/* Makes room for `size` bytes. It grows in leaps up to `full`, so a short message stays cheap. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_batch_reserve(ru_pgp_batch *batch, size_t size, size_t full,
                                                     rsautl_error *err);

/* Sees to it that `length` bytes of input, from offset `from`, are at `place`. Go in order. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_batch_load(ru_pgp_batch *batch, size_t from, size_t length,
                                                  uint8_t *place, rsautl_error *err);

/* Fills in the format and the method. The suites are innermost first. */
void ru_pgp_summarize(rsautl_summary *summary, const ru_pgp_suite *suites, size_t count,
                      ru_pgp_compression compression);

#endif
