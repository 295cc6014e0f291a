/* The table of back ends, and the checks that each must pass before it is used. */
#ifndef RU_MODEXP_TABLE_H
#define RU_MODEXP_TABLE_H

#include "modexp/modexp.h"

typedef struct ru_backend_row {
    const char *name;
    const ru_backend *backend; /* NULL if this build lacks it */
    bool (*supported)(void);   /* NULL if any processor will do */
    const char *needs;         /* what is missing when it cannot run */
    rsautl_backend id;
    atomic_bool passed; /* its known-answer test */
} ru_backend_row;

/* Does what ru_backend_get does, over the given rows. The fastest comes first. */
RSAUTL_MUST_CHECK rsautl_status ru_backend_choose(ru_backend_row *rows, size_t count,
                                                  rsautl_backend id, const ru_backend **backend,
                                                  rsautl_error *err);

#endif
