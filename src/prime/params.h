/* Reading parameter files: PEM or DER (PKCS #3, X9.42, DSA), OpenSSH's moduli, bare numbers. */
#ifndef RU_PRIME_PARAMS_H
#define RU_PRIME_PARAMS_H

#include "prime/entry.h"

#define RU_PARAMS_FILE_MAX (16 * RU_MIB)

typedef rsautl_status (*ru_params_fn)(void *context, const ru_params *params, rsautl_error *err);

/*
 * Calls `each` for every entry, once the whole file has proved readable. RSAUTL_ERR_DATA for a
 * file that has none, is damaged, or has a number of more than RSAUTL_PRIME_BITS_MAX bits.
 */
RSAUTL_MUST_CHECK rsautl_status ru_params_read(ru_span file, ru_params_fn each, void *context,
                                               rsautl_error *err);

#endif
