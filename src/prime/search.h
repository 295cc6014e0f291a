/* Searching, beyond the public calls. These searches end before they return. */
#ifndef RU_PRIME_SEARCH_H
#define RU_PRIME_SEARCH_H

#include "rsautl/prime.h"

/* RSAUTL_ERR_USAGE where a search would refuse them. */
RSAUTL_MUST_CHECK rsautl_status ru_prime_check_size(rsautl_prime_kind kind, size_t bits,
                                                    rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_prime_find(const rsautl_prime_options *options,
                                              rsautl_group *group, rsautl_prime_progress *progress,
                                              rsautl_error *err);

/* A safe prime without the combined sieve: find a prime q, try 2q + 1, and start again. */
RSAUTL_MUST_CHECK rsautl_status ru_prime_find_naive(const rsautl_prime_options *options,
                                                    rsautl_group *group,
                                                    rsautl_prime_progress *progress,
                                                    rsautl_error *err);

#endif
