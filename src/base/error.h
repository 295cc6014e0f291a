/* Short names for the error helpers of rsautl/error.h, and OpenSSL's errors as ours. */
#ifndef RU_BASE_ERROR_H
#define RU_BASE_ERROR_H

#include <errno.h>
#include <stdbool.h>

#include "rsautl/error.h"

#define RU_PRINTF RSAUTL_PRINTF
#define RU_TRY RSAUTL_TRY
#define RU_FAIL RSAUTL_FAIL
#define RU_FAIL_HINT RSAUTL_FAIL_HINT
#define RU_FAIL_ERRNO RSAUTL_FAIL_ERRNO
#define RU_FAIL_MEMORY RSAUTL_FAIL_MEMORY
#define ru_about rsautl_about

/* File systems that keep checksums of their own report a mismatch with the last two. */
static inline bool ru_means_bad_sector(int error)
{
    return error == EIO || error == EBADMSG || error == EUCLEAN;
}

/* For an OpenSSL call that no input can make fail. Empties OpenSSL's error queue. */
#define RU_FAIL_OPENSSL(err, action)                                                               \
    (ru_error_set_openssl(err, action), (rsautl_status)RSAUTL_ERR_SYSTEM)
void ru_error_set_openssl(rsautl_error *err, const char *action);

#endif
