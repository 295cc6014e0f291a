/* The error for input that goes on after the end of a message, as it does on a tape or a disk. */
#ifndef RU_STREAM_TRAILING_H
#define RU_STREAM_TRAILING_H

#include "stream/source.h"

/*
 * Fails with the offset `end`, and says whether only zeros follow it. The caller may have consumed
 * bytes of `in` beyond `end`; `zeros` tells whether those were all zero. Call it only when the
 * whole message has been verified, because it vouches for the data that was given.
 */
RSAUTL_MUST_CHECK rsautl_status ru_fail_trailing(rsautl_source *in, uint64_t end, bool zeros,
                                                 rsautl_error *err);

/* Fails in that way unless `in` has ended. */
RSAUTL_MUST_CHECK rsautl_status ru_expect_end(rsautl_source *in, rsautl_error *err);

/* Whether the error is from ru_fail_trailing. */
bool ru_error_is_trailing(const rsautl_error *err);

bool ru_all_zeros(ru_span bytes);

#endif
