/*
 * Says "secret in a freed block" on standard error whenever a block that is freed or reallocated
 * holds the bytes of the file that SECRET names, in either order.
 */
#include <fcntl.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void real_free(void *memory) __asm__("__libc_free");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void watched_free(void *memory) __asm__("free");
void *watched_realloc(void *memory, size_t size) __asm__("realloc");

static uint8_t secret[32];
static uint8_t reversed[32];
static size_t secret_length;

__attribute__((constructor)) static void start(void)
{
    const char *path = getenv("SECRET");
    const int fd = path != NULL ? open(path, O_RDONLY) : -1;
    const ssize_t length = fd >= 0 ? read(fd, secret, sizeof secret) : -1;
    if (length <= 0) {
        abort();
    }
    close(fd);
    secret_length = (size_t)length;
    for (size_t i = 0; i < secret_length; i++) {
        reversed[i] = secret[secret_length - 1 - i];
    }
}

static void search(void *memory)
{
    static const char finding[] = "secret in a freed block\n";
    const size_t size = memory != NULL && secret_length > 0 ? malloc_usable_size(memory) : 0;
    if (size > 0 && (memmem(memory, size, secret, secret_length) != NULL ||
                     memmem(memory, size, reversed, secret_length) != NULL)) {
        (void)!write(STDERR_FILENO, finding, sizeof finding - 1);
    }
}

void watched_free(void *memory)
{
    search(memory);
    real_free(memory);
}

void *watched_realloc(void *memory, size_t size)
{
    search(memory);
    return real_realloc(memory, size);
}
