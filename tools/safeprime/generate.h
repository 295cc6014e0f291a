/* Running the searches, with their progress, deadline, fallback and profile. */
#ifndef SAFEPRIME_GENERATE_H
#define SAFEPRIME_GENERATE_H

#include "request.h"

/*
 * Writes the primes to `out`. If time runs out it writes none, except under --keep-partial: it then
 * fails all the same, and *is_partial says that there are some to commit.
 */
RSAUTL_MUST_CHECK rsautl_status generate(const request *asked, rsautl_sink *out, bool *is_partial,
                                         rsautl_error *err);

/* Whether a search ran out of time and was left to stop by itself. */
bool search_was_abandoned(void);

#endif
