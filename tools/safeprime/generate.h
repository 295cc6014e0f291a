/* Running the searches, with their progress, deadline, fallback and profile. */
#ifndef SAFEPRIME_GENERATE_H
#define SAFEPRIME_GENERATE_H

#include "request.h"

/* Writes the primes to `out`, or nothing if time runs out. */
RSAUTL_MUST_CHECK rsautl_status generate(const request *asked, rsautl_sink *out, rsautl_error *err);

/* Whether a search ran out of time and was left to stop by itself. */
bool search_was_abandoned(void);

#endif
