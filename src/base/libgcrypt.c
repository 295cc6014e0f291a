#include "base/libgcrypt.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

/* The first release that has Argon2. */
#define OLDEST_VERSION "1.10.0"

/* As it starts, libgcrypt opens a file in /proc, and aborts if no descriptor is free for that. */
static rsautl_status check_free_descriptor(rsautl_error *err)
{
    const int fd = open("/", O_PATH | O_CLOEXEC);
    if (fd < 0) {
        return RU_FAIL_ERRNO(err, NULL, "cannot start libgcrypt");
    }
    close(fd);
    return RSAUTL_OK;
}

static rsautl_status start(rsautl_error *err)
{
    RU_TRY(check_free_descriptor(err));
    const bool ours = gcry_control(GCRYCTL_ANY_INITIALIZATION_P) == 0;
    if (gcry_check_version(OLDEST_VERSION) == NULL) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "libgcrypt %s is older than " OLDEST_VERSION,
                       gcry_check_version(NULL));
    }
    if (ours) {
        gcry_control(GCRYCTL_DISABLE_SECMEM, 0);
        gcry_control(GCRYCTL_INITIALIZATION_FINISHED, 0);
    }
    return RSAUTL_OK;
}

rsautl_status ru_gcrypt_start(rsautl_error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static atomic_bool started;
    if (started) {
        return RSAUTL_OK;
    }
    pthread_mutex_lock(&lock);
    const rsautl_status status = started ? RSAUTL_OK : start(err);
    started = status == RSAUTL_OK;
    pthread_mutex_unlock(&lock);
    return status;
}

rsautl_status ru_gcrypt_check(gcry_error_t code, const char *action, rsautl_error *err)
{
    if (code == 0) {
        return RSAUTL_OK;
    }
    return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "%s: %s", action, gcry_strerror(code));
}
