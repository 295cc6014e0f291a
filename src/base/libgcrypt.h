/* Starting libgcrypt, and its errors as ours. */
#ifndef RU_BASE_LIBGCRYPT_H
#define RU_BASE_LIBGCRYPT_H

#include <gcrypt.h>

#include "base/error.h"

/*
 * Comes before any other call of libgcrypt, from any thread and any number of times. If the
 * application has begun to set libgcrypt up, its settings stand. Otherwise the locked memory
 * pool is turned off, since it is tiny, can drop privileges and warns on standard error.
 */
RSAUTL_MUST_CHECK rsautl_status ru_gcrypt_start(rsautl_error *err);

/* RSAUTL_OK for 0, else RSAUTL_ERR_SYSTEM with "ACTION: libgcrypt's reason". */
RSAUTL_MUST_CHECK rsautl_status ru_gcrypt_check(gcry_error_t code, const char *action,
                                                rsautl_error *err);

#endif
