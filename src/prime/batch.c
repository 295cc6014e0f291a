#include "prime/batch.h"

#include <stdlib.h>

#include "base/memory.h"

rsautl_status ru_prime_batch_init(ru_prime_batch *batch, const ru_workers *workers, size_t length,
                                  rsautl_error *err)
{
    const size_t capacity = workers->backend->lanes;
    *batch = (ru_prime_batch){
        .length = length,
        .capacity = capacity,
        .numbers = calloc(capacity, length),
        .passed = calloc(capacity, sizeof *batch->passed),
    };
    if (batch->numbers == NULL || batch->passed == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    RU_TRY(ru_mod_new(workers->backend, length, &batch->mod, err));
    ru_mod_watch(batch->mod, &workers->stopped);
    return RSAUTL_OK;
}

rsautl_status ru_prime_batch_test(ru_prime_batch *batch, rsautl_error *err)
{
    RU_TRY(ru_mod_set(batch->mod, batch->count, ru_each(batch->numbers, batch->length), err));
    return ru_mod_fermat2(batch->mod, batch->count, batch->passed, err);
}

void ru_prime_batch_clear(ru_prime_batch *batch)
{
    ru_mod_free(batch->mod);
    ru_free_wiped(batch->numbers, batch->capacity * batch->length);
    free(batch->passed);
}
