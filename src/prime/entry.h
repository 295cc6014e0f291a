/* One entry of a parameter file. Each call fills all of *params but its line. */
#ifndef RU_PRIME_ENTRY_H
#define RU_PRIME_ENTRY_H

#include "base/bytes.h"
#include "base/error.h"
#include "rsautl/prime.h"

/* What a file claims. None of it has been checked. */
typedef struct ru_params {
    rsautl_group group;
    bool has_q;
    bool has_g;
    size_t private_bits; /* the length that PKCS #3 asks private values to have, or 0 */
    const char *form;    /* such as "DH parameters" */
    const char *flaw;    /* what is wrong with the fields around the numbers, or NULL */
    size_t line;         /* where the entry starts; 0 in DER */
} ru_params;

typedef enum ru_der_form {
    RU_DER_UNLABELLED,
    RU_DER_PKCS3,
    RU_DER_X942,
    RU_DER_DSA
} ru_der_form;

/* Takes one structure off the front of *der. */
RSAUTL_MUST_CHECK rsautl_status ru_entry_from_der(ru_span *der, ru_der_form form, ru_params *params,
                                                  rsautl_error *err);

#define RU_MODULI_FIELDS 7

RSAUTL_MUST_CHECK rsautl_status ru_entry_from_moduli(const ru_span fields[RU_MODULI_FIELDS],
                                                     ru_params *params, rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_entry_from_digits(ru_span digits, bool hex, ru_params *params,
                                                     rsautl_error *err);

/* Whether there is at least one digit, and nothing else. */
bool ru_is_digits(ru_span text, bool hex);

#endif
