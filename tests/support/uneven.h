/* Moving data through streams in pieces of seeded sizes, to meet every way of cutting it. */
#ifndef TEST_SUPPORT_UNEVEN_H
#define TEST_SUPPORT_UNEVEN_H

#include "support/unit.h"

#include "stream/sink.h"
#include "stream/source.h"

/* Gives `data` in pieces of 1 to `largest` bytes. Both pointers must outlive the source. */
rsautl_source *test_uneven_source(ru_span data, test_rng *rng, size_t largest);

/* Writes all of `data` in pieces of 1 to `largest` bytes. */
void test_write_unevenly(rsautl_sink *sink, ru_span data, test_rng *rng, size_t largest);

/* Appends the rest of `source` to `out`, asking for 1 to `largest` bytes at a time. */
rsautl_status test_read_unevenly(rsautl_source *source, ru_buffer *out, test_rng *rng,
                                 size_t largest);

#endif
