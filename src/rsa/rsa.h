/* RSA-OAEP (RFC 8017) on many blocks at once, in memory. */
#ifndef RU_RSA_RSA_H
#define RU_RSA_RSA_H

#include "base/bytes.h"
#include "base/error.h"
#include "key/key.h"
#include "rsautl/backend.h"

#define RU_RSA_BLOCK_MAX (RU_RSA_BITS_MAX / 8)
#define RU_RSA_LABEL_MAX 41

/* For the label and for MGF1. */
typedef enum ru_rsa_hash {
    RU_RSA_SHA1,
    RU_RSA_SHA256
} ru_rsa_hash;

typedef enum ru_rsa_direction {
    RU_RSA_ENCRYPT,
    RU_RSA_DECRYPT
} ru_rsa_direction;

/* A key with its use. Read-only once it is made, so all threads share it. */
typedef struct ru_rsa ru_rsa;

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
/* The most that a block carries. */
size_t ru_rsa_payload_size(const ru_rsa *rsa);
/* The blocks to give to one call: whole vectors, and a few milliseconds of work. */
size_t ru_rsa_batch_size(const ru_rsa *rsa);
/* The one that works on full batches; never RSAUTL_BACKEND_AUTO. */
rsautl_backend ru_rsa_backend(const ru_rsa *rsa);

/* One thread's copy of the key, its random generator and its blinding factors. */
typedef struct ru_rsa_worker ru_rsa_worker;

/* Cheap: the set-up waits for the first call that needs it. `rsa` must outlive *worker. */
RSAUTL_MUST_CHECK rsautl_status ru_rsa_worker_new(const ru_rsa *rsa, ru_rsa_worker **worker,
                                                  rsautl_error *err);
void ru_rsa_worker_free(ru_rsa_worker *worker);

/* Its bytes are secret, its length is not. */
typedef struct ru_rsa_label {
    uint8_t bytes[RU_RSA_LABEL_MAX];
    uint8_t length;
} ru_rsa_label;

typedef struct ru_rsa_message {
    ru_span data; /* at most the payload size */
    ru_rsa_label label;
} ru_rsa_message;

/* Writes `count` blocks, any number of them, one after another. */
RSAUTL_MUST_CHECK rsautl_status ru_rsa_encrypt(ru_rsa_worker *worker,
                                               const ru_rsa_message *messages, size_t count,
                                               uint8_t *blocks, rsautl_error *err);

/* What one block may be labelled with, and what became of it. */
typedef struct ru_rsa_opening {
    /* The likelier one first: the OpenSSL back end spends a private operation on each it tries. */
    ru_rsa_label labels[2];
    uint8_t label_count; /* 1 or 2 */

    /* The result. Every invalid block gives the same one, all zeros, by the same path. */
    bool valid;
    uint8_t label; /* the index of the one that matched */
    size_t length; /* of the payload */
} ru_rsa_opening;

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
