/*
 * The back ends as they were compiled, on the processor itself: valgrind cannot run AVX-512. The
 * trap flag interrupts after every instruction, and their addresses must not depend on the numbers.
 */
#include "support/unit.h"

#include <signal.h>
#include <stdio.h>
#include <ucontext.h>

#include "modexp/backend.h"
#include "modexp/kernel.h"

#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) &&              \
    !defined(__SANITIZE_THREAD__)

#define TRAP_FLAG 0x100
#define MAX_LENGTH 256

static volatile sig_atomic_t tracing;
static volatile uint64_t path; /* a hash of the addresses so far */

static void on_trap(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (tracing) {
        path = (path ^ (uint64_t)registers[REG_RIP]) * UINT64_C(0x100000001b3);
        registers[REG_EFL] |= TRAP_FLAG;
    } else {
        registers[REG_EFL] &= ~TRAP_FLAG;
    }
}

/* Seed 0 stands for moduli of all ones and operands of zero. */
__attribute__((noinline)) static uint64_t path_of(ru_mod *mod, uint64_t seed)
{
    static uint8_t moduli[RU_MAX_LANES * MAX_LENGTH], operands[RU_MAX_LANES * MAX_LENGTH];
    const size_t lanes = mod->backend->lanes;
    memset(moduli, 0xff, sizeof moduli);
    memset(operands, 0, sizeof operands);
    if (seed != 0) {
        test_random_fill(&(test_rng){seed}, moduli, sizeof moduli);
        test_random_fill(&(test_rng){~seed}, operands, sizeof operands);
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        moduli[lane * mod->length] |= 1;
        moduli[(lane + 1) * mod->length - 1] |= 1;
    }
    const ru_numbers base = ru_each(operands, mod->length);
    assert_ok(ru_mod_set(mod, lanes, ru_each(moduli, mod->length), &err));
    path = 0;
    tracing = true;
    __asm__ volatile("int3" ::: "memory");
    const rsautl_status status = ru_mod_pow(mod, lanes, moduli, base, ru_each(operands, 1), &err);
    tracing = false;
    assert_ok(status);
    return path;
}

static bool takes_one_path(const ru_backend *backend, size_t length)
{
    const struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO};
    ru_mod *mod = NULL;
    require(sigaction(SIGTRAP, &action, NULL) == 0);
    assert_ok(ru_mod_new(backend, length, &mod, &err));
    const bool same = path_of(mod, 0) == path_of(mod, 1);
    ru_mod_free(mod);
    return same;
}

static const ru_backend *fastest(void)
{
    const ru_backend *backend = NULL;
    assert_ok(ru_backend_get(RSAUTL_BACKEND_AUTO, &backend, &err));
    if (backend->kernel == NULL) {
        puts("SKIPPED: needs AVX2");
        exit(77);
    }
    return backend;
}

static void the_path_does_not_depend_on_the_numbers(void **state)
{
    (void)state;
    assert_true(takes_one_path(fastest(), 128));
}

static const ru_kernel *honest;

static void branching_square(const ru_montgomery *m, void *out, const void *a)
{
    if (*(const uint64_t *)a % 2 == 1) {
        honest->square(m, out, a);
    }
}

static void a_planted_branch_is_caught(void **state)
{
    (void)state;
    ru_backend backend = *fastest();
    ru_kernel kernel = *backend.kernel;
    honest = backend.kernel;
    kernel.square = branching_square;
    backend.kernel = &kernel;
    assert_false(takes_one_path(&backend, 8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_path_does_not_depend_on_the_numbers),
        cmocka_unit_test(a_planted_branch_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    puts("SKIPPED: a sanitizer adds branches of its own");
#else
    puts("SKIPPED: needs AVX2 and the optimiser");
#endif
    return 77;
}

#endif
