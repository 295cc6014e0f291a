#include "prime/number.h"

#include "base/bytes.h"

size_t ru_number_bits(const rsautl_number *number)
{
    if (number->length == 0) {
        return 0;
    }
    size_t bits = 8 * (number->length - 1);
    for (unsigned top = number->bytes[0]; top != 0; top >>= 1) {
        bits++;
    }
    return bits;
}

bool ru_number_equal(const rsautl_number *a, const rsautl_number *b)
{
    return ru_span_equal((ru_span){a->bytes, a->length}, (ru_span){b->bytes, b->length});
}

BIGNUM *ru_number_to_bn(const rsautl_number *number, BIGNUM *out)
{
    return BN_bin2bn(number->bytes, (int)number->length, out);
}

bool ru_number_from_bn(rsautl_number *number, const BIGNUM *value)
{
    if (BN_is_negative(value) || BN_num_bits(value) > RSAUTL_PRIME_BITS_MAX) {
        return false;
    }
    number->length = (size_t)BN_bn2bin(value, number->bytes);
    return true;
}

void ru_number_halve(rsautl_number *half, const rsautl_number *number)
{
    size_t length = 0;
    unsigned carry = 0;
    for (size_t i = 0; i < number->length; i++) {
        const unsigned both = carry << 8 | number->bytes[i];
        carry = both & 1;
        if (length > 0 || both > 1) {
            half->bytes[length++] = (uint8_t)(both >> 1);
        }
    }
    half->length = length;
}

bool ru_group_is_safe_form(const rsautl_group *group)
{
    rsautl_number half;
    ru_number_halve(&half, &group->p);
    return ru_number_equal(&half, &group->q);
}

BN_CTX *ru_scratch_new(BIGNUM **numbers, size_t count)
{
    BN_CTX *scratch = BN_CTX_new();
    if (scratch == NULL) {
        return NULL;
    }
    BN_CTX_start(scratch);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = BN_CTX_get(scratch);
        if (numbers[i] == NULL) {
            BN_CTX_free(scratch);
            return NULL;
        }
    }
    return scratch;
}
