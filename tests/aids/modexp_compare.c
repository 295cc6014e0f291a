/*
 * modexp_compare BACKEND BITS COUNT [SEED]
 *
 * Compares COUNT public operations (e = 65537) with OpenSSL's BN_mod_exp_mont. The modulus changes
 * every 1024 operations, and a quarter of all numbers are long runs of ones and zeros.
 */
#include "support/unit.h"

#include <stdio.h>

#include <openssl/bn.h>

#include "support/backends.h"

#define EXPONENT 65537
#define OPERATIONS_PER_MODULUS 1024

typedef struct comparison {
    test_rng rng;
    size_t length;
    size_t lanes;
    ru_mod *mod;
    BN_CTX *context;
    BN_MONT_CTX *montgomery;
    BIGNUM *n, *e, *x;
} comparison;

static void draw(comparison *c, uint8_t *number)
{
    test_random_fill(&c->rng, number, c->length);
    if (test_random_below(&c->rng, 4) == 0) {
        uint8_t run = 0xff;
        for (size_t i = 0; i < c->length; i++) {
            run = number[i] < 8 ? (uint8_t)~run : run;
            number[i] = run;
        }
    }
}

static void change_modulus(comparison *c, size_t bits)
{
    uint8_t n[RU_MAX_MODULUS_BYTES];
    draw(c, n);
    n[0] = (uint8_t)((n[0] | 0x80) >> (8 * c->length - bits));
    n[c->length - 1] |= 1;
    assert_ok(ru_mod_set(c->mod, 1, ru_shared(n, c->length), &err));
    require(BN_bin2bn(n, (int)c->length, c->n) && BN_MONT_CTX_set(c->montgomery, c->n, c->context));
}

static void compare_batch(comparison *c)
{
    uint8_t in[RU_MAX_LANES * RU_MAX_MODULUS_BYTES], out[sizeof in], wanted[RU_MAX_MODULUS_BYTES];
    for (size_t lane = 0; lane < c->lanes; lane++) {
        draw(c, in + lane * c->length);
    }
    assert_ok(ru_mod_pow_public(c->mod, c->lanes, out, ru_each(in, c->length), EXPONENT, &err));
    for (size_t lane = 0; lane < c->lanes; lane++) {
        require(BN_bin2bn(in + lane * c->length, (int)c->length, c->x) &&
                BN_mod_exp_mont(c->x, c->x, c->e, c->n, c->context, c->montgomery) &&
                BN_bn2binpad(c->x, wanted, (int)c->length) > 0);
        require(memcmp(out + lane * c->length, wanted, c->length) == 0);
    }
}

int main(int argc, char **argv)
{
    const test_backend *e = test_backends();
    while (argc > 3 && e->name != NULL && strcmp(e->name, argv[1]) != 0) {
        e++;
    }
    if (argc <= 3 || e->name == NULL) {
        fputs("usage: modexp_compare BACKEND BITS COUNT [SEED], with a back end that runs here\n",
              stderr);
        return 2;
    }
    const size_t bits = strtoul(argv[2], NULL, 10), count = strtoul(argv[3], NULL, 10);
    comparison c = {
        .rng = {argc > 4 ? strtoul(argv[4], NULL, 10) : 1},
        .length = ru_div_up(bits, 8),
        .lanes = e->backend->lanes,
        .context = BN_CTX_new(),
        .montgomery = BN_MONT_CTX_new(),
        .n = BN_new(),
        .e = BN_new(),
        .x = BN_new(),
    };
    require(c.context && c.montgomery && c.n && c.e && c.x && BN_set_word(c.e, EXPONENT));
    assert_ok(ru_mod_new(e->backend, c.length, &c.mod, &err));
    size_t done = 0;
    for (; done < count; done += c.lanes) {
        if (done % OPERATIONS_PER_MODULUS == 0) {
            change_modulus(&c, bits);
        }
        compare_batch(&c);
    }
    printf("%s: %zu operations of %zu bits agree with OpenSSL\n", e->name, done, bits);
    ru_mod_free(c.mod);
    BN_CTX_free(c.context);
    BN_MONT_CTX_free(c.montgomery);
    BN_free(c.n);
    BN_free(c.e);
    BN_free(c.x);
    return 0;
}
