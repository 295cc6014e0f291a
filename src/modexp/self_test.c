/*
 * The known-answer test, with other numbers in each lane. A short exponentiation goes through every
 * function of a kernel, and so through every lane operation; a cube of longer numbers reaches the
 * second method of multiplication. Together they take some tens of microseconds.
 */
#include "modexp/backend.h"

#define SHORT_LENGTH 66
#define LONG_LENGTH 260

typedef struct question {
    uint8_t modulus[LONG_LENGTH];
    uint8_t base[LONG_LENGTH];
    uint8_t exponent[2];
} question;

/* The bytes of both results, as one number modulo CHECK_MODULUS. From Python's pow(). */
#define CHECK_MODULUS ((UINT64_C(1) << 55) - 55)
static const uint64_t answers[RU_MAX_LANES] = {0x76ce488871a98c, 0x0580985c48ac29, 0x53a9ded526df40,
                                               0x20bf50a5f9252f, 0x3d6f262b6fd6ba, 0x6a778f7ed6afdd,
                                               0x22f916b4476952, 0x5856d88cf38148};

static void make_questions(question q[RU_MAX_LANES])
{
    uint8_t *bytes = (uint8_t *)q;
    uint32_t state = 1;
    for (size_t i = 0; i < RU_MAX_LANES * sizeof *q; i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = (uint8_t)(state >> 24);
    }
    for (size_t lane = 0; lane < RU_MAX_LANES; lane++) {
        q[lane].modulus[0] |= 0x80;
        q[lane].modulus[SHORT_LENGTH - 1] |= 1;
        q[lane].modulus[LONG_LENGTH - 1] |= 1;
    }
}

static rsautl_status ask(ru_mod *mod, size_t lanes, const question *q, uint64_t *checks,
                         rsautl_error *err)
{
    const size_t length = mod->length;
    const ru_numbers base = {q->base, length, sizeof *q};
    const ru_numbers exponent = {q->exponent, sizeof q->exponent, sizeof *q};
    uint8_t results[RU_MAX_LANES * LONG_LENGTH];
    RU_TRY(ru_mod_set(mod, lanes, (ru_numbers){q->modulus, length, sizeof *q}, err));
    RU_TRY(length == SHORT_LENGTH ? ru_mod_pow(mod, lanes, results, base, exponent, err)
                                  : ru_mod_pow_public(mod, lanes, results, base, 3, err));
    for (size_t i = 0; i < length; i++) {
        for (size_t lane = 0; lane < lanes; lane++) {
            checks[lane] = (checks[lane] << 8 | results[lane * length + i]) % CHECK_MODULUS;
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_backend_self_test(const ru_backend *backend, bool *right, rsautl_error *err)
{
    static const size_t lengths[] = {SHORT_LENGTH, LONG_LENGTH};
    const size_t lanes = ru_min(backend->lanes, RU_MAX_LANES);
    question questions[RU_MAX_LANES];
    uint64_t checks[RU_MAX_LANES] = {0};
    make_questions(questions);
    for (size_t i = 0; i < RU_COUNT(lengths); i++) {
        ru_mod *mod = NULL;
        RU_TRY(ru_mod_new(backend, lengths[i], &mod, err));
        const rsautl_status status = ask(mod, lanes, questions, checks, err);
        ru_mod_free(mod);
        RU_TRY(status);
    }
    *right = memcmp(checks, answers, lanes * sizeof *checks) == 0;
    return RSAUTL_OK;
}
