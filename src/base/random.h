/* Random bytes from OpenSSL. */
#ifndef RU_BASE_RANDOM_H
#define RU_BASE_RANDOM_H

#include <stddef.h>

#include "base/error.h"

/* This uses the shared generator, which takes locks. For each block of a file, use a ru_rng. */
RSAUTL_MUST_CHECK rsautl_status ru_random(void *out, size_t length, rsautl_error *err);

/* A generator for one thread: seeded by the system, with no parent and so no lock. */
typedef struct ru_rng ru_rng;

RSAUTL_MUST_CHECK rsautl_status ru_rng_new(ru_rng **rng, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_rng_fill(ru_rng *rng, void *out, size_t length,
                                            rsautl_error *err);
void ru_rng_free(ru_rng *rng);

#endif
