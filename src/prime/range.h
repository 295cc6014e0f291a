/* Where primes are drawn from, so that their product has exactly the bits asked for. */
#ifndef RU_PRIME_RANGE_H
#define RU_PRIME_RANGE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* The numbers of `bits` bits whose first 32 are from `low` to low + span - 1. */
typedef struct ru_range {
    size_t bits;
    size_t length; /* in bytes */
    uint32_t low;
    uint32_t span;
} ru_range;

/*
 * Any `factors` numbers of the range multiply to `product_bits` bits, also after adding up to
 * 2^(bits - 32) to each. For two, the range starts at sqrt(2) * 2^(bits - 1). Each has 64 bits or
 * more.
 */
RSAUTL_MUST_CHECK rsautl_status ru_range_init(ru_range *range, size_t product_bits, size_t factors,
                                              rsautl_error *err);

#define RU_RANGE_EXTRA 8

/*
 * Turns range->length + RU_RANGE_EXTRA random bytes into an odd number of the range, which then
 * takes the first range->length of them. Constant-time.
 */
void ru_range_shape(const ru_range *range, uint8_t *bytes);

#endif
