/*
 * age's armor, which is strict PEM: padded base64 in lines of 64 between a BEGIN and an END line.
 * Only CRLF, and blanks around the block, are tolerated. Both streams borrow the one they wrap.
 */
#ifndef RU_FORMAT_AGE_ARMOR_H
#define RU_FORMAT_AGE_ARMOR_H

#include "chunk/chunk.h"

#define RU_AGE_ARMOR_LABEL "AGE ENCRYPTED FILE"

/* The most blanks before the block, and again after it. */
#define RU_AGE_ARMOR_BLANKS_MAX 1024

/* Peeks at `in`. */
RSAUTL_MUST_CHECK rsautl_status ru_age_armor_detect(rsautl_source *in, bool *found,
                                                    rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_age_armor_sink(rsautl_pool *pool, rsautl_sink *out,
                                                  rsautl_sink **sink, rsautl_error *err);

/* Gives the binary file within `in`. If `in` has no armor, it leaves *source as it is. */
RSAUTL_MUST_CHECK rsautl_status ru_age_armor_source(rsautl_source *in, rsautl_source **source,
                                                    rsautl_error *err);

#endif
