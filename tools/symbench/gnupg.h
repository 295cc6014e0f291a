/* The installed gpg, through gpgme, in temporary homes that outlive no run. */
#ifndef SYMBENCH_GNUPG_H
#define SYMBENCH_GNUPG_H

#include <gpgme.h>

#include "base/error.h"

/*
 * Chooses the gpg at `path`, or for NULL the one that gpgme finds. Until bench_gnupg_stop, the
 * homes and their agents go when the program ends, however it does.
 */
RSAUTL_MUST_CHECK rsautl_status bench_gnupg_start(const char *path, rsautl_error *err);

/* Such as "2.2.40", once it is started. */
const char *bench_gnupg_version(void);

/* A context on a new home with further lines for gpg.conf. It belongs to this module. */
RSAUTL_MUST_CHECK rsautl_status bench_gnupg_home(const char *configuration, gpgme_ctx_t *context,
                                                 rsautl_error *err);

/* RSAUTL_OK for 0, else RSAUTL_ERR_SYSTEM with "gpg cannot ACTION: gpgme's reason". */
RSAUTL_MUST_CHECK rsautl_status bench_gnupg_check(gpgme_error_t code, const char *action,
                                                  rsautl_error *err);

/* Also without a start, or after one that failed. */
void bench_gnupg_stop(void);

#endif
