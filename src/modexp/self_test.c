/*
 * The known-answer test: one short exponentiation, with another modulus, base and exponent in each
 * lane. It takes microseconds, and goes through every function of a kernel and so through every
 * lane operation. All sizes run the same code, and this one has at least two blocks.
 */
#include "modexp/engine.h"

#define LENGTH 66

typedef struct question {
    uint8_t modulus[LENGTH];
    uint8_t base[LENGTH];
    uint8_t exponent[2];
} question;

/* The results modulo CHECK_MODULUS, from Python's pow(). */
#define CHECK_MODULUS ((UINT64_C(1) << 55) - 55)
static const uint64_t answers[RU_MAX_LANES] = {0x233b8e74fefc4a, 0x77510649c673c5, 0x48a3497ae0f205,
                                               0x197e8be125e304, 0x505081225b70b6, 0x09c8ed3f84d9ed,
                                               0x500be1a6a21741, 0x4bf23ddf266851};

static void make_questions(question questions[RU_MAX_LANES])
{
    uint8_t *bytes = (uint8_t *)questions;
    uint32_t state = 1;
    for (size_t i = 0; i < RU_MAX_LANES * sizeof *questions; i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = (uint8_t)(state >> 24);
    }
    for (size_t lane = 0; lane < RU_MAX_LANES; lane++) {
        questions[lane].modulus[0] |= 0x80;
        questions[lane].modulus[LENGTH - 1] |= 1;
    }
}

static rsautl_status ask(ru_mod *mod, bool *right, rsautl_error *err)
{
    const size_t lanes = ru_min(mod->engine->lanes, RU_MAX_LANES);
    question q[RU_MAX_LANES];
    uint8_t results[RU_MAX_LANES][LENGTH];
    make_questions(q);
    RU_TRY(ru_mod_set(mod, lanes, (ru_numbers){q->modulus, LENGTH, sizeof *q}, err));
    RU_TRY(ru_mod_pow(mod, lanes, results[0], (ru_numbers){q->base, LENGTH, sizeof *q},
                      (ru_numbers){q->exponent, sizeof q->exponent, sizeof *q}, err));
    *right = true;
    for (size_t lane = 0; lane < lanes; lane++) {
        uint64_t check = 0;
        for (size_t i = 0; i < LENGTH; i++) {
            check = (check << 8 | results[lane][i]) % CHECK_MODULUS;
        }
        *right = *right && check == answers[lane];
    }
    return RSAUTL_OK;
}

rsautl_status ru_engine_self_test(const ru_engine *engine, bool *right, rsautl_error *err)
{
    ru_mod *mod = NULL;
    RU_TRY(ru_mod_new(engine, LENGTH, &mod, err));
    const rsautl_status status = ask(mod, right, err);
    ru_mod_free(mod);
    return status;
}
