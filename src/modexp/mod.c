/* The calls of modexp.h. Each checks its arguments and then goes to the back end. */
#include "modexp/backend.h"

rsautl_status ru_mod_new(const ru_backend *backend, size_t length, ru_mod **mod, rsautl_error *err)
{
    if (length == 0 || length > RU_MAX_MODULUS_BYTES) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "a modulus has 1 to %d bytes, not %zu",
                       RU_MAX_MODULUS_BYTES, length);
    }
    *mod = backend->methods->create(backend, length);
    if (*mod == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    **mod = (ru_mod){backend, length, NULL};
    return RSAUTL_OK;
}

void ru_mod_free(ru_mod *mod)
{
    if (mod != NULL) {
        mod->backend->methods->destroy(mod);
    }
}

void ru_mod_watch(ru_mod *mod, const atomic_bool *cancel)
{
    mod->cancel = cancel;
}

rsautl_status ru_mod_poll(const ru_mod *mod, rsautl_error *err)
{
    if (mod->cancel != NULL && atomic_load_explicit(mod->cancel, memory_order_relaxed)) {
        return RU_FAIL(err, RSAUTL_ERR_TIMEOUT, "cancelled");
    }
    return RSAUTL_OK;
}

static rsautl_status check_count(const ru_mod *mod, size_t count, rsautl_error *err)
{
    if (count == 0 || count > mod->backend->lanes) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "a batch has 1 to %zu numbers, not %zu",
                       mod->backend->lanes, count);
    }
    return RSAUTL_OK;
}

rsautl_status ru_mod_set(ru_mod *mod, size_t count, ru_numbers moduli, rsautl_error *err)
{
    RU_TRY(check_count(mod, count, err));
    if (moduli.length != mod->length) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "the moduli have %zu bytes, not %zu", moduli.length,
                       mod->length);
    }
    return mod->backend->methods->set(mod, count, moduli, err);
}

static rsautl_status product(ru_mod *mod, size_t count, uint8_t *out, ru_product what,
                             rsautl_error *err)
{
    RU_TRY(check_count(mod, count, err));
    return mod->backend->methods->product(mod, count, out, what, err);
}

rsautl_status ru_mod_mul_add(ru_mod *mod, size_t count, uint8_t *out, ru_numbers a, ru_numbers b,
                             ru_numbers c, rsautl_error *err)
{
    return product(mod, count, out, (ru_product){RU_MUL_ADD, a, b, c}, err);
}

rsautl_status ru_mod_sub_mul(ru_mod *mod, size_t count, uint8_t *out, ru_numbers a, ru_numbers b,
                             ru_numbers c, rsautl_error *err)
{
    return product(mod, count, out, (ru_product){RU_SUB_MUL, a, b, c}, err);
}

rsautl_status ru_mod_mul(ru_mod *mod, size_t count, uint8_t *out, ru_numbers a, ru_numbers b,
                         rsautl_error *err)
{
    return product(mod, count, out, (ru_product){RU_MUL_ADD, .a = a, .b = b}, err);
}

rsautl_status ru_mod_mul_scaled(ru_mod *mod, size_t count, uint8_t *out, ru_numbers a, ru_numbers b,
                                rsautl_error *err)
{
    return product(mod, count, out, (ru_product){RU_MUL_SCALED, .a = a, .b = b}, err);
}

rsautl_status ru_mod_scale(ru_mod *mod, size_t count, uint8_t *out, ru_numbers a, rsautl_error *err)
{
    return product(mod, count, out, (ru_product){RU_SCALE, .a = a}, err);
}

rsautl_status ru_mod_pow(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                         ru_numbers exponent, rsautl_error *err)
{
    RU_TRY(check_count(mod, count, err));
    RU_TRY(ru_mod_poll(mod, err));
    return mod->backend->methods->pow(mod, count, out, base, exponent, err);
}

rsautl_status ru_mod_pow_public(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                                uint64_t exponent, rsautl_error *err)
{
    RU_TRY(check_count(mod, count, err));
    if (exponent == 0) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "a public exponent cannot be 0");
    }
    return mod->backend->methods->pow_public(mod, count, out, base, exponent, err);
}

rsautl_status ru_mod_fermat2(ru_mod *mod, size_t count, bool *passed, rsautl_error *err)
{
    RU_TRY(check_count(mod, count, err));
    RU_TRY(ru_mod_poll(mod, err));
    return mod->backend->methods->fermat2(mod, count, passed, err);
}

rsautl_status ru_mod_miller_rabin(ru_mod *mod, size_t count, ru_numbers base, bool *passed,
                                  rsautl_error *err)
{
    RU_TRY(check_count(mod, count, err));
    RU_TRY(ru_mod_poll(mod, err));
    return mod->backend->methods->miller_rabin(mod, count, base, passed, err);
}
