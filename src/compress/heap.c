#include "compress/heap.h"

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"

/*
 * A block beyond this is the window of a `zstd --long` stream. malloc gives it straight back to the
 * kernel, and wiping it would touch gigabytes that may never have been used.
 */
#define WIPED_MAX ((size_t)256 << 20)

/* Stands before each block, because the libraries do not give the size when they free one. */
typedef union header {
    size_t size;
    max_align_t alignment;
} header;

static void *allocate_size(void *unused, size_t size)
{
    (void)unused;
    header *block = size <= SIZE_MAX - sizeof(header) ? malloc(sizeof(header) + size) : NULL;
    if (block == NULL) {
        return NULL;
    }
    block->size = sizeof(header) + size;
    return block + 1;
}

/* zlib and libbz2 ask for a few megabytes at most, whatever the data says. */
static void *allocate(void *unused, unsigned count, unsigned size)
{
    return allocate_size(unused, (size_t)count * size);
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
        ru_free_wiped(block, block->size <= WIPED_MAX ? block->size : 0);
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

ZSTD_customMem ru_wiping_zstd_memory(void)
{
    return (ZSTD_customMem){allocate_size, release, NULL};
}
