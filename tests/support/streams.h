/* Whole messages in memory, and sources that are awkward on purpose. */
#ifndef TEST_SUPPORT_STREAMS_H
#define TEST_SUPPORT_STREAMS_H

#include "rsautl/crypt.h"
#include "stream/sink.h"
#include "stream/source.h"
#include "support/unit.h"

typedef enum test_delivery {
    TEST_LENDS, /* from a buffer that is freed at the next call, so that a late use is caught */
    TEST_READS,
    TEST_STALLS /* is like a pipe: says at random what is queued, or that nothing is in sight */
} test_delivery;

/* Gives `data`, which it borrows, in seeded pieces of 1 to `largest` bytes. */
rsautl_source *test_pieces(ru_span data, test_delivery delivery, size_t largest, uint64_t seed);

/* Appends what `source` gives, up to its end or its error. */
rsautl_status test_drain(rsautl_source *source, ru_buffer *out);

void test_assert_same(ru_span got, ru_span wanted);

/* A set with one file from tests/fixtures. */
rsautl_keys *test_keys(const char *fixture, rsautl_key_part part);

/* Encrypts all of `plain` and frees it. */
ru_buffer test_encrypt_source(const rsautl_encrypt_options *options, rsautl_source *plain);
ru_buffer test_encrypt(const rsautl_encrypt_options *options, ru_span plain);

/* Decrypts `sealed` and frees it. *plain, emptied first, gets whatever was released. */
rsautl_status test_decrypt_source(const rsautl_decrypt_options *options, rsautl_source *sealed,
                                  ru_buffer *plain);
rsautl_status test_decrypt(const rsautl_decrypt_options *options, ru_span sealed, ru_buffer *plain);

#endif
