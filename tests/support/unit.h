/* What every unit test starts with: cmocka, assertions on a status, and seeded random data. */
#ifndef TEST_SUPPORT_UNIT_H
#define TEST_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/buffer.h"
#include "rsautl/ui.h"

/* For calls to fill, and for the assertions to show. Main thread only. */
extern rsautl_error err;

/* Unlike cmocka's own, these tell the static analyser that a failure does not return. */
#define require(condition)                                                                         \
    ((condition) ? (void)0 : test_failed(__FILE__, __LINE__, "not true", #condition))
#define assert_ok(call)                                                                            \
    ((call) == RSAUTL_OK ? (void)0 : test_failed(__FILE__, __LINE__, #call, err.message))
/* The call fails with `status`, and its message or hint holds `text`. */
#define assert_fails(call, status, text) test_check_failure(__FILE__, __LINE__, call, status, text)

_Noreturn void test_failed(const char *file, int line, const char *what, const char *detail);
void test_check_failure(const char *file, int line, rsautl_status got, rsautl_status wanted,
                        const char *text);

/* The same numbers on every run and machine. Start from any state. */
typedef struct test_rng {
    uint64_t state;
} test_rng;

uint64_t test_random(test_rng *rng);
size_t test_random_below(test_rng *rng, size_t bound);
void test_random_fill(test_rng *rng, void *out, size_t length);
ru_buffer test_random_buffer(test_rng *rng, size_t length);

/* The content of a file, or `limit` + 1 bytes of a longer one. */
ru_buffer test_read_file(const char *path, size_t limit);

/* A file under tests/fixtures. */
ru_buffer test_fixture(const char *path);

/* A descriptor at the start of a new, unnamed file with this content. */
int test_file_with(ru_span content);

/* A rsautl_ui that offers these passphrases, one for each attempt. */
#define TEST_UI(...)                                                                               \
    {                                                                                              \
        .passphrase = test_offer_passphrase, .context = (const char *[])                           \
        {                                                                                          \
            __VA_ARGS__, NULL                                                                      \
        }                                                                                          \
    }
rsautl_status test_offer_passphrase(void *list, const char *subject, unsigned attempt,
                                    rsautl_passphrase *out, bool *given, rsautl_error *error);

#endif
