/* What an output does before it is committed, and as it is. */
#include <sys/stat.h>
#include <unistd.h>

#include "rsautl/file.h"
#include "support/unit.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __real_close(int fd);
int __wrap_close(int fd);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static bool close_fails;

int __wrap_close(int fd)
{
    const int result = __real_close(fd);
    errno = close_fails ? EIO : errno;
    return close_fails ? -1 : result;
}

static mode_t write_like(const char *path, const char *model)
{
    rsautl_output *output = NULL;
    struct stat before = {0};
    struct stat status = {0};
    (void)stat(path, &before);
    assert_ok(rsautl_output_open(path, 0, &output, &err));
    assert_ok(rsautl_output_copy_access(output, model, &err));
    assert_ok(rsautl_sink_write(rsautl_output_sink(output), "new", 3, &err));
    assert_ok(rsautl_output_prepare(output, &err));
    (void)stat(path, &status);
    assert_int_equal(status.st_ino, before.st_ino);
    assert_ok(rsautl_output_commit(output, &err));
    assert_fails(rsautl_output_commit(output, &err), RSAUTL_ERR_USAGE, "already finished");
    rsautl_output_free(output);
    require(stat(path, &status) == 0 && status.st_size == 3);
    return status.st_mode & 0777;
}

static void only_a_new_file_takes_after_its_model(void **state)
{
    (void)state;
    char folder[] = "/tmp/output_prepare.XXXXXX";
    require(mkdtemp(folder) != NULL && chdir(folder) == 0);
    umask(022);
    assert_int_equal(write_like("model", "missing"), 0644);
    require(chmod("model", 0640) == 0 && symlink("model", "link") == 0);
    assert_int_equal(write_like("file", "link"), 0640);
    require(chmod("model", 0666) == 0);
    assert_int_equal(write_like("file", "model"), 0640);
    require(unlink("file") == 0 && unlink("link") == 0 && unlink("model") == 0);
    require(rmdir(folder) == 0);
}

/* A tape drive cannot be synced, and writes its last blocks only when it is closed. */
static void a_device_that_fails_on_closing_fails_the_commit(void **state)
{
    (void)state;
    rsautl_output *output = NULL;
    assert_ok(rsautl_output_open("/dev/null", 0, &output, &err));
    close_fails = true;
    const rsautl_status status = rsautl_output_commit(output, &err);
    close_fails = false;
    rsautl_output_free(output);
    assert_fails(status, RSAUTL_ERR_SYSTEM, "cannot write");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_new_file_takes_after_its_model),
        cmocka_unit_test(a_device_that_fails_on_closing_fails_the_commit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
