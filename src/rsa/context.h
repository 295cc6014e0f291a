/* The inside of a ru_rsa: a key's numbers, copied out of OpenSSL, and the path chosen for it. */
#ifndef RU_RSA_CONTEXT_H
#define RU_RSA_CONTEXT_H

#include "key/numbers.h"
#include "modexp/modexp.h"
#include "rsa/block.h"

/* One prime's share of a private key. The numbers are big-endian and `length` bytes long. */
typedef struct ru_rsa_factor {
    size_t length;
    uint8_t prime[RU_RSA_BLOCK_MAX];
    uint8_t exponent[RU_RSA_BLOCK_MAX];    /* (d - 1) mod (prime - 1); private.c says why */
    uint8_t coefficient[RU_RSA_BLOCK_MAX]; /* 1 / (the primes before it) mod prime */
} ru_rsa_factor;

struct ru_rsa {
    const ru_key *key;
    ru_rsa_hash hash;
    ru_rsa_direction direction;
    const ru_backend *backend; /* of the tuned path, or NULL */
    size_t tuned_from;         /* fewer blocks than this go to OpenSSL */
    size_t block_size;
    size_t payload_size;
    uint8_t modulus[RU_RSA_BLOCK_MAX]; /* big-endian, as long as a block */
    uint64_t exponent;
    size_t factor_count; /* 0 unless the tuned path decrypts */
    ru_rsa_factor factors[RU_RSA_PRIMES_MAX];
};

/* Fills in the modulus and the exponent. */
RSAUTL_MUST_CHECK rsautl_status ru_rsa_read_public(ru_rsa *rsa, rsautl_error *err);

/* Fills in the factors, or returns false if the tuned path cannot take them. */
bool ru_rsa_read_factors(ru_rsa *rsa);

static inline bool ru_rsa_in_range(const ru_rsa *rsa, const uint8_t *block)
{
    return memcmp(block, rsa->modulus, rsa->block_size) < 0;
}

/*
 * Copies a block for decryption. One that is out of range becomes a number that is not, to be
 * decrypted like any other and then refused, so that it takes the same time.
 */
static inline void ru_rsa_admit(const ru_rsa *rsa, const uint8_t *block, uint8_t *copy)
{
    memcpy(copy, block, rsa->block_size);
    if (!ru_rsa_in_range(rsa, block)) {
        copy[0] = 0;
    }
}

static inline void ru_rsa_refuse(ru_rsa_opening *opening)
{
    opening->valid = false;
    opening->label = 0;
    opening->length = 0;
}

#endif
