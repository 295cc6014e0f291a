#include "modexp/limbs.h"

#include <endian.h>

/* Gives at least 57 bits of a number, from bit `position` up. A limb has at most 56. */
static inline uint64_t bits_from(const uint8_t *number, size_t length, size_t position)
{
    const size_t rest = length - ru_min(length, position / 8);
    uint64_t word;
    if (rest >= sizeof word) {
        memcpy(&word, number + rest - sizeof word, sizeof word);
        word = be64toh(word);
    } else {
        word = ru_load_be(number, rest);
    }
    return word >> position % 8;
}

/* The lanes are the inner loop, since they share all the arithmetic on positions. */
void ru_limbs_load(const ru_vector_mod *v, uint64_t *out, size_t count, ru_numbers in, size_t first)
{
    const size_t lanes = v->lanes;
    const size_t bits = v->kernel->limb_bits;
    const size_t end = (first + v->m.limbs) * bits;
    const uint64_t mask = (UINT64_C(1) << bits) - 1;
    const uint8_t *numbers[RU_MAX_LANES];
    for (size_t lane = 0; lane < lanes; lane++) {
        numbers[lane] = ru_lane(in, count, lane);
    }
    size_t position = first * bits;
    for (; position < end && position / 8 + 8 <= in.length; position += bits) {
        const size_t offset = in.length - 8 - position / 8;
        for (size_t lane = 0; lane < lanes; lane++) {
            *out++ = bits_from(numbers[lane] + offset, 8, position % 8) & mask;
        }
    }
    for (; position < end; position += bits) {
        for (size_t lane = 0; lane < lanes; lane++) {
            *out++ = bits_from(numbers[lane], in.length, position) & mask;
        }
    }
}

/*
 * Each limb is written from the start of the byte that it begins in, with the top of the limb
 * before it. The next limb overwrites the bytes that this leaves unfinished.
 */
void ru_limbs_store(const ru_vector_mod *v, uint8_t *out, size_t count, const uint64_t *in)
{
    const size_t lanes = v->lanes;
    const size_t bits = v->kernel->limb_bits;
    const size_t length = v->base.length;
    const uint64_t *before = in;
    for (size_t position = 0; position / 8 < length; position += bits, before = in, in += lanes) {
        const size_t rest = length - position / 8;
        const size_t shift = position % 8;
        for (size_t lane = 0; lane < count; lane++) {
            const uint64_t word = in[lane] << shift | before[lane] >> (bits - shift);
            if (rest >= sizeof word) {
                const uint64_t big_endian = htobe64(word);
                memcpy(out + lane * length + rest - sizeof word, &big_endian, sizeof word);
            } else {
                ru_store_be(out + lane * length, word, rest);
            }
        }
    }
}

void ru_limbs_digits(const ru_vector_mod *v, size_t count, ru_numbers in, size_t position,
                     size_t width)
{
    uint64_t *const digits = v->digits;
    uint64_t digit = 0;
    for (size_t lane = 0, lanes = v->lanes; lane < lanes; lane++) {
        if (lane == 0 || in.stride != 0) {
            digit = bits_from(ru_lane(in, count, lane), in.length, position) & ((1U << width) - 1);
        }
        digits[lane] = digit;
    }
}

void ru_vector_load(const ru_vector_mod *v, uint64_t *out, size_t count, ru_numbers in)
{
    if (in.length <= v->base.length) {
        ru_limbs_load(v, out, count, in, 0);
        return;
    }
    /* Horner's rule in base R, on the value divided by R. */
    memset(out, 0, v->number_size);
    for (size_t i = ru_div_up(8 * in.length, v->m.limbs * v->kernel->limb_bits); i-- > 0;) {
        ru_limbs_load(v, v->piece, count, in, i * v->m.limbs);
        v->kernel->multiply(&v->m, out, out, v->r_squared, v->piece);
    }
    ru_vector_multiply(v, out, out, v->r_squared);
}

void ru_vector_settle(const ru_vector_mod *v, uint64_t *x)
{
    v->kernel->subtract_n(&v->m, x);
    v->kernel->subtract_n(&v->m, x);
    v->kernel->subtract_n(&v->m, x);
}

void ru_vector_store(const ru_vector_mod *v, uint8_t *out, size_t count, uint64_t *x)
{
    ru_vector_settle(v, x);
    ru_limbs_store(v, out, count, x);
}
