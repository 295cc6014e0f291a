#include "prime/range.h"

#include "base/bytes.h"
#include "prime/number.h"

/* The least t, at most 2^32, for which t^factors has at least `bits` bits. */
static bool least_root(size_t factors, size_t bits, uint64_t *root)
{
    BIGNUM *power = BN_new();
    bool computed = power != NULL;
    uint32_t too_small = 0;
    for (uint32_t bit = UINT32_C(1) << 31; computed && bit != 0; bit >>= 1) {
        computed = BN_one(power);
        for (size_t i = 0; computed && i < factors; i++) {
            computed = BN_mul_word(power, too_small | bit);
        }
        too_small |= (size_t)BN_num_bits(power) < bits ? bit : 0;
    }
    BN_free(power);
    *root = (uint64_t)too_small + 1;
    return computed;
}

rsautl_status ru_range_init(ru_range *range, size_t product_bits, size_t factors, rsautl_error *err)
{
    const size_t bits = ru_div_up(product_bits, factors);
    const size_t top_bits = product_bits - factors * (bits - 32);
    uint64_t low = 0;
    uint64_t too_high = 0;
    RU_TRY_BN(least_root(factors, top_bits, &low) && least_root(factors, top_bits + 1, &too_high),
              err);
    /* The span is 2 short: 1 for the bits after the first 32, and 1 for what a search adds. */
    *range = (ru_range){bits, ru_div_up(bits, 8), (uint32_t)low, (uint32_t)(too_high - 2 - low)};
    return RSAUTL_OK;
}

void ru_range_shape(const ru_range *range, uint8_t *bytes)
{
    /* A fraction of 64 bits, times the span. */
    const uint64_t upper = ru_load_be(bytes + range->length, 4) * range->span;
    const uint64_t lower = ru_load_be(bytes + range->length + 4, 4) * range->span;
    const uint64_t top = range->low + ((upper + (lower >> 32)) >> 32);
    /* Five bytes hold the leading zeros, the top and this many bits more. */
    const size_t kept = 8 - (8 * range->length - range->bits);
    ru_store_be(bytes, top << kept | (bytes[4] & ((1U << kept) - 1)), 5);
    bytes[range->length - 1] |= 1;
}
