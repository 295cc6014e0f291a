#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

void *ru_alloc_aligned(size_t size)
{
    void *memory = NULL;
    if (posix_memalign(&memory, RU_ALIGNMENT, size) != 0) {
        return NULL;
    }
    return memset(memory, 0, size);
}

void ru_wipe(void *memory, size_t size)
{
    if (memory != NULL) {
        explicit_bzero(memory, size);
    }
}

void ru_free_wiped(void *memory, size_t size)
{
    ru_wipe(memory, size);
    free(memory);
}
