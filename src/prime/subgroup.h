/* The groups of Schnorr and of Lim and Lee, in which p - 1 is built from smaller primes. */
#ifndef RU_PRIME_SUBGROUP_H
#define RU_PRIME_SUBGROUP_H

#include "prime/paramgen.h"

RSAUTL_MUST_CHECK rsautl_status ru_method_limlee(ru_paramgen *gen, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_method_schnorr(ru_paramgen *gen, rsautl_error *err);

#endif
