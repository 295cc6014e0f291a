/* The engines for tests to go through. */
#ifndef TEST_SUPPORT_ENGINES_H
#define TEST_SUPPORT_ENGINES_H

#include "modexp/modexp.h"

/* The logic of the AVX2 and AVX-512 engines in plain C: slow, but for any machine and valgrind. */
extern const ru_engine test_engine_plain29;
extern const ru_engine test_engine_plain52;

typedef struct test_engine {
    const char *name;
    const ru_engine *engine;
    bool plain;
} test_engine;

/*
 * The plain engines and all that this processor runs, then one with a NULL name. None is left out
 * for failing its known-answer test.
 */
const test_engine *test_engines(void);

#endif
