/* The cuda back end against OpenSSL's, through whichever driver the loader finds. */
#include <stdio.h>

#include "modexp/cuda/device.h"
#include "support/rsa.h"

#define MAX_LANES 2048
#define ROOM (MAX_LANES * 2 * 33)

enum method {
    MUL_ADD,
    SUB_MUL,
    SCALED,
    POW,
    POW_PUBLIC,
    FERMAT2,
    MILLER_RABIN,
    METHOD_COUNT
};

static test_rng rng;
static const ru_backend *cuda;

/* Works in place, on a wider `a`. The tests leave their verdicts there as bools. */
static void apply(ru_mod *mod, enum method method, size_t count, uint8_t *memory, ru_numbers b)
{
    const ru_numbers a = ru_each(memory, 2 * mod->length);
    switch (method) {
    case MUL_ADD:
        assert_ok(ru_mod_mul_add(mod, count, memory, b, b, a, &err));
        break;
    case SUB_MUL:
        assert_ok(ru_mod_sub_mul(mod, count, memory, a, b, a, &err));
        break;
    case SCALED:
        assert_ok(ru_mod_scale(mod, count, memory, a, &err));
        assert_ok(ru_mod_mul_scaled(mod, count, memory, ru_each(memory, mod->length), b, &err));
        break;
    case POW:
        assert_ok(ru_mod_pow(mod, count, memory, a, b, &err));
        break;
    case POW_PUBLIC:
        assert_ok(ru_mod_pow_public(mod, count, memory, a, 65537, &err));
        break;
    case FERMAT2:
        assert_ok(ru_mod_fermat2(mod, count, (bool *)memory, &err));
        break;
    default:
        assert_ok(ru_mod_miller_rabin(mod, count, b, (bool *)memory, &err));
    }
}

/* Lanes from `moduli` on share the last modulus. Returns how many lanes passed Fermat's test. */
static size_t compare(ru_mod *ours, size_t count, size_t moduli, ru_numbers b, enum method end)
{
    static uint8_t n[ROOM], a[ROOM], got[ROOM];
    const size_t length = ours->length;
    size_t primes = 0;
    ru_mod *theirs = NULL;
    test_random_fill(&rng, n, moduli * length);
    test_random_fill(&rng, a, count * 2 * length);
    for (size_t i = 0; i < moduli; i++) {
        n[i * length] |= 2;
        n[(i + 1) * length - 1] |= 1;
    }
    assert_ok(ru_mod_new(&ru_backend_openssl, length, &theirs, &err));
    assert_ok(ru_mod_set(ours, moduli, ru_each(n, length), &err));
    for (enum method method = 0; method < end; method++) {
        const size_t width = method < FERMAT2 ? length : sizeof(bool);
        memcpy(got, a, count * 2 * length);
        apply(ours, method, count, got, b);
        for (size_t i = 0; i < count; i++) {
            uint8_t wanted[2 * RU_MAX_MODULUS_BYTES];
            memcpy(wanted, a + i * 2 * length, 2 * length);
            assert_ok(
                ru_mod_set(theirs, 1, ru_each(n + ru_min(i, moduli - 1) * length, length), &err));
            apply(theirs, method, 1, wanted, ru_shared(b.data + i * b.stride, b.length));
            assert_memory_equal(got + i * width, wanted, width);
            primes += method == FERMAT2 && wanted[0];
        }
    }
    ru_mod_free(theirs);
    return primes;
}

static void every_method_agrees_with_openssl(void **state)
{
    (void)state;
    static uint8_t b[ROOM];
    ru_mod *mod = NULL;
    test_random_fill(&rng, b, sizeof b);
    require(cuda->lanes <= MAX_LANES);

    assert_ok(ru_mod_new(cuda, 3, &mod, &err));
    compare(mod, 1, 1, ru_shared(b, 1), METHOD_COUNT);
    compare(mod, 70, 11, ru_shared(b, 9), METHOD_COUNT);
    const size_t lanes = cuda->lanes;
    assert_in_range(compare(mod, lanes, lanes, ru_each(b, 2), METHOD_COUNT), 100, 500);
    ru_mod_free(mod);

    static const size_t lengths[] = {128, 171, 256, 512, RU_MAX_MODULUS_BYTES};
    for (size_t i = 0; i < RU_COUNT(lengths); i++) {
        assert_ok(ru_mod_new(cuda, lengths[i], &mod, &err));
        compare(mod, 2 + 1024 / lengths[i], i % 2 + 1, ru_each(b, 2), FERMAT2);
        ru_mod_free(mod);
    }
}

static void an_exponent_too_long_for_one_launch(void **state)
{
    (void)state;
    uint8_t b[220];
    ru_mod *mod = NULL;
    test_random_fill(&rng, b, sizeof b);
    ru_cuda_job job = ru_cuda_job_for(1, RU_MAX_MODULUS_BYTES, sizeof b);
    ru_cuda_job_bound(&job);
    require(job.low > 0);
    assert_ok(ru_mod_new(cuda, RU_MAX_MODULUS_BYTES, &mod, &err));
    compare(mod, 1, 1, ru_shared(b, sizeof b), POW_PUBLIC);
    ru_mod_free(mod);
}

static void auto_and_encryption_stay_on_the_processor(void **state)
{
    (void)state;
    const ru_backend *best = NULL;
    ru_rsa *rsa = NULL;
    ru_key *key = test_rsa_key("wholesale/test1024.der");
    assert_ok(ru_backend_get(RSAUTL_BACKEND_AUTO, &best, &err));
    assert_ptr_not_equal(best, cuda);
    assert_ok(ru_rsa_new(key, RU_RSA_SHA256, RU_RSA_ENCRYPT, RSAUTL_BACKEND_CUDA, &rsa, &err));
    assert_int_equal(ru_rsa_backend(rsa), best->id);
    ru_rsa_free(rsa);
    ru_key_free(key);
}

/* With an argument, a machine that has no device skips the tests. */
int main(int argc, char **argv)
{
    (void)argv;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_agrees_with_openssl),
        cmocka_unit_test(an_exponent_too_long_for_one_launch),
        cmocka_unit_test(auto_and_encryption_stay_on_the_processor),
    };
    if (ru_backend_get(RSAUTL_BACKEND_CUDA, &cuda, &err) != RSAUTL_OK) {
        rsautl_error reason;
        const bool skips = argc > 1 && ru_cuda_start(&reason) != RSAUTL_OK;
        printf("%s: %s\n", skips ? "SKIPPED: needs a GPU" : "FAILED", err.message);
        return skips ? 77 : 1;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
