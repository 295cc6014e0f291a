/* The back ends for tests to go through. */
#ifndef TEST_SUPPORT_BACKENDS_H
#define TEST_SUPPORT_BACKENDS_H

#include "modexp/modexp.h"

extern const ru_backend ru_backend_openssl;

/* The logic of the AVX2 and AVX-512 back ends in plain C: slow, but for any machine and valgrind.
 */
extern const ru_backend test_backend_plain29;
extern const ru_backend test_backend_plain52;

typedef struct test_backend {
    const char *name;
    const ru_backend *backend;
    bool plain;
} test_backend;

/*
 * The plain back ends and all that this processor runs, then one with a NULL name. None is left out
 * for failing its known-answer test.
 */
const test_backend *test_backends(void);

#endif
