/* What rotation and rsakey need of an encryptor beyond its public calls. */
#ifndef RU_CRYPT_ENCRYPT_H
#define RU_CRYPT_ENCRYPT_H

#include "base/buffer.h"
#include "rsautl/crypt.h"

/* What the format's `encryptor_new` has made. */
void *ru_encryptor_state(const rsautl_encryptor *encryptor);

/* Appends a whole message that holds `plain` to `sealed`. */
RSAUTL_MUST_CHECK rsautl_status ru_encrypt_span(rsautl_encryptor *encryptor, ru_span plain,
                                                ru_buffer *sealed, rsautl_error *err);

#endif
