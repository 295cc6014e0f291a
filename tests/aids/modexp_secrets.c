/*
 * modexp_secrets [branch | address]
 *
 * Runs every call of every vector back end with moduli, operands and exponents marked undefined, so
 * that valgrind reports any branch or address that depends on them. An argument plants such a leak
 * in a kernel.
 */
#include "support/unit.h"

#include <stdio.h>

#include "base/ct.h"
#include "modexp/backend.h"
#include "modexp/kernel.h"
#include "support/backends.h"

#define MAX_LENGTH 256

static void exercise(const ru_backend *backend, size_t length, bool test_primality)
{
    static uint8_t moduli[RU_MAX_LANES * MAX_LENGTH], operands[RU_MAX_LANES * 2 * MAX_LENGTH];
    static uint8_t out[RU_MAX_LANES * MAX_LENGTH];
    const size_t lanes = backend->lanes;
    test_rng rng = {length};
    test_random_fill(&rng, moduli, sizeof moduli);
    test_random_fill(&rng, operands, sizeof operands);
    for (size_t lane = 0; lane < lanes; lane++) {
        moduli[(lane + 1) * length - 1] |= 1;
    }
    RU_CLASSIFY(moduli, sizeof moduli);
    RU_CLASSIFY(operands, sizeof operands);

    const ru_numbers x = ru_each(operands, length), wide = ru_each(operands, 2 * length);
    bool passed[RU_MAX_LANES];
    ru_mod *mod = NULL;
    assert_ok(ru_mod_new(backend, length, &mod, &err));
    assert_ok(ru_mod_set(mod, lanes, ru_each(moduli, length), &err));
    assert_ok(ru_mod_mul_add(mod, lanes, out, wide, x, x, &err));
    assert_ok(ru_mod_sub_mul(mod, lanes, out, x, x, x, &err));
    assert_ok(ru_mod_scale(mod, lanes, out, x, &err));
    assert_ok(ru_mod_mul_scaled(mod, lanes, out, x, x, &err));
    assert_ok(ru_mod_pow_public(mod, lanes, out, x, 7, &err));
    assert_ok(ru_mod_pow(mod, lanes - 1, out, x, ru_each(operands, 1), &err));
    if (test_primality) {
        assert_ok(ru_mod_fermat2(mod, lanes, passed, &err));
        assert_ok(ru_mod_miller_rabin(mod, lanes, x, passed, &err));
    }
    ru_mod_free(mod);
}

static void branching_square(const ru_montgomery *m, void *out, const void *a)
{
    if (*(const uint64_t *)a % 2 == 1) {
        test_backend_plain29.kernel->square(m, out, a);
    }
}

static void indexing_get(const ru_montgomery *m, void *out, const void *table, size_t entries,
                         const void *indices)
{
    test_backend_plain29.kernel->table_get(m, out, table, entries, indices);
    *(uint64_t *)out = ((const uint64_t *)table)[*(const uint64_t *)indices];
}

static void exercise_leak(const char *leak)
{
    ru_backend backend = test_backend_plain29;
    ru_kernel kernel = *backend.kernel;
    backend.kernel = &kernel;
    if (strcmp(leak, "branch") == 0) {
        kernel.square = branching_square;
    } else {
        kernel.table_get = indexing_get;
    }
    exercise(&backend, 8, false);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        exercise_leak(argv[1]);
        return 0;
    }
    for (const test_backend *e = test_backends(); e->name != NULL; e++) {
        if (e->backend->kernel != NULL) {
            puts(e->name);
            exercise(e->backend, e->plain ? 8 : 24, true);
            exercise(e->backend, 128, false);
            if (e->backend != &test_backend_plain52) {
                exercise(e->backend, MAX_LENGTH, false);
            }
        }
    }
    return 0;
}
