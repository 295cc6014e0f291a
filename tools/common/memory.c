#include "common/memory.h"

#include <openssl/crypto.h>
#include <stdbool.h>
#include <stdlib.h>

#include "common/signals.h"

static bool ended;

static void *checked(void *memory, size_t size)
{
    if (memory == NULL && size > 0 && !ended) {
        cli_die_out_of_memory();
    }
    return memory;
}

static void *allocate(size_t size, const char *file, int line)
{
    (void)file;
    (void)line;
    return checked(malloc(size), size);
}

static void *reallocate(void *memory, size_t size, const char *file, int line)
{
    (void)file;
    (void)line;
    return checked(realloc(memory, size), size);
}

void cli_memory_start(void)
{
    CRYPTO_set_mem_functions(allocate, reallocate, NULL);
}

void cli_memory_end(void)
{
    ended = true;
}
