/* What the programs need of the search beyond rsautl/prime.h. */
#ifndef RU_PRIME_SEARCH_H
#define RU_PRIME_SEARCH_H

#include "rsautl/prime.h"

/* Fails with RSAUTL_ERR_USAGE if a search would refuse this kind or size. */
RSAUTL_MUST_CHECK rsautl_status ru_prime_check_size(rsautl_prime_kind kind, size_t bits,
                                                    rsautl_error *err);

/*
 * Finds a group before it returns. With `naive` it finds a safe prime without the combined sieve,
 * for comparison: it finds a prime q, tries 2q + 1, and starts again.
 */
RSAUTL_MUST_CHECK rsautl_status ru_prime_find(const rsautl_prime_options *options, bool naive,
                                              rsautl_group *group, rsautl_prime_progress *progress,
                                              rsautl_error *err);

#endif
