/* Between big-endian bytes and the interleaved limbs of a kernel. A limb has at most 56 bits. */
#include <endian.h>

#include "modexp/vector.h"

/* At least 57 bits of a number, from bit `position` up. */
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

void ru_limbs_load(const ru_vector_mod *v, uint64_t *out, size_t count, ru_numbers in, size_t first)
{
    const size_t lanes = v->lanes;
    const size_t limbs = v->m.limbs;
    const size_t bits = v->kernel->limb_bits;
    const uint64_t mask = (UINT64_C(1) << bits) - 1;
    for (size_t lane = 0; lane < lanes; lane++) {
        const uint8_t *number = ru_lane(in, count, lane);
        for (size_t i = 0; i < limbs; i++) {
            out[i * lanes + lane] = bits_from(number, in.length, (first + i) * bits) & mask;
        }
    }
}

static void store_lane(uint8_t *out, size_t length, const uint64_t *limb, size_t lanes, size_t bits)
{
    uint64_t pending = 0;
    size_t pending_bits = 0;
    for (; length > 0; limb += lanes) {
        pending |= *limb << pending_bits;
        pending_bits += bits;
        if (length >= sizeof pending) {
            /* The bytes above the finished ones are written again later. */
            const uint64_t word = htobe64(pending);
            memcpy(out + length - sizeof word, &word, sizeof word);
        } else {
            ru_store_be(out, pending, length);
        }
        length -= ru_min(length, pending_bits / 8);
        pending >>= pending_bits / 8 * 8;
        pending_bits %= 8;
    }
}

void ru_limbs_store(const ru_vector_mod *v, uint8_t *out, size_t count, const uint64_t *in)
{
    const size_t length = v->base.length;
    for (size_t lane = 0; lane < count; lane++) {
        store_lane(out + lane * length, length, in + lane, v->lanes, v->kernel->limb_bits);
    }
}

void ru_limbs_digits(const ru_vector_mod *v, size_t count, ru_numbers in, size_t position,
                     size_t width)
{
    for (size_t lane = 0; lane < v->lanes; lane++) {
        v->digits[lane] =
            bits_from(ru_lane(in, count, lane), in.length, position) & ((1U << width) - 1);
    }
}
