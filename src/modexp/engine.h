/* What stands behind modexp.h. */
#ifndef RU_MODEXP_ENGINE_H
#define RU_MODEXP_ENGINE_H

#include "modexp/modexp.h"

/* The first member of each engine's own state. */
struct ru_mod {
    const ru_engine *engine;
    size_t length;
    const atomic_bool *cancel;
};

/* Each does what modexp.h says of its namesake. `create` leaves the ru_mod itself to its caller. */
typedef struct ru_mod_methods {
    ru_mod *(*create)(const ru_engine *engine, size_t length);
    void (*destroy)(ru_mod *mod);
    rsautl_status (*set)(ru_mod *mod, size_t count, ru_numbers moduli, rsautl_error *err);
    rsautl_status (*mul_add)(ru_mod *mod, size_t count, uint8_t *out, ru_numbers a, ru_numbers b,
                             ru_numbers c, rsautl_error *err);
    rsautl_status (*sub_mul)(ru_mod *mod, size_t count, uint8_t *out, ru_numbers a, ru_numbers b,
                             ru_numbers c, rsautl_error *err);
    rsautl_status (*mul_scaled)(ru_mod *mod, size_t count, uint8_t *out, ru_numbers a, ru_numbers b,
                                rsautl_error *err);
    rsautl_status (*scale)(ru_mod *mod, size_t count, uint8_t *out, ru_numbers a,
                           rsautl_error *err);
    rsautl_status (*pow)(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                         ru_numbers exponent, rsautl_error *err);
    rsautl_status (*pow_public)(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                                uint64_t exponent, rsautl_error *err);
    rsautl_status (*fermat2)(ru_mod *mod, size_t count, bool *passed, rsautl_error *err);
    rsautl_status (*miller_rabin)(ru_mod *mod, size_t count, ru_numbers base, bool *passed,
                                  rsautl_error *err);
} ru_mod_methods;

struct ru_engine {
    rsautl_backend backend;
    size_t lanes;
    const ru_mod_methods *methods;
    const struct ru_kernel *kernel; /* for ru_vector_methods */
};

extern const ru_mod_methods ru_vector_methods;

extern const ru_engine ru_engine_openssl;
#ifdef __x86_64__
extern const ru_engine ru_engine_avx2;
extern const ru_engine ru_engine_avx512;
#endif

/* Sets *right if every lane of the engine gives its known answer. */
RSAUTL_MUST_CHECK rsautl_status ru_engine_self_test(const ru_engine *engine, bool *right,
                                                    rsautl_error *err);

/* A back end that might run here. */
typedef struct ru_engine_choice {
    rsautl_backend backend;
    const ru_engine *engine; /* NULL if it is not in this build */
    bool (*supported)(void); /* NULL if it runs anywhere */
    const char *needs;
    atomic_bool passed;
} ru_engine_choice;

/* ru_engine_get over the given choices, which have the fastest first. */
RSAUTL_MUST_CHECK rsautl_status ru_engine_choose(ru_engine_choice *choices, size_t count,
                                                 rsautl_backend backend, const ru_engine **engine,
                                                 rsautl_error *err);

/* RSAUTL_ERR_TIMEOUT if the flag of ru_mod_watch is set. */
RSAUTL_MUST_CHECK rsautl_status ru_mod_poll(const ru_mod *mod, rsautl_error *err);

#endif
