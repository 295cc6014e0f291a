/* That symbench's sample of a folder is fair, and that it survives changes to the folder. */
#include "support/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/progress.h"
#include "symbench/sample.h"

#define FILES 900
#define PIECE (2 * RU_MIB)

static char home[] = "/tmp/symbench_sample.XXXXXX";
/* If set, it runs between the two walks, each of which starts a progress bar. */
static void (*between_walks)(void);
static unsigned walks;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
void __real_cli_progress_start(cli_progress *progress, const char *unit, uint64_t total);
void __wrap_cli_progress_start(cli_progress *progress, const char *unit, uint64_t total);

void __wrap_cli_progress_start(cli_progress *progress, const char *unit, uint64_t total)
{
    if (++walks % 2 == 0 && between_walks != NULL) {
        between_walks();
    }
    __real_cli_progress_start(progress, unit, total);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static const char *name_of(size_t file)
{
    static char name[32];
    snprintf(name, sizeof name, "tree/%zu/%zu", file % 3, file);
    return name;
}

/* Writes `data` at `offset`. What comes before it is a hole. */
static void put_file(const char *path, ru_span data, off_t offset)
{
    const int fd = open(path, O_WRONLY | O_CREAT, 0644);
    require(fd >= 0 && pwrite(fd, data.data, data.length, offset) == (ssize_t)data.length);
    close(fd);
}

static ru_buffer sample_of(const char *path, size_t size, bench_origin *origin)
{
    ru_buffer sample = {0};
    assert_ok(bench_sample_path(path, size, &sample, origin, &err));
    require(sample.length <= size);
    return sample;
}

static int plant_tree(void **state)
{
    (void)state;
    require(mkdtemp(home) != NULL && chdir(home) == 0 && mkdir("tree", 0700) == 0);
    require(mkdir("tree/0", 0700) == 0 && mkdir("tree/1", 0700) == 0 && mkdir("tree/2", 0700) == 0);
    test_rng rng = {1};
    for (size_t i = 0; i < FILES; i++) {
        ru_buffer data =
            test_random_buffer(&rng, 1 + test_random_below(&rng, i < 5 ? 6 * RU_MIB : 4000));
        put_file(name_of(i), ru_buffer_span(&data), 0);
        ru_buffer_free(&data);
    }
    return 0;
}

static int remove_tree(void **state)
{
    (void)state;
    for (size_t i = 0; i < FILES; i++) {
        unlink(name_of(i));
    }
    return rmdir("tree/0") | rmdir("tree/1") | rmdir("tree/2") | rmdir("tree") | rmdir(home);
}

static void each_piece_is_from_its_own_stretch_of_the_whole_archive(void **state)
{
    (void)state;
    bench_origin origin;
    ru_buffer whole = sample_of("tree", 1024 * RU_MIB, &origin);
    assert_int_equal(whole.length, origin.bytes);
    assert_int_equal(origin.files, FILES);
    for (size_t pieces = 1; pieces <= 4; pieces++) {
        require(pieces * PIECE < whole.length);
        ru_buffer sample = sample_of("tree", pieces * PIECE, &origin);
        assert_int_equal(sample.length, pieces * PIECE);
        const size_t stretch = whole.length / pieces;
        for (size_t i = 0; i < pieces; i++) {
            require(memmem(whole.data + i * stretch, stretch, sample.data + i * PIECE, PIECE) !=
                    NULL);
        }
        ru_buffer_free(&sample);
    }
    ru_buffer_free(&whole);
}

static void a_huge_sparse_file_is_read_only_in_part(void **state)
{
    (void)state;
    const off_t size = (off_t)1 << 40;
    put_file("huge", RU_SPAN_LITERAL("x"), size - 1);
    bench_origin origin;
    ru_buffer sample = sample_of("huge", 2 * PIECE, &origin);
    unlink("huge");
    require(!origin.is_folder && origin.bytes == (uint64_t)size && sample.length == 2 * PIECE);
    ru_buffer_free(&sample);
}

/* Files vanish, become FIFOs that nobody writes to, shrink and grow. */
static void upset_tree(void)
{
    for (size_t i = 0; i < FILES; i++) {
        const char *name = name_of(i);
        require(i % 4 < 2 ? unlink(name) == 0 : truncate(name, i % 4 == 2 ? 0 : 90000) == 0);
        require(i % 4 != 1 || mkfifo(name, 0644) == 0);
    }
}

static void a_folder_that_changes_still_gives_a_bounded_sample(void **state)
{
    (void)state;
    between_walks = upset_tree;
    bench_origin origin;
    ru_buffer sample = sample_of("tree", 4 * PIECE, &origin);
    between_walks = NULL;
    require(access(name_of(0), F_OK) != 0 && sample.length > 0);
    ru_buffer_free(&sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_piece_is_from_its_own_stretch_of_the_whole_archive),
        cmocka_unit_test(a_huge_sparse_file_is_read_only_in_part),
        cmocka_unit_test(a_folder_that_changes_still_gives_a_bounded_sample),
    };
    return cmocka_run_group_tests(tests, plant_tree, remove_tree);
}
