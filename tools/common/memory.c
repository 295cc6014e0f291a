#include "common/memory.h"

#include <malloc.h>
#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>

#include "common/signals.h"

static void *allocate(size_t size, const char *file, int line)
{
    (void)file;
    (void)line;
    void *memory = malloc(size);
    if (memory == NULL && size > 0) {
        cli_die_out_of_memory();
    }
    return memory;
}

static void release(void *memory, const char *file, int line)
{
    (void)file;
    (void)line;
    if (memory != NULL) {
        explicit_bzero(memory, malloc_usable_size(memory));
        free(memory);
    }
}

/* realloc would free the old block, or the part that is cut off, without wiping it. */
static void *reallocate(void *memory, size_t size, const char *file, int line)
{
    void *moved = size > 0 ? allocate(size, file, line) : NULL;
    if (moved != NULL && memory != NULL) {
        const size_t old_size = malloc_usable_size(memory);
        memcpy(moved, memory, old_size < size ? old_size : size);
    }
    release(memory, file, line);
    return moved;
}

void cli_memory_start(void)
{
    CRYPTO_set_mem_functions(allocate, reallocate, release);
    /* OpenSSL's clean-up at exit allocates, and so could turn a finished job into exit 4. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
}
