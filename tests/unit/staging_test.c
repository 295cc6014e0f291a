/* The staging folder, where another program gets in its way. */
#include "support/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "staging/staging.h"
#include "stream/fd.h"

static char home[] = "/tmp/rsautl-staging-XXXXXX";
static void (*interfere)(void);

static void make_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "wx");
    require(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* Also removes it, so that an rmdir can show that there was nothing else. */
static void take_file(const char *path, const char *text)
{
    ru_buffer content = test_read_file(path, 100);
    ru_buffer_put(&content, "", 1);
    assert_string_equal((const char *)content.data, text);
    ru_buffer_free(&content);
    require(unlink(path) == 0);
}

/* The file "z" is the last that a commit asks about before it starts to move files. */
static rsautl_status may_replace(int folder_fd, const char *name, const struct stat *existing,
                                 rsautl_error *error)
{
    (void)folder_fd, (void)name, (void)error;
    if (interfere != NULL && existing->st_size == sizeof "old z" - 1) {
        interfere();
    }
    return RSAUTL_OK;
}

static rsautl_status commit_with(void (*interference)(void))
{
    static const char *const paths[] = {"z", "m", "new/deep/er/file", "b", "new/file", "y", "x"};
    require(mkdir("out", 0777) == 0);
    make_file("out/b", "old");
    make_file("out/y", "old");
    make_file("out/z", "old z");
    interfere = NULL;
    ru_staging *staging;
    assert_ok(ru_staging_open("out", may_replace, &staging, &err));
    for (size_t i = 0; i < RU_COUNT(paths); i++) {
        rsautl_sink *sink;
        assert_ok(ru_staging_open_file(staging, 2 * i, paths[i], &sink, &err));
        assert_ok(rsautl_sink_write(sink, paths[i], strlen(paths[i]), &err));
        assert_ok(ru_staging_close_file(staging, (struct timespec){0}, &err));
        assert_ok(ru_staging_name(staging, 2 * i, paths[i], &err));
    }
    assert_ok(ru_staging_name(staging, RU_STAGING_FOLDER, "new/empty", &err));
    interfere = interference;
    const rsautl_status status = ru_staging_commit(staging, &err);
    ru_staging_free(staging);
    return status;
}

static void take_old_files(const char *y)
{
    take_file("out/b", "old");
    take_file("out/y", y);
    take_file("out/z", "old z");
    require(rmdir("out") == 0);
}

static void all_is_published_and_nothing_else_stays(void **state)
{
    (void)state;
    assert_ok(commit_with(NULL));
    require(chdir("out") == 0);
    static const char *const files[] = {"b", "m", "x", "y", "z", "new/file", "new/deep/er/file"};
    for (size_t i = 0; i < RU_COUNT(files); i++) {
        take_file(files[i], files[i]);
    }
    static const char *const folders[] = {"new/deep/er", "new/deep", "new/empty", "new"};
    for (size_t i = 0; i < RU_COUNT(folders); i++) {
        require(rmdir(folders[i]) == 0);
    }
    require(chdir("..") == 0 && rmdir("out") == 0);
}

static void take_a_free_name(void)
{
    make_file("out/x", "theirs");
}

static void a_file_that_appears_is_not_overwritten(void **state)
{
    (void)state;
    assert_fails(commit_with(take_a_free_name), RSAUTL_ERR_SYSTEM, "taken meanwhile");
    assert_string_equal(err.subject, "out/x");
    take_file("out/x", "theirs");
    take_old_files("old");
}

/* To the commit, this is also what "Y" and "y" look like where letter case is ignored. */
static void swap_an_old_file(void)
{
    make_file("other", "theirs");
    require(rename("other", "out/y") == 0);
}

static void only_the_file_that_was_checked_is_replaced(void **state)
{
    (void)state;
    assert_fails(commit_with(swap_an_old_file), RSAUTL_ERR_SYSTEM, "taken meanwhile");
    take_old_files("theirs");
}

static void plant_a_link(void)
{
    require(mkdir("outside", 0777) == 0 && symlink("../outside", "out/new") == 0);
}

static void a_link_that_appears_is_not_followed(void **state)
{
    (void)state;
    assert_fails(commit_with(plant_a_link), RSAUTL_ERR_USAGE, "symbolic link");
    require(rmdir("outside") == 0 && unlink("out/new") == 0);
    take_old_files("old");
}

int main(void)
{
    if (mkdtemp(home) == NULL || chdir(home) != 0) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_is_published_and_nothing_else_stays),
        cmocka_unit_test(a_file_that_appears_is_not_overwritten),
        cmocka_unit_test(only_the_file_that_was_checked_is_replaced),
        cmocka_unit_test(a_link_that_appears_is_not_followed),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return rmdir(home) == 0 ? failures : 1;
}
