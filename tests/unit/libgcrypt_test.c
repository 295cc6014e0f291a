/* libgcrypt starts once in a process, so each way of starting it gets a child. */
#include "support/unit.h"

#include <sys/wait.h>
#include <unistd.h>

#include "base/libgcrypt.h"

static bool locks_memory_after_start(bool application_first)
{
    const pid_t child = fork();
    if (child == 0) {
        if (application_first) {
            gcry_check_version(NULL);
            gcry_control(GCRYCTL_DISABLE_SECMEM_WARN);
            gcry_control(GCRYCTL_INIT_SECMEM, 16384, 0);
        }
        const bool started = ru_gcrypt_start(&err) == RSAUTL_OK;
        const bool finished = gcry_control(GCRYCTL_INITIALIZATION_FINISHED_P) != 0;
        _exit(!started || finished == application_first ? 2
                                                        : gcry_is_secure(gcry_malloc_secure(1)));
    }
    int status = 0;
    require(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) < 2);
    return WEXITSTATUS(status) == 1;
}

static void only_an_application_turns_locked_memory_on(void **state)
{
    (void)state;
    assert_false(locks_memory_after_start(false));
    assert_true(locks_memory_after_start(true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_an_application_turns_locked_memory_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
