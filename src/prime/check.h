/* Judging parameters that anyone may have made, with OpenSSL's arithmetic alone. */
#ifndef RU_PRIME_CHECK_H
#define RU_PRIME_CHECK_H

#include "prime/params.h"

typedef struct ru_verdict {
    const char *flaw; /* why the parameters are bad, such as "p is not prime"; NULL if good */
    const char *name; /* of the named group with this p, or NULL */
    bool safe;        /* p is a safe prime */
} ru_verdict;

/*
 * Without q, p must be a safe prime, and g may be anything from 2 to p - 2. With q, both must be
 * prime, g must have order q, and q 160 bits or more unless p is safe. A length that is
 * stated for private values must be safe too. Bad parameters are a verdict, not an error.
 * The prime of a named group is not tested again.
 */
RSAUTL_MUST_CHECK rsautl_status ru_params_check(const ru_params *params, rsautl_pool *pool,
                                                ru_verdict *verdict, rsautl_error *err);

#endif
