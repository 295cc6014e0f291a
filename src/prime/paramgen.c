#include "prime/paramgen.h"

#include "base/hash.h"
#include "base/random.h"
#include "prime/number.h"

static rsautl_status shake(ru_span first, ru_span second, uint8_t *out, size_t length,
                           rsautl_error *err)
{
    return ru_shake256((const ru_span[]){first, second}, 2, out, length, err);
}

static rsautl_status derive_key(const rsautl_prime_options *options, uint8_t *key,
                                rsautl_error *err)
{
    enum {
        KIND = 9,
        BITS = KIND + 1,
        INDEX = BITS + 2,
        END = INDEX + 8
    };
    uint8_t header[END] = "safeprime";
    ru_store_be(header + KIND, options->kind, BITS - KIND);
    ru_store_be(header + BITS, options->bits, INDEX - BITS);
    ru_store_be(header + INDEX, options->index, END - INDEX);
    return shake((ru_span){header, END}, (ru_span){options->seed, options->seed_length}, key,
                 RU_PARAMGEN_KEY_SIZE, err);
}

rsautl_status ru_paramgen_init(ru_paramgen *gen, const rsautl_prime_options *options,
                               rsautl_error *err)
{
    RU_TRY(ru_backend_get(options->backend, &gen->workers.backend, err));
    gen->workers.pool = ru_pool_for_bits(options->pool, options->bits);
    gen->bits = options->bits;
    gen->rounds = options->rounds;
    return options->seed_length > 0 ? derive_key(options, gen->key, err)
                                    : ru_random(gen->key, sizeof gen->key, err);
}

static rsautl_status run_method(ru_paramgen *gen, ru_method method, rsautl_group *group,
                                rsautl_error *err)
{
    RU_TRY(method(gen, err));
    RU_TRY_BN(ru_number_from_bn(&group->p, gen->p) && ru_number_from_bn(&group->q, gen->q) &&
                  ru_number_from_bn(&group->g, gen->g),
              err);
    return RSAUTL_OK;
}

rsautl_status ru_paramgen_run(ru_paramgen *gen, ru_method method, rsautl_group *group,
                              rsautl_error *err)
{
    BIGNUM *numbers[3];
    gen->scratch = ru_scratch_new(numbers, RU_COUNT(numbers));
    if (gen->scratch == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    gen->p = numbers[0];
    gen->q = numbers[1];
    gen->g = numbers[2];
    const rsautl_status status = run_method(gen, method, group, err);
    BN_CTX_free(gen->scratch);
    return status;
}

rsautl_status ru_paramgen_draw(ru_paramgen *gen, const ru_range *range, BIGNUM *out,
                               rsautl_error *err)
{
    uint8_t counter[8];
    uint8_t bytes[RSAUTL_PRIME_BITS_MAX / 8 + RU_RANGE_EXTRA];
    ru_store_be(counter, gen->draws++, sizeof counter);
    RU_TRY(shake((ru_span){gen->key, sizeof gen->key}, (ru_span){counter, sizeof counter}, bytes,
                 range->length + RU_RANGE_EXTRA, err));
    ru_range_shape(range, bytes);
    RU_TRY_BN(BN_bin2bn(bytes, (int)range->length, out), err);
    return RSAUTL_OK;
}

bool ru_progression_number(const void *context, size_t index, bool second, BIGNUM *out,
                           BN_CTX *scratch)
{
    (void)scratch;
    const ru_progression *progression = context;
    return BN_copy(out, progression->step) && BN_mul_word(out, (BN_ULONG)index) &&
           BN_add(out, out, progression->start) &&
           (!second || (BN_lshift1(out, out) && BN_add_word(out, 1)));
}
