#include "format/age/bech32.h"

#include "base/ct.h"
#include "base/text.h"

enum {
    CHECKSUM_LENGTH = 6,
    CASE_BIT = 'a' ^ 'A'
};

static const uint8_t alphabet[] = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";

static ru_mask is_between(size_t byte, size_t first, size_t last)
{
    return ~ru_ct_less(byte, first) & ru_ct_less(byte, last + 1);
}

static size_t to_lower(size_t byte)
{
    return byte | (is_between(byte, 'A', 'Z') & CASE_BIT);
}

/* One step of the checksum, which is a remainder of polynomials over GF(32). */
static size_t absorb(size_t checksum, size_t value)
{
    static const uint32_t generator[] = {0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd,
                                         0x2a1462b3};
    size_t next = (checksum & 0x1ffffff) << 5 ^ value;
    for (size_t i = 0; i < RU_COUNT(generator); i++) {
        next ^= generator[i] & ru_ct_opaque(0 - (checksum >> (25 + i) & 1));
    }
    return next;
}

static size_t absorb_prefix(ru_span prefix)
{
    size_t checksum = 1;
    for (size_t i = 0; i < prefix.length; i++) {
        checksum = absorb(checksum, to_lower(prefix.data[i]) >> 5);
    }
    checksum = absorb(checksum, 0);
    for (size_t i = 0; i < prefix.length; i++) {
        checksum = absorb(checksum, prefix.data[i] & 31U);
    }
    return checksum;
}

static void put_character(ru_buffer *out, size_t value, ru_mask upper)
{
    size_t byte = 0;
    for (size_t i = 0; i < 32; i++) {
        byte |= alphabet[i] & ru_ct_equal(i, value);
    }
    ru_buffer_put_be(out, byte ^ (upper & is_between(byte, 'a', 'z') & CASE_BIT), 1);
}

void ru_bech32_put(ru_buffer *out, const char *prefix, ru_span bytes)
{
    const ru_mask upper = is_between((uint8_t)prefix[0], 'A', 'Z');
    size_t checksum = absorb_prefix(ru_span_of(prefix));
    ru_buffer_put_span(out, ru_span_of(prefix));
    ru_buffer_put(out, "1", 1);
    for (size_t bit = 0; bit < 8 * bytes.length; bit += 5) {
        const size_t at = bit / 8;
        const size_t pair =
            (size_t)bytes.data[at] << 8 | (at + 1 < bytes.length ? bytes.data[at + 1] : 0U);
        const size_t value = pair >> (11 - bit % 8) & 31;
        checksum = absorb(checksum, value);
        put_character(out, value, upper);
    }
    for (size_t i = 0; i < CHECKSUM_LENGTH; i++) {
        checksum = absorb(checksum, i == CHECKSUM_LENGTH - 1);
    }
    for (size_t i = CHECKSUM_LENGTH; i-- > 0;) {
        put_character(out, checksum >> (5 * i) & 31, upper);
    }
}

/* Clears *valid for a byte that is not in the alphabet. */
static size_t value_of(size_t byte, ru_mask *valid)
{
    size_t value = 0;
    ru_mask found = 0;
    for (size_t i = 0; i < 32; i++) {
        const ru_mask equal = ru_ct_equal(alphabet[i], to_lower(byte));
        value |= i & equal;
        found |= equal;
    }
    *valid &= found;
    return value;
}

bool ru_bech32_decode(ru_span text, ru_span *prefix, ru_buffer *out)
{
    size_t separator = 0;
    ru_mask valid = ~(ru_mask)0;
    ru_mask has_upper = 0;
    ru_mask has_lower = 0;
    for (size_t i = 0; i < text.length; i++) {
        separator = ru_ct_select(ru_ct_equal(text.data[i], '1'), i, separator);
        valid &= is_between(text.data[i], '!', '~');
        has_upper |= is_between(text.data[i], 'A', 'Z');
        has_lower |= is_between(text.data[i], 'a', 'z');
    }
    RU_DECLASSIFY(&separator, sizeof separator);
    *prefix = (ru_span){text.data, separator};
    if (separator == 0 || text.length - separator <= CHECKSUM_LENGTH) {
        return false;
    }
    size_t checksum = absorb_prefix(*prefix);
    size_t pending = 0; /* the bits that do not yet make a byte */
    size_t pending_count = 0;
    for (size_t i = separator + 1; i < text.length; i++) {
        const size_t value = value_of(text.data[i], &valid);
        checksum = absorb(checksum, value);
        if (i < text.length - CHECKSUM_LENGTH) {
            pending = pending << 5 | value;
            pending_count += 5;
        }
        if (pending_count >= 8) {
            pending_count -= 8;
            ru_buffer_put_be(out, pending >> pending_count, 1);
            pending &= ((size_t)1 << pending_count) - 1;
        }
    }
    valid &= ~(has_upper & has_lower) & ru_ct_equal(checksum, 1) & ru_ct_is_zero(pending);
    return ru_ct_reveal(valid) && pending_count < 5 && !out->failed;
}
