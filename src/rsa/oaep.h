/* OAEP padding, in constant time, on a block of `size` bytes. */
#ifndef RU_RSA_OAEP_H
#define RU_RSA_OAEP_H

#include "base/ct.h"
#include "rsa/block.h"

#define RU_OAEP_HASH_MAX 32

static inline size_t ru_oaep_hash_size(ru_rsa_hash hash)
{
    return hash == RU_RSA_SHA1 ? 20 : 32;
}

/* For one thread. */
typedef struct ru_oaep ru_oaep;

RSAUTL_MUST_CHECK rsautl_status ru_oaep_new(ru_rsa_hash hash, size_t size, ru_oaep **oaep,
                                            rsautl_error *err);
void ru_oaep_free(ru_oaep *oaep);

/* `seed` is random and as long as the hash. */
void ru_oaep_encode(ru_oaep *oaep, const ru_rsa_message *message, const uint8_t *seed,
                    uint8_t *padded);

/*
 * Fills in the opening's result, and `payload` if the block is valid, which takes `in_range` too.
 * Only that verdict is revealed before it is known to be good. `padded` is overwritten.
 */
void ru_oaep_decode(ru_oaep *oaep, uint8_t *padded, bool in_range, ru_rsa_opening *opening,
                    uint8_t *payload);

#endif
