/* Every back end's arithmetic against OpenSSL's big numbers, on random and extreme values. */
#include "support/unit.h"

#include <openssl/bn.h>

#include "support/backends.h"

#define MAX_OPERAND (3 * RU_MAX_MODULUS_BYTES)

typedef struct operand {
    ru_numbers numbers;
    uint8_t bytes[RU_MAX_LANES * MAX_OPERAND];
} operand;

typedef struct trial {
    const test_backend *backend;
    test_rng rng;
    BN_CTX *context;
    ru_mod *mod;
    size_t length;
    size_t count;
    operand n, a, b, c;
    uint8_t out[RU_MAX_LANES * RU_MAX_MODULUS_BYTES + 1];
} trial;

static trial t;

static size_t below(size_t bound)
{
    return test_random_below(&t.rng, bound);
}

/* Random, all ones, zero, a single bit, or long runs of ones and zeros. */
static void fill_extreme(uint8_t *out, size_t length)
{
    const size_t kind = below(7);
    memset(out, kind == 0 ? 0xff : 0, length);
    if (kind == 2 && length > 0) {
        out[below(2) == 0 ? length - 1 : below(length)] = (uint8_t)(1U << below(2) * below(8));
    } else if (kind == 3) {
        uint8_t run = 0xff;
        for (size_t i = 0; i < length; i++) {
            run = below(16) == 0 ? (uint8_t)~run : run;
            out[i] = run;
        }
    } else if (kind > 3) {
        test_random_fill(&t.rng, out, length);
    }
}

static void choose_shape(operand *x, size_t length)
{
    x->numbers = (ru_numbers){x->bytes, length, below(4) == 0 ? 0 : length};
}

/* Of any bit length, and now and then with zero bytes in front. */
static void choose_moduli(void)
{
    choose_shape(&t.n, t.length);
    for (size_t lane = 0; lane < t.count; lane++) {
        uint8_t *n = t.n.bytes + lane * t.length;
        const size_t zeros = below(8) == 0 ? below(ru_min(t.length, 40)) : 0;
        const size_t spare_bits = below(2) * below(8);
        fill_extreme(n, t.length);
        memset(n, 0, zeros);
        n[zeros] = (uint8_t)((n[zeros] | 0x80) >> spare_bits);
        n[t.length - 1] |= zeros == t.length - 1 ? 3 : 1;
    }
    assert_ok(ru_mod_set(t.mod, t.n.numbers.stride == 0 ? 1 : t.count, t.n.numbers, &err));
}

/* Mostly as long as the modulus, and then sometimes n or n - 1. */
static ru_numbers choose(operand *x)
{
    const size_t length = below(3) == 0 ? below(3 * t.length + 1) : t.length;
    choose_shape(x, length);
    for (size_t lane = 0; lane < t.count; lane++) {
        uint8_t *number = x->bytes + lane * length;
        fill_extreme(number, length);
        if (length == t.length && below(4) == 0) {
            memcpy(number, t.n.bytes + lane * t.n.numbers.stride, length);
            number[length - 1] ^= below(4) != 0;
        }
    }
    return x->numbers;
}

static BIGNUM *value_of(ru_numbers numbers, size_t lane)
{
    BIGNUM *value = BN_CTX_get(t.context);
    require(value != NULL);
    require(BN_bin2bn(numbers.data + lane * numbers.stride, (int)numbers.length, value) != NULL);
    return value;
}

typedef enum operation {
    MUL_ADD,
    SUB_MUL,
    POW
} operation;

static bool compute(operation op, BIGNUM *a, BIGNUM *b, const BIGNUM *c, const BIGNUM *n)
{
    switch (op) {
    case MUL_ADD:
        return BN_mul(b, a, b, t.context) && BN_mod_add(a, b, c, n, t.context);
    case SUB_MUL:
        return BN_sub(b, a, b) && BN_mod_mul(a, b, c, n, t.context);
    default:
        return BN_mod_exp(a, a, b, n, t.context);
    }
}

/* Also checks that nothing was written past the last lane in use. */
static void compare(operation op, ru_numbers a, ru_numbers b, ru_numbers c)
{
    for (size_t lane = 0; lane < t.count; lane++) {
        BN_CTX_start(t.context);
        BIGNUM *wanted = value_of(a, lane);
        require(
            compute(op, wanted, value_of(b, lane), value_of(c, lane), value_of(t.n.numbers, lane)));
        if (BN_cmp(wanted, value_of(ru_each(t.out, t.length), lane)) != 0) {
            fail_msg("%s: operation %d, %zu bytes, lane %zu of %zu", t.backend->name, op, t.length,
                     lane, t.count);
        }
        BN_CTX_end(t.context);
    }
    assert_int_equal(t.out[t.count * t.length], 0x5a);
}

