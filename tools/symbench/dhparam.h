/* OpenSSL's search for a safe prime, as `openssl dhparam` runs it. */
#ifndef SYMBENCH_DHPARAM_H
#define SYMBENCH_DHPARAM_H

#include "base/error.h"
#include "rsautl/prime.h"

/* Sets p and q. In *progress the time of the sieve is part of that of the tests. */
RSAUTL_MUST_CHECK rsautl_status bench_dhparam_find(size_t bits, rsautl_group *group,
                                                   rsautl_prime_progress *progress,
                                                   rsautl_error *err);

/* Estimates the mean time of a search, without its confirmation, from the time of a few tests. */
RSAUTL_MUST_CHECK rsautl_status bench_dhparam_mean(size_t bits, uint64_t *nanoseconds,
                                                   rsautl_error *err);

#endif
