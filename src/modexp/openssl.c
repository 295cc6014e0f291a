/* The back end that runs anywhere: one lane, on OpenSSL's big numbers. */
#include <stdlib.h>

#include <openssl/bn.h>

#include "modexp/backend.h"

/* BN_CTX_free wipes the numbers that the context lent. */
typedef struct bignum_mod {
    ru_mod base;
    BN_CTX *context;
    BN_MONT_CTX *montgomery;
    BIGNUM *n, *minus_one, *a, *b, *c;
} bignum_mod;

static void destroy(ru_mod *mod)
{
    bignum_mod *self = (bignum_mod *)mod;
    BN_MONT_CTX_free(self->montgomery);
    BN_CTX_free(self->context);
    free(self);
}

static bool borrow_numbers(bignum_mod *self)
{
    BIGNUM **const numbers[] = {&self->n, &self->minus_one, &self->a, &self->b, &self->c};
    BN_CTX_start(self->context);
    for (size_t i = 0; i < RU_COUNT(numbers); i++) {
        *numbers[i] = BN_CTX_get(self->context);
        if (*numbers[i] == NULL) {
            return false;
        }
        BN_set_flags(*numbers[i], BN_FLG_CONSTTIME);
    }
    return true;
}

static ru_mod *create(const ru_backend *backend, size_t length)
{
    (void)backend;
    (void)length;
    bignum_mod *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return NULL;
    }
    self->context = BN_CTX_new();
    self->montgomery = BN_MONT_CTX_new();
    if (self->context == NULL || self->montgomery == NULL || !borrow_numbers(self)) {
        destroy(&self->base);
        return NULL;
    }
    return &self->base;
}

static bool load(BIGNUM *to, ru_numbers from)
{
    if (from.length == 0) {
        BN_zero(to);
        return true;
    }
    return BN_bin2bn(from.data, (int)from.length, to) != NULL;
}

static rsautl_status status_of(bool done, rsautl_error *err)
{
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "modular arithmetic failed");
}

/* Every result is left in `a`. */
static rsautl_status store(bignum_mod *self, bool done, uint8_t *out, rsautl_error *err)
{
    return status_of(done && BN_bn2binpad(self->a, out, (int)self->base.length) >= 0, err);
}

/* a = b ^ exponent */
static bool power(bignum_mod *self, const BIGNUM *exponent)
{
    return BN_mod_exp_mont_consttime(self->a, self->b, exponent, self->n, self->context,
                                     self->montgomery);
}

static rsautl_status set(ru_mod *mod, size_t count, ru_numbers moduli, rsautl_error *err)
{
    bignum_mod *self = (bignum_mod *)mod;
    (void)count;
    return status_of(load(self->n, moduli) && BN_sub(self->minus_one, self->n, BN_value_one()) &&
                         BN_MONT_CTX_set(self->montgomery, self->n, self->context),
                     err);
}

/* R is 1 here. To subtract b it adds b * (n - 1), since the sign of a - b would show. */
static rsautl_status product(ru_mod *mod, size_t count, uint8_t *out, ru_product what,
                             rsautl_error *err)
{
    bignum_mod *self = (bignum_mod *)mod;
    (void)count;
    bool done = load(self->a, what.a) && load(self->c, what.c) &&
                (what.form == RU_SCALE ? BN_one(self->b) : load(self->b, what.b));
    if (what.form == RU_SUB_MUL) {
        done = done && BN_mul(self->b, self->b, self->minus_one, self->context) &&
               BN_add(self->b, self->b, self->a) &&
               BN_mod_mul(self->a, self->b, self->c, self->n, self->context);
    } else {
        done = done && BN_mul(self->b, self->a, self->b, self->context) &&
               BN_mod_add(self->a, self->b, self->c, self->n, self->context);
    }
    return store(self, done, out, err);
}

static rsautl_status pow_secret(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                                ru_numbers exponent, rsautl_error *err)
{
    bignum_mod *self = (bignum_mod *)mod;
    (void)count;
    const bool done = load(self->b, base) && load(self->c, exponent) && power(self, self->c);
    return store(self, done, out, err);
}

static rsautl_status pow_public(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                                uint64_t exponent, rsautl_error *err)
{
    uint8_t bytes[sizeof exponent];
    ru_store_be(bytes, exponent, sizeof bytes);
    return pow_secret(mod, count, out, base, ru_shared(bytes, sizeof bytes), err);
}

static rsautl_status fermat2(ru_mod *mod, size_t count, bool *passed, rsautl_error *err)
{
    bignum_mod *self = (bignum_mod *)mod;
    (void)count;
    RU_TRY(status_of(BN_set_word(self->b, 2) && power(self, self->minus_one), err));
    *passed = BN_is_one(self->a) != 0;
    return RSAUTL_OK;
}

static rsautl_status miller_rabin(ru_mod *mod, size_t count, ru_numbers base, bool *passed,
                                  rsautl_error *err)
{
    bignum_mod *self = (bignum_mod *)mod;
    (void)count;
    int twos = 1;
    while (twos < BN_num_bits(self->minus_one) && !BN_is_bit_set(self->minus_one, twos)) {
        twos++;
    }
    RU_TRY(status_of(load(self->b, base) && BN_rshift(self->c, self->minus_one, twos) &&
                         power(self, self->c),
                     err));
    *passed = BN_is_one(self->a) != 0;
    for (int i = 0; i < twos; i++) {
        *passed |= BN_cmp(self->a, self->minus_one) == 0;
        RU_TRY(status_of(BN_mod_sqr(self->a, self->a, self->n, self->context), err));
    }
    return RSAUTL_OK;
}

static const ru_mod_methods methods = {
    .create = create,
    .destroy = destroy,
    .set = set,
    .product = product,
    .pow = pow_secret,
    .pow_public = pow_public,
    .fermat2 = fermat2,
    .miller_rabin = miller_rabin,
};

const ru_backend ru_backend_openssl = {
    .id = RSAUTL_BACKEND_OPENSSL, .lanes = 1, .speedup = 1, .methods = &methods};
