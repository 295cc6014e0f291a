/* What a back end implements. mod.c checks the arguments of each call before it passes it on. */
#ifndef RU_MODEXP_BACKEND_H
#define RU_MODEXP_BACKEND_H

#include "modexp/modexp.h"

/* The first member of each back end's own state. */
struct ru_mod {
    const ru_backend *backend;
    size_t length;
    const atomic_bool *cancel;
};

/* A call of ru_mod_mul_add or one of its three relatives. Operands that it lacks are empty. */
typedef struct ru_product {
    enum {
        RU_MUL_ADD,
        RU_SUB_MUL,
        RU_MUL_SCALED,
        RU_SCALE
    } form;
    ru_numbers a, b, c;
} ru_product;

/* Each does what modexp.h says of its namesake. `create` leaves the ru_mod itself to its caller. */
typedef struct ru_mod_methods {
    ru_mod *(*create)(const ru_backend *backend, size_t length);
    void (*destroy)(ru_mod *mod);
    rsautl_status (*set)(ru_mod *mod, size_t count, ru_numbers moduli, rsautl_error *err);
    rsautl_status (*product)(ru_mod *mod, size_t count, uint8_t *out, ru_product what,
                             rsautl_error *err);
    rsautl_status (*pow)(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                         ru_numbers exponent, rsautl_error *err);
    rsautl_status (*pow_public)(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                                uint64_t exponent, rsautl_error *err);
    rsautl_status (*fermat2)(ru_mod *mod, size_t count, bool *passed, rsautl_error *err);
    rsautl_status (*miller_rabin)(ru_mod *mod, size_t count, ru_numbers base, bool *passed,
                                  rsautl_error *err);
} ru_mod_methods;

/* Sets *right if every lane of the back end gives its known answer. */
RSAUTL_MUST_CHECK rsautl_status ru_backend_self_test(const ru_backend *backend, bool *right,
                                                     rsautl_error *err);

/* Fails with RSAUTL_ERR_TIMEOUT if the flag of ru_mod_watch is set. */
RSAUTL_MUST_CHECK rsautl_status ru_mod_poll(const ru_mod *mod, rsautl_error *err);

#endif
