/* A file and its recovery file in memory, under paths that the library can open. */
#ifndef TEST_SUPPORT_RECOVERY_H
#define TEST_SUPPORT_RECOVERY_H

#include "recovery/writer.h"
#include "support/streams.h"

typedef struct test_file {
    int fd;
    char path[32];
} test_file;

typedef struct test_pair {
    test_file file;
    test_file recovery;
} test_pair;

test_pair test_pair_new(ru_span file, ru_span recovery);
void test_pair_free(const test_pair *files);

/* The protected file now has this content. */
void test_assert_holds(const test_pair *files, ru_span wanted);

/* The recovery file for `data`, which is written to the sink in seeded pieces. */
ru_buffer test_recovery_file(ru_span data, unsigned percent, uint64_t seed);

/* The same with a geometry so small that a few sectors make several groups. */
ru_buffer test_small_groups(ru_span data, const ru_geometry *geometry);

/* Opens the pair afresh and scrubs it. */
rsautl_status test_scrub(const test_pair *files, const rsautl_scrub_options *options,
                         rsautl_scrub_result *result);

/* Opens the pair afresh and appends what the mending source gives. */
rsautl_status test_read_mended(const test_pair *files, rsautl_mending mending, ru_buffer *out);

/*
 * Checks, reads and repairs a damaged copy of `original`, and says whether it came back. The three
 * must agree on that, no wrong byte may be read, and no sector may get worse.
 */
bool test_comes_back(ru_span original, ru_span damaged, ru_span recovery);

#endif
