/* The inside of a ru_rsa, for the files of this folder. */
#ifndef RU_RSA_SHARED_H
#define RU_RSA_SHARED_H

#include "rsa/rsa.h"

struct ru_rsa {
    const ru_key *key;
    ru_rsa_hash hash;
    ru_rsa_direction direction;
    rsautl_backend backend;
    size_t block_size;
    size_t payload_size;
    size_t batch_size;
    uint8_t modulus[RU_RSA_BLOCK_MAX]; /* big-endian, as long as a block */
};

/*
 * Copies a block and returns whether it is below the modulus. One that is not becomes a number
 * that is, to be decrypted like any other and then refused, so that it takes the same time.
 */
static inline bool ru_rsa_admit(const ru_rsa *rsa, const uint8_t *block, uint8_t *copy)
{
    const bool below = memcmp(block, rsa->modulus, rsa->block_size) < 0;
    memcpy(copy, block, rsa->block_size);
    if (!below) {
        copy[0] = 0;
    }
    return below;
}

static inline void ru_rsa_refuse(ru_rsa_opening *opening)
{
    opening->valid = false;
    opening->label = 0;
    opening->length = 0;
}

#endif
