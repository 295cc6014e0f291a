/* A file on a medium that may have bad sectors. */
#ifndef RU_RECOVERY_MEDIUM_H
#define RU_RECOVERY_MEDIUM_H

#include <sys/stat.h>

#include "base/error.h"
#include "recovery/layout.h"

/* How many sectors are read at a time: few enough to stay in the processor's cache. */
#define RU_BLOCK_SECTORS ((size_t)64)
#define RU_BLOCK_SIZE (RU_BLOCK_SECTORS * RU_SECTOR)

typedef struct ru_medium {
    int fd; /* -1 until it is open */
    char *name;
    uint64_t length;
} ru_medium;

/* NULL is standard input. What cannot seek is copied to a scratch file. Close it in any case. */
RSAUTL_MUST_CHECK rsautl_status ru_medium_open(ru_medium *medium, const char *path,
                                               rsautl_error *err);
void ru_medium_close(ru_medium *medium);

/*
 * Reads up to RU_BLOCK_SIZE bytes, and says for each sector of them whether all of it came. Zeros
 * stand for what is unreadable or past the end of the file, and fill up the last sector.
 */
RSAUTL_MUST_CHECK rsautl_status ru_medium_read(const ru_medium *medium, uint64_t offset,
                                               size_t length, uint8_t *buffer,
                                               bool complete[RU_BLOCK_SECTORS], rsautl_error *err);

/* Whether `file` describes this same file. */
bool ru_medium_is(const ru_medium *medium, const struct stat *file);

#endif
