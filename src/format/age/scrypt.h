/* The stanza of a passphrase, `scrypt SALT LOG_N`, which must be the only one in its header. */
#ifndef RU_FORMAT_AGE_SCRYPT_H
#define RU_FORMAT_AGE_SCRYPT_H

#include "format/age/key.h"

#define RU_AGE_SCRYPT "scrypt"

/* scrypt takes 2^LOG_N KiB of memory. These are age's own figures: 256 MiB, and 4 GiB. */
#define RU_AGE_SCRYPT_LOG_N 18
#define RU_AGE_SCRYPT_LOG_N_MAX 22

RSAUTL_MUST_CHECK rsautl_status ru_age_scrypt_wrap(ru_span passphrase,
                                                   const ru_age_file_key *file_key,
                                                   ru_age_header *header, rsautl_error *err);

bool ru_age_has_scrypt(const ru_age_header *header);

/* For a header that has only such a stanza. Asks `ui` for the passphrase of `subject`. */
RSAUTL_MUST_CHECK rsautl_status ru_age_scrypt_unwrap(const rsautl_ui *ui, const char *subject,
                                                     ru_age_search *search, rsautl_error *err);

#endif
