/* The private RSA operation on one vector of blocks: blinded, by CRT, and checked. */
#ifndef RU_RSA_PRIVATE_H
#define RU_RSA_PRIVATE_H

#include "base/random.h"
#include "rsa/block.h"

/* Only one thread may use it. */
typedef struct ru_rsa_private ru_rsa_private;

RSAUTL_MUST_CHECK rsautl_status ru_rsa_private_new(const ru_rsa *rsa, ru_rsa_private **op,
                                                   rsautl_error *err);
void ru_rsa_private_free(ru_rsa_private *op);

/*
 * Replaces `count` blocks, at most the back end's lanes and each below the modulus, with their
 * roots. It changes them only once every root has been encrypted back to its block.
 */
RSAUTL_MUST_CHECK rsautl_status ru_rsa_private_apply(ru_rsa_private *op, ru_rng *rng,
                                                     uint8_t *blocks, size_t count,
                                                     rsautl_error *err);

#endif
