#include "base/libgcrypt.h"

#include <pthread.h>
#include <stdbool.h>

/* The first release that can be told to accept a weak key. */
#define OLDEST_VERSION "1.9.0"

static bool usable;

static void start_once(void)
{
    const bool ours = gcry_control(GCRYCTL_ANY_INITIALIZATION_P) == 0;
    usable = gcry_check_version(OLDEST_VERSION) != NULL;
    if (usable && ours) {
        gcry_control(GCRYCTL_DISABLE_SECMEM, 0);
        gcry_control(GCRYCTL_INITIALIZATION_FINISHED, 0);
    }
}

rsautl_status ru_gcrypt_start(rsautl_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    if (!usable) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "libgcrypt %s is older than " OLDEST_VERSION,
                       gcry_check_version(NULL));
    }
    return RSAUTL_OK;
}

rsautl_status ru_gcrypt_check(gcry_error_t code, const char *action, rsautl_error *err)
{
    if (code == 0) {
        return RSAUTL_OK;
    }
    return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "%s: %s", action, gcry_strerror(code));
}
