/* One entry of a parameter file. Each call fills all of *params but its line. */
#ifndef RU_PRIME_ENTRY_H
#define RU_PRIME_ENTRY_H

#include "prime/params.h"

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
