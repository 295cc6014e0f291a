#include "common/memory.h"

#include <errno.h>
#include <openssl/crypto.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/signals.h"

static int settled_code = -1;

static _Noreturn void give_up(void)
{
    if (settled_code >= 0) {
        _exit(settled_code);
    }
    cli_die_out_of_memory();
}

static void *checked(void *memory, size_t size)
{
    if (memory == NULL && size > 0) {
        give_up();
    }
    return memory;
}

static void *allocate(size_t size, const char *file, int line)
{
    (void)file;
    (void)line;
    return checked(malloc(size), size);
}

static void *reallocate(void *memory, size_t size, const char *file, int line)
{
    (void)file;
    (void)line;
    return checked(realloc(memory, size), size);
}

/* Any other crash stays one: the default action is back in place. */
static void on_crash(int number)
{
    if (errno == ENOMEM) {
        give_up();
    }
    raise(number);
}

/* A sanitizer's handler says more than ours. */
static void catch_crash(int number)
{
    const struct sigaction action = {.sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND};
    struct sigaction present;
    if (sigaction(number, NULL, &present) == 0 && present.sa_handler == SIG_DFL) {
        sigaction(number, &action, NULL);
    }
}

static void on_exit_of_library(void)
{
    if (settled_code < 0) {
        cli_die_out_of_memory();
    }
}

void cli_memory_start(void)
{
    catch_crash(SIGSEGV);
    catch_crash(SIGABRT);
    CRYPTO_set_mem_functions(allocate, reallocate, NULL);
}

void cli_memory_catch_exit(void)
{
    atexit(on_exit_of_library);
}

void cli_memory_end(int exit_code)
{
    settled_code = exit_code;
}
