/*
 * Modular arithmetic on a batch of independent numbers, one in each vector lane.
 *
 * Numbers come and go as big-endian bytes. On the vector back ends only ru_mod_new allocates, no
 * call locks, and time and addresses depend only on lengths, counts and what is called public
 * below. The OpenSSL back end has one lane and is as constant-time as OpenSSL's own RSA.
 */
#ifndef RU_MODEXP_MODEXP_H
#define RU_MODEXP_MODEXP_H

#include <stdatomic.h>

#include "base/bytes.h"
#include "base/error.h"
#include "rsautl/backend.h"

#define RU_MAX_LANES 8 /* of the back ends that run on the processor */
#define RU_MAX_MODULUS_BYTES 2048

/* One implementation of the calls below. */
typedef struct ru_backend {
    rsautl_backend id;
    size_t lanes;     /* the most numbers that one call takes; fewer take just as long */
    unsigned speedup; /* roughly how many times as fast as OpenSSL it tests primes */
    const struct ru_mod_methods *methods;
    const struct ru_kernel *kernel; /* only for ru_vector_methods */
    bool is_device;                 /* it computes outside the processor, and only on request */
    rsautl_status (*start)(rsautl_error *err); /* prepares it for use, or is NULL */
} ru_backend;

/*
 * Finds a back end, or fails with RSAUTL_ERR_SYSTEM and the reason why it cannot run. The first
 * call for each runs its known-answer test. RSAUTL_BACKEND_AUTO gives the fastest that passes.
 */
RSAUTL_MUST_CHECK rsautl_status ru_backend_get(rsautl_backend id, const ru_backend **backend,
                                               rsautl_error *err);

/* Gives this processor's fastest back end. Call rsautl_backend_check before computing on it. */
const ru_backend *ru_backend_untested(void);

/* Lane i has the `length` bytes at data + i * stride, so a stride of 0 shares one number. */
typedef struct ru_numbers {
    const uint8_t *data;
    size_t length;
    size_t stride;
} ru_numbers;

static inline ru_numbers ru_shared(const uint8_t *data, size_t length)
{
    return (ru_numbers){data, length, 0};
}

static inline ru_numbers ru_each(const uint8_t *data, size_t length)
{
    return (ru_numbers){data, length, length};
}

/* A modulus for each lane, with working memory. One thread uses it at a time. */
typedef struct ru_mod ru_mod;

/* Makes one for moduli of `length` bytes, 1 to RU_MAX_MODULUS_BYTES. */
RSAUTL_MUST_CHECK rsautl_status ru_mod_new(const ru_backend *backend, size_t length, ru_mod **mod,
                                           rsautl_error *err);

/* Wipes and frees `mod`, which may be NULL. */
void ru_mod_free(ru_mod *mod);

/*
 * Once *cancel is true, ru_mod_pow and the primality tests fail with RSAUTL_ERR_TIMEOUT: on the
 * vector back ends within a few multiplications, on OpenSSL's at the next call. So may ru_mod_set,
 * which then leaves no moduli set.
 */
void ru_mod_watch(ru_mod *mod, const atomic_bool *cancel);

/*
 * In all that follow, `count` is the number of lanes in use, from 1 to the back end's.
 *
 * Sets the moduli, for the price of some 15 multiplications. Each is odd, at least 3, and of the
 * length given to ru_mod_new; how many zero bytes lead it is public. Lanes past `count` get the
 * last one, so a shared modulus needs a count of only 1.
 */
RSAUTL_MUST_CHECK rsautl_status ru_mod_set(ru_mod *mod, size_t count, ru_numbers moduli,
                                           rsautl_error *err);

/*
 * Operands have any length and value: they are reduced on the way in. `out` gets `count` results
 * back to back, each below its modulus and of the modulus's length, and may overlap the operands.
 */

/* Computes a * b + c. A `c` of length 0 is zero. */
RSAUTL_MUST_CHECK rsautl_status ru_mod_mul_add(ru_mod *mod, size_t count, uint8_t *out,
                                               ru_numbers a, ru_numbers b, ru_numbers c,
                                               rsautl_error *err);

/* Computes (a - b) * c, the step of Garner's recombination. */
RSAUTL_MUST_CHECK rsautl_status ru_mod_sub_mul(ru_mod *mod, size_t count, uint8_t *out,
                                               ru_numbers a, ru_numbers b, ru_numbers c,
                                               rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_mod_mul(ru_mod *mod, size_t count, uint8_t *out, ru_numbers a,
                                           ru_numbers b, rsautl_error *err);

/*
 * These compute a * b / R, where a must be below the modulus, and a * R. R is fixed for a back end
 * and a length. With one factor kept scaled, a product takes half the time of ru_mod_mul.
 */
RSAUTL_MUST_CHECK rsautl_status ru_mod_mul_scaled(ru_mod *mod, size_t count, uint8_t *out,
                                                  ru_numbers a, ru_numbers b, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_mod_scale(ru_mod *mod, size_t count, uint8_t *out, ru_numbers a,
                                             rsautl_error *err);

/* Computes base ^ exponent, by fixed windows with a scan of the whole table. */
RSAUTL_MUST_CHECK rsautl_status ru_mod_pow(ru_mod *mod, size_t count, uint8_t *out, ru_numbers base,
                                           ru_numbers exponent, rsautl_error *err);

/* Computes base ^ exponent for a public exponent other than 0. An exponent of 1 just reduces. */
RSAUTL_MUST_CHECK rsautl_status ru_mod_pow_public(ru_mod *mod, size_t count, uint8_t *out,
                                                  ru_numbers base, uint64_t exponent,
                                                  rsautl_error *err);

/* The tests fill passed[0] to passed[count - 1]. Those verdicts are public. */

/* Tests whether 2^(n-1) = 1 modulo n, by squarings and doublings alone. */
RSAUTL_MUST_CHECK rsautl_status ru_mod_fermat2(ru_mod *mod, size_t count, bool *passed,
                                               rsautl_error *err);

/*
 * Runs one round of Miller-Rabin; a base that is 0 modulo n fails. It is public whether 2^32
 * divides n - 1 in some lane. Random bytes 8 longer than the modulus make a uniform base.
 */
RSAUTL_MUST_CHECK rsautl_status ru_mod_miller_rabin(ru_mod *mod, size_t count, ru_numbers base,
                                                    bool *passed, rsautl_error *err);

#endif
