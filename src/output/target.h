/* What an output path leads to. */
#ifndef RU_OUTPUT_TARGET_H
#define RU_OUTPUT_TARGET_H

#include <limits.h>
#include <sys/stat.h>

#include "base/error.h"

typedef enum ru_target_kind {
    RU_TARGET_MISSING,
    RU_TARGET_FILE,      /* a regular file, to be replaced */
    RU_TARGET_SPECIAL,   /* a FIFO, a device, or another process's descriptor */
    RU_TARGET_DESCRIPTOR /* one of our own, as /dev/stdout is */
} ru_target_kind;

typedef struct ru_target {
    ru_target_kind kind;
    struct stat status; /* unless it is missing */
    int descriptor;
    /* Where a regular or missing file is, behind any symbolic links. */
    char folder[PATH_MAX];
    char name[NAME_MAX + 1];
} ru_target;

RSAUTL_MUST_CHECK rsautl_status ru_target_find(const char *path, ru_target *target,
                                               rsautl_error *err);

#endif
