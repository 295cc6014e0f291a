/* Trial division, for candidates that are independent of each other. They may be secret. */
#ifndef RU_PRIME_TRIAL_H
#define RU_PRIME_TRIAL_H

#include "modexp/modexp.h"

/* It is read-only once it is made, so threads can share it. */
typedef struct ru_trial ru_trial;

/* Gives the bound at which one more division costs what it saves in tests of `bits` bits. */
uint32_t ru_trial_bound(size_t bits, const ru_backend *backend);

/* Prepares to divide by the odd primes up to `bound`. */
RSAUTL_MUST_CHECK rsautl_status ru_trial_new(uint32_t bound, ru_trial **trial, rsautl_error *err);

/* It stops early at a factor. Every number that passes takes the same time and addresses. */
bool ru_trial_passes(const ru_trial *trial, ru_span n);

void ru_trial_free(ru_trial *trial);

/* Gives the mean count of odd numbers that pass the division for each prime among them. */
double ru_trial_survivors(size_t bits, uint32_t bound);

#endif
