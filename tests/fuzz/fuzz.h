/* What the fuzz targets share. A property that does not hold ends the process with abort(). */
#ifndef TEST_FUZZ_FUZZ_H
#define TEST_FUZZ_FUZZ_H

#include "base/cursor.h"
#include "support/streams.h"

/* Each target defines this. */
void fuzz_one(ru_span input);

/* libFuzzer's entry, which replay.c calls too. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FUZZ_DATA (1U << RSAUTL_ERR_DATA)
#define FUZZ_KEY (1U << RSAUTL_ERR_KEY)

/* Whether the call succeeded. A failure must be of one of these classes and fill `err`. */
#define fuzz_passed(call, classes) fuzz_check(__FILE__, __LINE__, call, classes)
bool fuzz_check(const char *file, int line, rsautl_status status, unsigned classes);

/* These give `data` at once, and in small pieces that depend on its length alone. */
rsautl_source *fuzz_whole(ru_span data);
rsautl_source *fuzz_pieces(ru_span data);

/* A few bytes can inflate to gigabytes, so reading stops after this many. */
#define FUZZ_OUTPUT_MAX (256 * RU_KIB)

/* Appends what `source` gives. An error must be of `classes`, and must repeat. */
rsautl_status fuzz_drain(rsautl_source *source, unsigned classes, ru_buffer *out);

/* Answers the first question for a passphrase with FUZZ_PASSPHRASE. */
#define FUZZ_PASSPHRASE "sesame"
extern const rsautl_ui fuzz_ui;

/* A set of these fixtures, up to a NULL. */
rsautl_keys *fuzz_keys(rsautl_key_part part, const char *const *fixtures);

/* Decrypts into *plain, and frees `sealed`. */
rsautl_status fuzz_decrypt(const rsautl_decrypt_options *options, rsautl_source *sealed,
                           ru_buffer *plain);

/* Whether the message is good, and what it holds, must not depend on how it is delivered. */
void fuzz_decrypt_both_ways(const rsautl_decrypt_options *options, ru_span sealed);

#endif
