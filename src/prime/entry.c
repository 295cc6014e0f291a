#include "prime/entry.h"

#include <ctype.h>
#include <openssl/asn1.h>
#include <openssl/err.h>
#include <stdio.h>

#include "base/cursor.h"
#include "prime/number.h"

/* A decimal digit holds more than 3 bits. */
#define DIGITS_MAX (RSAUTL_PRIME_BITS_MAX / 3)

static rsautl_status too_large(rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_DATA, "a number has more than %d bits, which is the limit",
                   RSAUTL_PRIME_BITS_MAX);
}

static rsautl_status not_parameters(rsautl_error *err)
{
    ERR_clear_error();
    return RU_FAIL(err, RSAUTL_ERR_DATA, "not DH or DSA parameters, or damaged or cut off");
}

static rsautl_status read_integer(const ASN1_TYPE *element, rsautl_number *number,
                                  rsautl_error *err)
{
    if (element == NULL || ASN1_TYPE_get(element) != V_ASN1_INTEGER) {
        return not_parameters(err);
    }
    BIGNUM *value = ASN1_INTEGER_to_BN(element->value.integer, NULL);
    rsautl_status status = RSAUTL_OK;
    if (value == NULL) {
        status = RU_FAIL_MEMORY(err);
    } else if (BN_is_negative(value)) {
        status = RU_FAIL(err, RSAUTL_ERR_DATA, "a number is negative");
    } else if (!ru_number_from_bn(number, value)) {
        status = too_large(err);
    }
    BN_free(value);
    return status;
}

/*
 * The three forms are SEQUENCE { p, g, [exponent bits] }, { p, g, q, ... } and { p, q, g }. DSA's
 * q has 160 to 256 bits and its g is about as long as p, which tells it from X9.42 with any g.
 */
static ru_der_form guess_form(int count, const rsautl_group *read_as_x942)
{
    const size_t second = read_as_x942->g.length;
    const size_t third = read_as_x942->q.length;
    if (count <= 3 && third <= 2) {
        return RU_DER_PKCS3;
    }
    return count == 3 && second >= 20 && second <= 32 && third > 32 ? RU_DER_DSA : RU_DER_X942;
}

static rsautl_status read_sequence(const ASN1_SEQUENCE_ANY *sequence, ru_der_form form,
                                   ru_params *params, rsautl_error *err)
{
    static const struct {
        const char *name;
        int fewest;
        int most;
    } forms[] = {
        [RU_DER_PKCS3] = {"DH parameters", 2, 3},
        [RU_DER_X942] = {"X9.42 DH parameters", 3, 5},
        [RU_DER_DSA] = {"DSA parameters", 3, 3},
    };
    rsautl_group *group = &params->group;
    const int count = sk_ASN1_TYPE_num(sequence);
    RU_TRY(read_integer(sk_ASN1_TYPE_value(sequence, 0), &group->p, err));
    RU_TRY(read_integer(sk_ASN1_TYPE_value(sequence, 1), &group->g, err));
    if (count > 2) {
        RU_TRY(read_integer(sk_ASN1_TYPE_value(sequence, 2), &group->q, err));
    }
    form = form == RU_DER_UNLABELLED ? guess_form(count, group) : form;
    if (count < forms[form].fewest || count > forms[form].most) {
        return not_parameters(err);
    }
    if (form == RU_DER_DSA) {
        const rsautl_number q = group->g;
        group->g = group->q;
        group->q = q;
    }
    if (form == RU_DER_PKCS3) {
        const rsautl_number *bits = &group->q;
        params->private_bits =
            bits->length > 2 ? SIZE_MAX : (size_t)ru_load_be(bits->bytes, bits->length);
    }
    params->form = forms[form].name;
    params->has_g = true;
    params->has_q = form != RU_DER_PKCS3;
    return RSAUTL_OK;
}

rsautl_status ru_entry_from_der(ru_span *der, ru_der_form form, ru_params *params,
                                rsautl_error *err)
{
    *params = (ru_params){0};
    const uint8_t *end = der->data;
    ASN1_SEQUENCE_ANY *sequence = d2i_ASN1_SEQUENCE_ANY(NULL, &end, (long)der->length);
    if (sequence == NULL) {
        return not_parameters(err);
    }
    *der = (ru_span){end, der->length - (size_t)(end - der->data)};
    const rsautl_status status = read_sequence(sequence, form, params, err);
    sk_ASN1_TYPE_pop_free(sequence, ASN1_TYPE_free);
    return status;
}

bool ru_is_digits(ru_span text, bool hex)
{
    ru_cursor cursor = ru_cursor_over(text);
    while (cursor.rest.length > 0) {
        const int character = ru_cursor_u8(&cursor);
        if (!(hex ? isxdigit(character) : isdigit(character))) {
            return false;
        }
    }
    return text.length > 0;
}

static rsautl_status read_digits(ru_span digits, bool hex, rsautl_number *number, rsautl_error *err)
{
    if (!ru_is_digits(digits, hex)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "a field is not a %s number",
                       hex ? "hexadecimal" : "decimal");
    }
    if (digits.length > DIGITS_MAX) {
        return too_large(err);
    }
    char text[DIGITS_MAX + 1];
    snprintf(text, sizeof text, "%.*s", (int)digits.length, (const char *)digits.data);
    BIGNUM *value = NULL;
    if ((hex ? BN_hex2bn(&value, text) : BN_dec2bn(&value, text)) == 0) {
        return RU_FAIL_MEMORY(err);
    }
    const bool fits = ru_number_from_bn(number, value);
    BN_free(value);
    return fits ? RSAUTL_OK : too_large(err);
}

static bool has_value(const rsautl_number *number, uint64_t value)
{
    return number->length <= sizeof value && ru_load_be(number->bytes, number->length) == value;
}

/* The flaws are those for which sshd skips a line. */
rsautl_status ru_entry_from_moduli(const ru_span fields[RU_MODULI_FIELDS], ru_params *params,
                                   rsautl_error *err)
{
    enum {
        TIME,
        TYPE,
        TESTS,
        TRIALS,
        SIZE,
        GENERATOR,
        MODULUS
    };
    *params = (ru_params){.form = "moduli line", .has_g = true};
    rsautl_number header[GENERATOR];
    for (size_t i = TIME; i < GENERATOR; i++) {
        RU_TRY(read_digits(fields[i], false, &header[i], err));
    }
    RU_TRY(read_digits(fields[GENERATOR], true, &params->group.g, err));
    RU_TRY(read_digits(fields[MODULUS], true, &params->group.p, err));
    const rsautl_number *tests = &header[TESTS];
    if (!has_value(&header[TYPE], 2)) {
        params->flaw = "its type is not 2, a screened safe prime";
    } else if (tests->length != 1 || tests->bytes[0] % 2 == 1 || header[TRIALS].length == 0) {
        params->flaw = "it is marked as composite or untested";
    } else if (!has_value(&header[SIZE], ru_number_bits(&params->group.p) - 1)) {
        params->flaw = "its size field is not one less than the bits of p";
    }
    return RSAUTL_OK;
}

rsautl_status ru_entry_from_digits(ru_span digits, bool hex, ru_params *params, rsautl_error *err)
{
    *params = (ru_params){.form = hex ? "hexadecimal number" : "decimal number"};
    return read_digits(digits, hex, &params->group.p, err);
}
