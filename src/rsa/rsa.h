/* RSA-OAEP (RFC 8017) on many blocks at once, in memory. */
#ifndef RU_RSA_RSA_H
#define RU_RSA_RSA_H

#include "rsa/block.h"
#include "rsautl/backend.h"

/*
 * `key` is an RSA key, private for RU_RSA_DECRYPT, and must outlive *rsa. A back end that is named
 * and cannot run, or cannot take the key, gives RSAUTL_ERR_SYSTEM. Encryption never uses a GPU:
 * it takes RSAUTL_BACKEND_CUDA, if that can run, as RSAUTL_BACKEND_AUTO.
 */
RSAUTL_MUST_CHECK rsautl_status ru_rsa_new(const ru_key *key, ru_rsa_hash hash,
                                           ru_rsa_direction direction, rsautl_backend backend,
                                           ru_rsa **rsa, rsautl_error *err);
void ru_rsa_free(ru_rsa *rsa);

size_t ru_rsa_block_size(const ru_rsa *rsa);
/* Gives the most bytes that a block carries. */
size_t ru_rsa_payload_size(const ru_rsa *rsa);
/* Gives the best number of blocks for one call: whole vectors, and a few milliseconds of work. */
size_t ru_rsa_batch_size(const ru_rsa *rsa);
/* Gives the back end that works on full batches, which is never RSAUTL_BACKEND_AUTO. */
rsautl_backend ru_rsa_backend(const ru_rsa *rsa);

/* One thread's copy of the key, its random generator and its blinding factors. */
typedef struct ru_rsa_worker ru_rsa_worker;

/* This is cheap, since the set-up waits until it is needed. `rsa` must outlive *worker. */
RSAUTL_MUST_CHECK rsautl_status ru_rsa_worker_new(const ru_rsa *rsa, ru_rsa_worker **worker,
                                                  rsautl_error *err);
void ru_rsa_worker_free(ru_rsa_worker *worker);

/* Writes `count` blocks, any number of them, one after another. */
RSAUTL_MUST_CHECK rsautl_status ru_rsa_encrypt(ru_rsa_worker *worker,
                                               const ru_rsa_message *messages, size_t count,
                                               uint8_t *blocks, rsautl_error *err);

/*
 * Decrypts `count` consecutive blocks, any number of them. The payload of block i, if it is valid,
 * starts at payloads + i * payload size, so full payloads lie end to end. An invalid block is no
 * error. A result that does not encrypt to its block again is one, RSAUTL_ERR_KEY if the key's
 * numbers do not fit together and else RSAUTL_ERR_SYSTEM; after any error no block is valid.
 */
RSAUTL_MUST_CHECK rsautl_status ru_rsa_decrypt(ru_rsa_worker *worker, const uint8_t *blocks,
                                               size_t count, ru_rsa_opening *openings,
                                               uint8_t *payloads, rsautl_error *err);

#endif
