/*
 * Makes one call fail: an allocation, a read, a write, a sync, a new thread and so on.
 *
 * With FAILING_LIST=DEPTH it only lists the calls in the file `calls`, each with that many frames:
 * "ID NAME main|worker STACK". With FAILING=ID that call fails, and with FAILING=ID+ every later
 * allocation too. An ID counts the calls from one place in the code, so it means much the same in
 * each run of a threaded program.
 */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PAGE = 4096, /* an address keeps its place in a page wherever its library is loaded */
    PLACES = 4 * PAGE,
    FRAMES_MAX = 64,
    OWN_FRAMES = 4, /* at most, and a sanitizer's among them */
    SECONDS_FOR_A_HANG = 120
};

static bool started;
static _Thread_local bool listing __attribute__((tls_model("initial-exec")));
static pid_t program_id;
static pthread_t main_thread;
static uintptr_t program_start, program_end;
static atomic_ulong counts[PLACES];
static int list_fd = -1;
static int list_depth;
static unsigned long chosen;
static bool lasting;
static atomic_bool struck;

/* The first object is the program. */
static int find_program(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    program_start = object->dlpi_addr;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        if (part->p_type == PT_LOAD) {
            program_end = program_start + part->p_vaddr + part->p_memsz;
        }
    }
    return 1;
}

