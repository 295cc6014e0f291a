/* A batch holds one thread's candidates for the base-2 test, one for each lane. */
#ifndef RU_PRIME_BATCH_H
#define RU_PRIME_BATCH_H

#include "prime/workers.h"

typedef struct ru_prime_batch {
    ru_mod *mod;
    size_t length;   /* of each number, in bytes */
    size_t capacity; /* the back end's lanes */
    size_t count;    /* of the lanes in use, which the owner sets */
    uint8_t *numbers;
    bool *passed;
} ru_prime_batch;

/* Clear the batch after a failure too. */
RSAUTL_MUST_CHECK rsautl_status ru_prime_batch_init(ru_prime_batch *batch,
                                                    const ru_workers *workers, size_t length,
                                                    rsautl_error *err);

static inline uint8_t *ru_prime_batch_number(const ru_prime_batch *batch, size_t lane)
{
    return batch->numbers + lane * batch->length;
}

/* Sets `passed` for the first `count` numbers. */
RSAUTL_MUST_CHECK rsautl_status ru_prime_batch_test(ru_prime_batch *batch, rsautl_error *err);

/* Wipes and frees. */
void ru_prime_batch_clear(ru_prime_batch *batch);

#endif
