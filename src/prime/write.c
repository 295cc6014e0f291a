/* A group as text. */
#include <openssl/asn1.h>
#include <openssl/pem.h>
#include <time.h>

#include "prime/number.h"

static bool push_integer(ASN1_SEQUENCE_ANY *sequence, const rsautl_number *number)
{
    ASN1_TYPE *element = ASN1_TYPE_new();
    ASN1_INTEGER *integer = ASN1_INTEGER_new();
    const bool pushed = element != NULL && integer != NULL &&
                        ASN1_STRING_set(integer, number->bytes, (int)number->length) &&
                        ASN1_TYPE_set1(element, V_ASN1_INTEGER, integer) &&
                        sk_ASN1_TYPE_push(sequence, element) > 0;
    ASN1_INTEGER_free(integer);
    if (!pushed) {
        ASN1_TYPE_free(element);
    }
    return pushed;
}

/* PKCS #3 is SEQUENCE { p, g }, and X9.42 (RFC 3279) adds q. */
static bool print_pem(BIO *text, const rsautl_group *group)
{
    const bool safe = ru_group_is_safe_form(group);
    ASN1_SEQUENCE_ANY *sequence = sk_ASN1_TYPE_new_null();
    const bool built = sequence != NULL && push_integer(sequence, &group->p) &&
                       push_integer(sequence, &group->g) &&
                       (safe || push_integer(sequence, &group->q));
    unsigned char *der = NULL;
    const int length = built ? i2d_ASN1_SEQUENCE_ANY(sequence, &der) : 0;
    const char *label = safe ? PEM_STRING_DHPARAMS : PEM_STRING_DHXPARAMS;
    const bool printed = length > 0 && PEM_write_bio(text, label, "", der, length) > 0;
    OPENSSL_free(der);
    sk_ASN1_TYPE_pop_free(sequence, ASN1_TYPE_free);
    return printed;
}

static bool print_number(BIO *text, const rsautl_number *number, char *(*digits_of)(const BIGNUM *),
                         const char *end)
{
    BIGNUM *value = ru_number_to_bn(number, NULL);
    char *digits = value != NULL ? digits_of(value) : NULL;
    /* Hexadecimal comes padded to whole bytes. */
    const bool printed =
        digits != NULL && BIO_printf(text, "%s%s", digits + (digits[0] == '0'), end) > 0;
    OPENSSL_free(digits);
    BN_free(value);
    return printed;
}

/* moduli(5): type 2 is a safe prime, and tests 6 are the sieve and Miller-Rabin. */
static bool print_moduli(BIO *text, const rsautl_group *group)
{
    const time_t now = time(NULL);
    struct tm utc;
    char stamp[32];
    return gmtime_r(&now, &utc) != NULL &&
           strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", &utc) > 0 &&
           BIO_printf(text, "%s 2 6 %d %d ", stamp, RSAUTL_MODULI_ROUNDS,
                      (int)ru_number_bits(&group->p) - 1) > 0 &&
           print_number(text, &group->g, BN_bn2hex, " ") &&
           print_number(text, &group->p, BN_bn2hex, "\n");
}

static bool print_group(BIO *text, const rsautl_group *group, rsautl_group_format format)
{
    switch (format) {
    case RSAUTL_GROUP_HEX:
        return print_number(text, &group->p, BN_bn2hex, "\n");
    case RSAUTL_GROUP_DEC:
        return print_number(text, &group->p, BN_bn2dec, "\n");
    case RSAUTL_GROUP_MODULI:
        return print_moduli(text, group);
    default:
        return print_pem(text, group);
    }
}

rsautl_status rsautl_group_write(const rsautl_group *group, rsautl_group_format format,
                                 rsautl_sink *sink, rsautl_error *err)
{
    if ((unsigned)format > RSAUTL_GROUP_MODULI) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "unknown format for a group");
    }
    if (format == RSAUTL_GROUP_MODULI && !ru_group_is_safe_form(group)) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "a moduli file holds safe primes only");
    }
    BIO *text = BIO_new(BIO_s_mem());
    char *data = NULL;
    const long length =
        text != NULL && print_group(text, group, format) ? BIO_get_mem_data(text, &data) : 0;
    const rsautl_status status = length > 0 ? rsautl_sink_write(sink, data, (size_t)length, err)
                                            : RU_FAIL_OPENSSL(err, "cannot encode the group");
    BIO_free(text);
    return status;
}
