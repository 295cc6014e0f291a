#include "prime/small.h"

#include <math.h>
#include <stdlib.h>

#include "base/bytes.h"

#define WHEEL 2310
#define WHEEL_ODD_PRIMES 4

rsautl_status ru_prime_list_make(uint32_t bound, ru_prime_list *list, rsautl_error *err)
{
    /* Entry i first says whether 2i + 1 is composite. The primes then gather below it. */
    const size_t odd_count = ru_div_up(bound, 2);
    uint32_t *entries = calloc(odd_count, sizeof *entries);
    *list = (ru_prime_list){entries, 0};
    if (entries == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    for (size_t i = 1; i < odd_count; i++) {
        if (entries[i] == 0) {
            const size_t prime = 2 * i + 1;
            entries[list->count++] = (uint32_t)prime;
            for (uint64_t j = (uint64_t)prime * prime / 2; j < odd_count; j += prime) {
                entries[j] = 1;
            }
        }
    }
    return RSAUTL_OK;
}

/* By Fermat's little theorem, for a prime of up to 16 bits. */
static uint32_t invert(uint32_t value, uint32_t prime)
{
    uint32_t inverse = 1;
    value %= prime;
    for (uint32_t exponent = prime - 2; exponent > 0; exponent >>= 1) {
        inverse = exponent % 2 == 1 ? inverse * value % prime : inverse;
        value = value * value % prime;
    }
    return inverse;
}

rsautl_status ru_prime_parts_init(ru_prime_parts *parts, uint32_t bound, rsautl_error *err)
{
    /* Part 0 is the base. The others go through the odd classes, one stretch after another. */
    const size_t stretches = bound / WHEEL / RU_PRIME_PART_MAX + 1;
    *parts = (ru_prime_parts){.bound = bound, .count = 1 + stretches * (WHEEL / 2)};
    const uint32_t root = (uint32_t)sqrt(bound);
    RU_TRY(ru_prime_list_make(root > 13 ? root : 13, &parts->base, err));
    for (size_t i = WHEEL_ODD_PRIMES; i < parts->base.count; i++) {
        parts->inverses[i] = (uint16_t)invert(WHEEL, parts->base.primes[i]);
    }
    return RSAUTL_OK;
}

/* Crosses out every multiple of a base prime, that prime included, among first + i * WHEEL. */
static void cross_out(const ru_prime_parts *parts, uint32_t first, uint8_t *is_prime, size_t length)
{
    memset(is_prime, 1, length);
    is_prime[0] = first != 1;
    for (size_t k = WHEEL_ODD_PRIMES; k < parts->base.count; k++) {
        const uint32_t prime = parts->base.primes[k];
        for (size_t i = (prime - first % prime) * parts->inverses[k] % prime; i < length;
             i += prime) {
            is_prime[i] = 0;
        }
    }
}

void ru_prime_parts_get(const ru_prime_parts *parts, size_t index, ru_prime_part *part)
{
    part->count = 0;
    if (index == 0) {
        part->count = parts->base.count - 1;
        memcpy(part->primes, parts->base.primes + 1, part->count * sizeof *part->primes);
        return;
    }
    const uint32_t residue = (uint32_t)((index - 1) % (WHEEL / 2) * 2 + 1);
    const uint64_t first =
        (uint64_t)((index - 1) / (WHEEL / 2)) * RU_PRIME_PART_MAX * WHEEL + residue;
    if (first > parts->bound || residue % 3 == 0 || residue % 5 == 0 || residue % 7 == 0 ||
        residue % 11 == 0) {
        return;
    }
    const size_t length = ru_clamp(RU_PRIME_PART_MAX, (parts->bound - first) / WHEEL + 1);
    cross_out(parts, (uint32_t)first, part->is_prime, length);
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        part->primes[count] = (uint32_t)(first + i * WHEEL);
        count += part->is_prime[i];
    }
    part->count = count;
}

void ru_prime_parts_clear(ru_prime_parts *parts)
{
    free(parts->base.primes);
}
