#include "support/unit.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stream/fd.h"

rsautl_error err;

void test_failed(const char *file, int line, const char *what, const char *detail)
{
    print_error("%s: %s\n", what, detail);
    _fail(file, line);
    abort();
}

void test_check_failure(const char *file, int line, rsautl_status got, rsautl_status wanted,
                        const char *text)
{
    if (got != wanted || err.status != wanted) {
        print_error("status %d, not %d\n", (int)got, (int)wanted);
        test_failed(file, line, "the message", got == RSAUTL_OK ? "none" : err.message);
    }
    if (strstr(err.message, text) == NULL && strstr(err.hint, text) == NULL) {
        print_error("no \"%s\" in the error\n", text);
        test_failed(file, line, err.message, err.hint);
    }
}

/* SplitMix64. */
uint64_t test_random(test_rng *rng)
{
    rng->state += UINT64_C(0x9E3779B97F4A7C15);
    uint64_t mixed = rng->state;
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ mixed >> 31;
}

size_t test_random_below(test_rng *rng, size_t bound)
{
    return (size_t)(test_random(rng) % bound);
}

void test_random_fill(test_rng *rng, void *out, size_t length)
{
    for (size_t done = 0; done < length; done += 8) {
        ru_store_be((uint8_t *)out + done, test_random(rng), ru_min(8, length - done));
    }
}

ru_buffer test_random_buffer(test_rng *rng, size_t length)
{
    ru_buffer buffer = {0};
    assert_ok(ru_buffer_reserve(&buffer, length + 1, &err));
    test_random_fill(rng, buffer.data, length);
    buffer.length = length;
    return buffer;
}

ru_buffer test_read_file(const char *path, size_t limit)
{
    ru_buffer content = {0};
    rsautl_source *source = NULL;
    assert_ok(rsautl_file_source(path, &source, &err));
    assert_ok(ru_source_slurp(source, limit, &content, &err));
    rsautl_source_free(source);
    return content;
}

ru_buffer test_fixture(const char *path)
{
    char full_path[4096];
    snprintf(full_path, sizeof full_path, "%s/%s", FIXTURES, path);
    return test_read_file(full_path, 64 * RU_MIB);
}

int test_file_with(ru_span content)
{
    const int fd = memfd_create("test", MFD_CLOEXEC);
    require(fd >= 0);
    require(content.length == 0 ||
            pwrite(fd, content.data, content.length, 0) == (ssize_t)content.length);
    return fd;
}

rsautl_status test_offer_passphrase(void *list, const char *subject, unsigned attempt,
                                    rsautl_passphrase *out, bool *given, rsautl_error *error)
{
    (void)subject, (void)error;
    const char *text = ((const char **)list)[attempt];
    *given = text != NULL;
    if (*given) {
        out->length = strlen(text);
        memcpy(out->bytes, text, out->length);
    }
    return RSAUTL_OK;
}
