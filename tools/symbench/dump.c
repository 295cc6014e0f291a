/* The sample for a user who names no data: a table of orders, as a database would dump it. */
#include <inttypes.h>
#include <stdio.h>

#include "symbench/sample.h"

#define ROW_MAX 512

/* Knuth's linear congruential generator, of which only the high bits are any good. */
static uint32_t next(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(*state >> 32);
}

/* A number of up to `bits` bits. Small ones are the most common, as a language's short words are.
 */
static uint32_t skewed(uint64_t *state, unsigned bits)
{
    const uint32_t width = 1 + next(state) % bits;
    return next(state) >> (32 - width);
}

/* Spells the number in syllables, and puts `after` behind it. */
static void put_word(ru_buffer *out, uint32_t number, const char *after)
{
    uint64_t letters = number;
    for (uint32_t rest = number + 1; rest > 0; rest /= 16) {
        ru_buffer_put(out, &"tnsrhldcmfpgwbvk"[next(&letters) % 16], 1);
        ru_buffer_put(out, &"eaoiu"[next(&letters) % 5], 1);
    }
    ru_buffer_put(out, after, strlen(after));
}

static void put_row(ru_buffer *out, uint32_t row, uint64_t *state)
{
    static const char *const states[] = {"delivered", "delivered", "shipped", "cancelled"};
    const uint32_t token = next(state);
    const uint32_t cents = skewed(state, 18);
    const uint32_t minute = row / 8;
    char fields[128];
    const int length = snprintf(fields, sizeof fields,
                                "%" PRIu32 "\t%08" PRIx32 "\t2024-05-%02" PRIu32 " %02" PRIu32
                                ":%02" PRIu32 ":00+00\t%s\t%" PRIu32 ".%02" PRIu32 "\tEUR\t\\N\t",
                                row, token, 1 + minute / 1440 % 31, minute / 60 % 24, minute % 60,
                                states[token % RU_COUNT(states)], cents / 100, cents % 100);
    ru_buffer_put(out, fields, (size_t)length);
    const uint32_t customer = skewed(state, 16);
    put_word(out, customer, ".");
    put_word(out, customer + 4096, "@example.com\t");
    /* Each product has a description of its own. */
    uint64_t product = skewed(state, 15);
    for (uint32_t words = 4 + next(&product) % 12; words-- > 0;) {
        put_word(out, skewed(&product, 14), words > 0 ? " " : "\n");
    }
}

rsautl_status bench_sample_dump(size_t size, ru_buffer *sample, rsautl_error *err)
{
    RU_TRY(ru_buffer_reserve(sample, size + ROW_MAX, err));
    uint64_t state = 0;
    for (uint32_t row = 1; sample->length < size; row++) {
        put_row(sample, row, &state);
    }
    sample->length = size;
    return RSAUTL_OK;
}
