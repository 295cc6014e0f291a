#include "support/recovery.h"

#include <stdio.h>
#include <unistd.h>

static test_file file_new(ru_span content)
{
    test_file file = {.fd = test_file_with(content)};
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}

test_pair test_pair_new(ru_span file, ru_span recovery)
{
    return (test_pair){file_new(file), file_new(recovery)};
}

void test_pair_free(const test_pair *files)
{
    close(files->file.fd);
    close(files->recovery.fd);
}

void test_assert_holds(const test_pair *files, ru_span wanted)
{
    ru_buffer content = test_read_file(files->file.path, SIZE_MAX / 2);
    test_assert_same(ru_buffer_span(&content), wanted);
    ru_buffer_free(&content);
}

static ru_buffer make(ru_span data, unsigned percent, const ru_geometry *geometry, uint64_t seed)
{
    test_rng rng = {seed};
    ru_buffer made = {0};
    rsautl_sink *out = NULL;
    rsautl_sink *sink = NULL;
    assert_ok(ru_buffer_sink(&made, &out, &err));
    assert_ok(geometry != NULL ? ru_recovery_tee(percent, geometry, NULL, out, &sink, &err)
                               : rsautl_recovery_sink(percent, NULL, out, &sink, &err));
    while (data.length > 0) {
        const size_t most = test_random_below(&rng, 2) == 0 ? 5000 : 100000;
        const size_t length = ru_min(data.length, test_random_below(&rng, most));
        assert_ok(rsautl_sink_write(sink, data.data, length, &err));
        data = ru_span_after(data, length);
    }
    assert_ok(rsautl_sink_finish(sink, &err));
    rsautl_sink_free(sink);
    rsautl_sink_free(out);
    return made;
}

ru_buffer test_recovery_file(ru_span data, unsigned percent, uint64_t seed)
{
    return make(data, percent, NULL, seed);
}

ru_buffer test_small_groups(ru_span data, const ru_geometry *geometry)
{
    return make(data, RSAUTL_RECOVERY_PERCENT_DEFAULT, geometry, data.length);
}

rsautl_status test_scrub(const test_pair *files, const rsautl_scrub_options *options,
                         rsautl_scrub_result *result)
{
    rsautl_recovery *pair = NULL;
    RU_TRY(rsautl_recovery_open(files->file.path, files->recovery.path, &pair, &err));
    const rsautl_status status = rsautl_recovery_scrub(pair, options, result, &err);
    rsautl_recovery_free(pair);
    return status;
}

rsautl_status test_read_mended(const test_pair *files, rsautl_mending mending, ru_buffer *out)
{
    rsautl_recovery *pair = NULL;
    rsautl_source *source = NULL;
    RU_TRY(rsautl_recovery_open(files->file.path, files->recovery.path, &pair, &err));
    rsautl_status status = rsautl_recovery_source(pair, mending, NULL, &source, &err);
    if (status == RSAUTL_OK) {
        status = test_drain(source, out);
    }
    rsautl_source_free(source);
    rsautl_recovery_free(pair);
    return status;
}

/* Every sector is either as it was before the repair, or right. */
static void assert_no_worse(ru_span original, ru_span damaged, ru_span now)
{
    require(now.length >= damaged.length && now.length <= original.length);
    for (size_t start = 0; start < now.length; start += RU_SECTOR) {
        const size_t length = ru_min(RU_SECTOR, now.length - start);
        require(memcmp(now.data + start, original.data + start, length) == 0 ||
                (start + length <= damaged.length &&
                 memcmp(now.data + start, damaged.data + start, length) == 0));
    }
}

bool test_comes_back(ru_span original, ru_span damaged, ru_span recovery)
{
    const test_pair files = test_pair_new(damaged, recovery);

    rsautl_scrub_result found = {0};
    rsautl_status status = test_scrub(&files, &(rsautl_scrub_options){0}, &found);
    require(status == RSAUTL_OK || status == RSAUTL_ERR_DATA);
    const bool mendable = status == RSAUTL_OK && found.lost + found.unchecked == 0;

    ru_buffer read = {0};
    status = test_read_mended(&files, RSAUTL_MEND_EXACTLY, &read);
    require(status == (mendable ? RSAUTL_OK : RSAUTL_ERR_DATA));
    require(ru_span_starts_with(original, ru_buffer_span(&read)));
    require(!mendable || read.length == original.length);

    rsautl_scrub_result repaired = {0};
    status = test_scrub(&files, &(rsautl_scrub_options){.repair = true}, &repaired);
    require(mendable == (status == RSAUTL_OK && repaired.lost + repaired.unchecked == 0));
    require(repaired.mendable == found.mendable);
    ru_buffer now = test_read_file(files.file.path, SIZE_MAX / 2);
    assert_no_worse(original, damaged, ru_buffer_span(&now));
    require(!mendable || ru_span_equal(ru_buffer_span(&now), original));

    ru_buffer_free(&now);
    ru_buffer_free(&read);
    test_pair_free(&files);
    return mendable;
}