__attribute__((constructor)) static void start(void)
{
    const char *list = getenv("FAILING_LIST");
    const char *id = getenv("FAILING");
    if (list != NULL) {
        list_depth = (int)(strtoul(list, NULL, 10) % (FRAMES_MAX - OWN_FRAMES));
        list_fd = open("calls", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    } else if (id != NULL) {
        chosen = strtoul(id, NULL, 10);
        lasting = strchr(id, '+') != NULL;
    }
    unsetenv("LD_PRELOAD"); /* spares the commands that the program runs */
    dl_iterate_phdr(find_program, NULL);
    program_id = getpid();
    main_thread = pthread_self();
    alarm(SECONDS_FOR_A_HANG);
    started = true;
}

static bool is_own(uintptr_t address)
{
    return address >= program_start && address < program_end;
}

static bool on_main_thread(void)
{
    return pthread_equal(pthread_self(), main_thread) != 0;
}

/* The program's frames are written as addr2line takes them. */
static void list_call(unsigned long id, const char *name, const void *caller)
{
    void *frames[FRAMES_MAX];
    char line[64 + 16 * FRAMES_MAX];
    listing = true;
    const int depth = backtrace(frames, OWN_FRAMES + list_depth);
    int length = sprintf(line, "%lu %s %s ", id, name, on_main_thread() ? "main" : "worker");
    int i = 0;
    while (i < depth && frames[i] != caller) {
        i++;
    }
    for (; i < depth; i++) {
        const uintptr_t at = (uintptr_t)frames[i];
        length += sprintf(line + length, "%s%zx,", is_own(at) ? "0x" : "",
                          (size_t)(is_own(at) ? at - program_start : at % PAGE));
    }
    dprintf(list_fd, "%s\n", line);
    listing = false;
}

static bool fails(const char *name, const void *caller, int error)
{
    /* A command's supervisor is a fork of the program, and is spared like the command. */
    if (!started || listing || getpid() != program_id) {
        return false;
    }
    const size_t kind = (is_own((uintptr_t)caller) ? 2U : 0U) + (on_main_thread() ? 1U : 0U);
    const size_t place = kind * PAGE + (uintptr_t)caller % PAGE;
    const unsigned long id = ++counts[place] * PLACES + place;
    if (list_fd >= 0) {
        list_call(id, name, caller);
    }
    if (id != chosen && !(lasting && struck && error == ENOMEM)) {
        return false;
    }
    struck = true;
    errno = error;
    return true;
}

/* The label gives the wrapper the function's name, whatever the headers make of that name. */
#define WRAPPER(type, name, parameters)                                                            \
    __attribute__((visibility("default"))) type failing_##name parameters __asm__(#name);          \
    type failing_##name parameters

#define PASS_ON(name, arguments, error, result)                                                    \
    static __typeof__(failing_##name) *next;                                                       \
    if (next == NULL) {                                                                            \
        *(void **)&next = dlsym(RTLD_NEXT, #name);                                                 \
    }                                                                                              \
    return fails(#name, __builtin_return_address(0), error) ? (result) : next arguments

#define WRAP(type, name, parameters, arguments, error, result)                                     \
    WRAPPER(type, name, parameters)                                                                \
    {                                                                                              \
        PASS_ON(name, arguments, error, result);                                                   \
    }

/* clang-format off */
WRAP(void *, malloc, (size_t a), (a), ENOMEM, NULL)
WRAP(void *, calloc, (size_t a, size_t b), (a, b), ENOMEM, NULL)
WRAP(void *, realloc, (void *a, size_t b), (a, b), ENOMEM, NULL)
WRAP(char *, strdup, (const char *a), (a), ENOMEM, NULL)
WRAP(int, posix_memalign, (void **a, size_t b, size_t c), (a, b, c), ENOMEM, ENOMEM)
WRAP(locale_t, newlocale, (int a, const char *b, locale_t c), (a, b, c), ENOMEM, NULL)

WRAP(int, pthread_create, (pthread_t *a, const void *b, void *(*c)(void *), void *d),
     (a, b, c, d), EAGAIN, EAGAIN)
WRAP(pid_t, fork, (void), (), EAGAIN, -1)
WRAP(int, socketpair, (int a, int b, int c, int *d), (a, b, c, d), EMFILE, -1)
WRAP(int, pipe2, (int *a, int b), (a, b), EMFILE, -1)
WRAP(int, __open64_2, (const char *a, int b), (a, b), EMFILE, -1)
WRAP(int, mkostemp64, (char *a, int b), (a, b), EMFILE, -1)
WRAP(FILE *, fopen64, (const char *a, const char *b), (a, b), EMFILE, NULL)

WRAP(ssize_t, read, (int a, void *b, size_t c), (a, b, c), EIO, -1)
WRAP(ssize_t, readv, (int a, const struct iovec *b, int c), (a, b, c), EIO, -1)
WRAP(ssize_t, preadv64, (int a, const struct iovec *b, int c, off64_t d), (a, b, c, d), EIO, -1)
WRAP(ssize_t, pread64, (int a, void *b, size_t c, off64_t d), (a, b, c, d), ENOMEM, -1)
WRAP(off64_t, lseek64, (int a, off64_t b, int c), (a, b, c), EIO, -1)
WRAP(int, fstat64, (int a, void *b), (a, b), EIO, -1)
WRAP(int, fstatat64, (int a, const char *b, void *c, int d), (a, b, c, d), EIO, -1)
WRAP(int, stat64, (const char *a, void *b), (a, b), EIO, -1)

WRAP(ssize_t, writev, (int a, const struct iovec *b, int c), (a, b, c), ENOSPC, -1)
WRAP(ssize_t, pwrite64, (int a, const void *b, size_t c, off64_t d), (a, b, c, d), ENOSPC, -1)
WRAP(int, futimens, (int a, const struct timespec *b), (a, b), EIO, -1)
WRAP(int, fchmod, (int a, mode_t b), (a, b), EIO, -1)
WRAP(int, fsync, (int a), (a), EIO, -1)
WRAP(int, syncfs, (int a), (a), EIO, -1)

WRAP(int, mkdir, (const char *a, mode_t b), (a, b), ENOSPC, -1)
WRAP(int, mkdirat, (int a, const char *b, mode_t c), (a, b, c), ENOSPC, -1)
WRAP(int, linkat, (int a, const char *b, int c, const char *d, int e), (a, b, c, d, e), ENOSPC, -1)
WRAP(int, renameat, (int a, const char *b, int c, const char *d), (a, b, c, d), ENOSPC, -1)
WRAP(int, renameat2, (int a, const char *b, int c, const char *d, unsigned e), (a, b, c, d, e),
     ENOSPC, -1)
/* clang-format on */

static unsigned mode_for(int flags, va_list rest)
{
    return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, unsigned) : 0;
}

WRAPPER(int, open64, (const char *path, int flags, ...))
{
    va_list rest;
    va_start(rest, flags);
    const unsigned mode = mode_for(flags, rest);
    va_end(rest);
    PASS_ON(open64, (path, flags, mode), EMFILE, -1);
}

WRAPPER(int, openat64, (int folder, const char *path, int flags, ...))
{
    va_list rest;
    va_start(rest, flags);
    const unsigned mode = mode_for(flags, rest);
    va_end(rest);
    PASS_ON(openat64, (folder, path, flags, mode), EMFILE, -1);
}