static void try_products(void)
{
    const ru_numbers a = choose(&t.a), b = choose(&t.b), c = choose(&t.c);
    assert_ok(ru_mod_mul_add(t.mod, t.count, t.out, a, b, c, &err));
    compare(MUL_ADD, a, b, c);
    assert_ok(ru_mod_sub_mul(t.mod, t.count, t.out, a, b, c, &err));
    compare(SUB_MUL, a, b, c);
    assert_ok(ru_mod_scale(t.mod, t.count, t.out, a, &err));
    assert_ok(ru_mod_mul_scaled(t.mod, t.count, t.out, ru_each(t.out, t.length), b, &err));
    compare(MUL_ADD, a, b, ru_shared(t.out, 0));
}

static void try_public_exponent(uint64_t exponent)
{
    const ru_numbers base = choose(&t.a);
    ru_store_be(t.b.bytes, exponent, 8);
    assert_ok(ru_mod_pow_public(t.mod, t.count, t.out, base, exponent, &err));
    compare(POW, base, ru_shared(t.b.bytes, 8), base);
}

static void try_secret_exponent(size_t length)
{
    const ru_numbers base = choose(&t.a);
    choose_shape(&t.b, length);
    for (size_t lane = 0; lane < t.count; lane++) {
        fill_extreme(t.b.bytes + lane * length, length);
    }
    assert_ok(ru_mod_pow(t.mod, t.count, t.out, base, t.b.numbers, &err));
    compare(POW, base, t.b.numbers, base);
}

/* Runs `attempt` with several sets of moduli in one ru_mod. */
static void at_length(size_t length, size_t rounds, void (*attempt)(void))
{
    const size_t lanes = t.backend->backend->lanes;
    t.length = length;
    assert_ok(ru_mod_new(t.backend->backend, length, &t.mod, &err));
    for (size_t round = 0; round < rounds; round++) {
        t.count = round % 2 == 0 ? lanes : 1 + below(lanes);
        t.out[t.count * length] = 0x5a;
        choose_moduli();
        attempt();
    }
    ru_mod_free(t.mod);
}

static void try_everything(void)
{
    static const uint64_t exponents[] = {1, 2, 3, 17, 65537, 65538, UINT64_MAX, UINT64_C(1) << 63};
    try_products();
    try_public_exponent(exponents[below(RU_COUNT(exponents))]);
    try_public_exponent(test_random(&t.rng) >> below(64) | 1);
    try_secret_exponent(below(12));
}

static void try_briefly(void)
{
    try_products();
    try_public_exponent(3);
}

static void try_full_exponent(void)
{
    try_secret_exponent(t.length);
}

static void every_short_length(void **state)
{
    (void)state;
    for (t.backend = test_backends(); t.backend->name != NULL; t.backend++) {
        for (size_t length = 1; length <= (t.backend->plain ? 70 : 132); length++) {
            at_length(length, t.backend->plain ? 1 : 6, try_everything);
        }
    }
}

/* The longest modulus for each number of limbs leaves the least headroom; then the next one up. */
static void every_number_of_limbs(void **state)
{
    (void)state;
    for (t.backend = test_backends(); t.backend->name != NULL; t.backend++) {
        const size_t block_bits = t.backend->backend->lanes == 8 ? 10 * 52 : 6 * 29;
        const size_t longest = t.backend->plain ? 400 : RU_MAX_MODULUS_BYTES;
        for (size_t bits = block_bits; bits / 8 <= longest; bits += block_bits) {
            at_length(bits / 8 - 1, 1, try_briefly);
            if (bits < 4300) {
                at_length(bits / 8, 1, try_briefly);
            }
        }
        at_length(RU_MAX_MODULUS_BYTES, 1, try_products);
    }
}

static void sizes_of_rsa(void **state)
{
    (void)state;
    static const size_t bits[] = {512, 683, 1024, 1366, 1536, 2048, 3072, 4096};
    for (t.backend = test_backends(); t.backend->name != NULL; t.backend++) {
        for (size_t i = 0; i < RU_COUNT(bits); i++) {
            const size_t length = ru_div_up(bits[i], 8);
            at_length(length, t.backend->plain ? 1 : 4, try_everything);
            if (bits[i] <= (t.backend->plain ? 683 : 4096)) {
                at_length(length, 1, try_full_exponent);
            }
        }
    }
}

static void try_in_place(void)
{
    const ru_numbers out = ru_each(t.out, t.length);
    const ru_numbers copy = ru_each(t.a.bytes, t.length);
    test_random_fill(&t.rng, t.out, t.count * t.length);
    memcpy(t.a.bytes, t.out, t.count * t.length);
    assert_ok(ru_mod_mul(t.mod, t.count, t.out, out, out, &err));
    compare(MUL_ADD, copy, copy, ru_shared(t.out, 0));
    memcpy(t.a.bytes, t.out, t.count * t.length);
    assert_ok(ru_mod_pow(t.mod, t.count, t.out, out, out, &err));
    compare(POW, copy, copy, copy);
}

static void results_may_replace_operands(void **state)
{
    (void)state;
    for (t.backend = test_backends(); t.backend->name != NULL; t.backend++) {
        at_length(33, 2, try_in_place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_short_length),
        cmocka_unit_test(every_number_of_limbs),
        cmocka_unit_test(sizes_of_rsa),
        cmocka_unit_test(results_may_replace_operands),
    };
    t.context = BN_CTX_new();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    BN_CTX_free(t.context);
    return failures;
}
