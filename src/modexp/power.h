/* The exponentiations of the vector back ends, and the primality tests that are made of them. */
#ifndef RU_MODEXP_POWER_H
#define RU_MODEXP_POWER_H

#include "modexp/limbs.h"

/* Sets x to the Montgomery form of 2^exponent, below 32n. The exponent has at most `bits` bits. */
RSAUTL_MUST_CHECK rsautl_status ru_vector_power_of_two(const ru_vector_mod *v, uint64_t *x,
                                                       size_t count, ru_numbers exponent,
                                                       size_t bits, rsautl_error *err);

/* These are the methods of the same names in ru_mod_methods. */
rsautl_status ru_vector_pow(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                            ru_numbers exponent, rsautl_error *err);
rsautl_status ru_vector_pow_public(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                                   uint64_t exponent, rsautl_error *err);
rsautl_status ru_vector_fermat2(ru_mod *mod, size_t count, bool *passed, rsautl_error *err);
rsautl_status ru_vector_miller_rabin(ru_mod *mod, size_t count, ru_numbers base, bool *passed,
                                     rsautl_error *err);

#endif
