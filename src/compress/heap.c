#include "compress/heap.h"

#include <stddef.h>
#include <stdlib.h>

#include "base/memory.h"

/* Stands before each block, because neither library gives the size when it frees one. */
typedef union header {
    size_t size;
    max_align_t alignment;
} header;

/* The libraries ask for a few megabytes at most, whatever the data says. */
static void *allocate(void *unused, unsigned count, unsigned size)
{
    (void)unused;
    const size_t total = sizeof(header) + (size_t)count * size;
    header *block = malloc(total);
    if (block == NULL) {
        return NULL;
    }
    block->size = total;
    return block + 1;
}

static void *allocate_signed(void *unused, int count, int size)
{
    return allocate(unused, (unsigned)count, (unsigned)size);
}

static void release(void *unused, void *memory)
{
    (void)unused;
    if (memory != NULL) {
        header *block = (header *)memory - 1;
        ru_free_wiped(block, block->size);
    }
}

z_stream ru_wiping_z_stream(void)
{
    return (z_stream){.zalloc = allocate, .zfree = release};
}

bz_stream ru_wiping_bz_stream(void)
{
    return (bz_stream){.bzalloc = allocate_signed, .bzfree = release};
}
