/*
 * Crashes the program when it encrypts on the thread that CRASH_THREAD names, main or worker, in
 * the way that CRASH names: fault, abort or overflow. errno is then ENOMEM.
 */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <gcrypt.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGE = 4096
};

static bool is_set_to(const char *variable, const char *value)
{
    const char *text = getenv(variable);
    return text != NULL && strcmp(text, value) == 0;
}

static void crash(void)
{
    volatile char *forbidden = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = ENOMEM;
    if (is_set_to("CRASH", "abort")) {
        abort();
    }
    while (is_set_to("CRASH", "overflow")) {
        *(volatile char *)alloca(PAGE) = 0;
    }
    *forbidden = 0;
}

gcry_error_t gcry_cipher_encrypt(gcry_cipher_hd_t h, void *out, size_t outsize, const void *in,
                                 size_t inlen)
{
    if (is_set_to("CRASH_THREAD", gettid() == getpid() ? "main" : "worker") && outsize >= PAGE) {
        crash();
    }
    __typeof__(gcry_cipher_encrypt) *next = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "gcry_cipher_encrypt");
    return next(h, out, outsize, in, inlen);
}
