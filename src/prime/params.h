/* Reading parameter files: PEM or DER (PKCS #3, X9.42, DSA), OpenSSH's moduli, bare numbers. */
#ifndef RU_PRIME_PARAMS_H
#define RU_PRIME_PARAMS_H

#include "base/bytes.h"
#include "base/error.h"
#include "rsautl/prime.h"

#define RU_PARAMS_FILE_MAX (16 * RU_MIB)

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

typedef rsautl_status (*ru_params_fn)(void *context, const ru_params *params, rsautl_error *err);

/*
 * Calls `each` for every entry, once the whole file has proved readable. RSAUTL_ERR_DATA for a
 * file that has none, is damaged, or has a number of more than RSAUTL_PRIME_BITS_MAX bits.
 */
RSAUTL_MUST_CHECK rsautl_status ru_params_read(ru_span file, ru_params_fn each, void *context,
                                               rsautl_error *err);

#endif
