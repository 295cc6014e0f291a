#include "prime/residue.h"

void ru_words_load(ru_words *words, ru_span big_endian)
{
    size_t left = big_endian.length;
    words->count = 0;
    for (; left >= sizeof(ru_word); left -= sizeof(ru_word)) {
        const uint8_t *bytes = big_endian.data + left - sizeof(ru_word);
        words->word[words->count++] = (ru_word)ru_load_be(bytes, sizeof(ru_word));
    }
    if (left > 0) {
        words->word[words->count++] = (ru_word)ru_load_be(big_endian.data, left);
    }
}

static inline ru_word high_word(ru_word a, ru_word b)
{
    return (ru_word)((ru_double_word)a * b >> RU_WORD_BITS);
}

/* One step of Hensel's division, which clears the lowest word with a multiple of the divisor. */
static inline ru_word cancel_word(ru_word word, ru_word carry, const ru_divisors *divisors,
                                  size_t which)
{
    const ru_word quotient = (word - carry) * divisors->inverse[which];
    return high_word(quotient, divisors->value[which]) + (word < carry);
}

void ru_scaled_residues(const ru_words *n, const ru_divisors *divisors, ru_word out[RU_DIVISORS])
{
    ru_word carry[RU_DIVISORS] = {0};
    for (size_t i = 0; i < n->count; i++) {
#pragma GCC unroll 4
        for (size_t k = 0; k < RU_DIVISORS; k++) {
            carry[k] = cancel_word(n->word[i], carry[k], divisors, k);
        }
    }
    memcpy(out, carry, sizeof carry);
}

/* Montgomery's product a * b / W, in place, for b below the divisor. */
static inline void multiply(ru_word a[RU_DIVISORS], const ru_word b[RU_DIVISORS],
                            const ru_divisors *divisors)
{
#pragma GCC unroll 4
    for (size_t k = 0; k < RU_DIVISORS; k++) {
        const ru_double_word product = (ru_double_word)a[k] * b[k];
        const ru_word high = (ru_word)(product >> RU_WORD_BITS);
        const ru_word excess = cancel_word((ru_word)product, 0, divisors, k);
        a[k] = high - excess + (divisors->value[k] & (0 - (ru_word)(high < excess)));
    }
}

void ru_negated_residues(const ru_words *n, const ru_divisors *divisors, ru_word out[RU_DIVISORS])
{
    /* W^2 is W in Montgomery's form. The scale W^count is made from its squares. */
    ru_word power[RU_DIVISORS];
    for (size_t k = 0; k < RU_DIVISORS; k++) {
        const ru_word divisor = divisors->value[k];
        power[k] = (ru_word)(((ru_double_word)((0 - divisor) % divisor) << RU_WORD_BITS) % divisor);
    }
    ru_scaled_residues(n, divisors, out);
    for (size_t exponent = n->count; exponent > 0; exponent >>= 1) {
        if (exponent % 2 == 1) {
            multiply(out, power, divisors);
        }
        if (exponent > 1) {
            multiply(power, power, divisors);
        }
    }
}
