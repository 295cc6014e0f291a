/* Memory that is wiped before it is given back. */
#ifndef RU_BASE_MEMORY_H
#define RU_BASE_MEMORY_H

#include <stddef.h>

#define RU_ALIGNMENT 64

/* Zeroed and aligned to RU_ALIGNMENT, or NULL. Give it back with ru_free_wiped or free. */
void *ru_alloc_aligned(size_t size);

/* Zeroes in a way that the compiler cannot drop. */
void ru_wipe(void *memory, size_t size);

/* For any block from malloc's family, or NULL. */
void ru_free_wiped(void *memory, size_t size);

#endif
