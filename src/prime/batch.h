/* One thread's candidates on their way into the lanes of the base-2 test. */
#ifndef RU_PRIME_BATCH_H
#define RU_PRIME_BATCH_H

#include "prime/crew.h"

typedef struct ru_batch {
    ru_mod *mod;
    size_t length;   /* of each number, in bytes */
    size_t capacity; /* the engine's lanes */
    size_t count;    /* the owner's to set */
    uint8_t *numbers;
    bool *passed;
} ru_batch;

/* Clear the batch after a failure too. */
RSAUTL_MUST_CHECK rsautl_status ru_batch_init(ru_batch *batch, const ru_crew *crew, size_t length,
                                              rsautl_error *err);

static inline uint8_t *ru_batch_number(const ru_batch *batch, size_t lane)
{
    return batch->numbers + lane * batch->length;
}

/* Sets `passed` for the first `count` numbers. */
RSAUTL_MUST_CHECK rsautl_status ru_batch_test(ru_batch *batch, rsautl_error *err);

/* Wipes and frees. */
void ru_batch_clear(ru_batch *batch);

#endif
