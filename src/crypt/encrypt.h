/* What rotation needs of an encryptor beyond its public calls. */
#ifndef RU_CRYPT_ENCRYPT_H
#define RU_CRYPT_ENCRYPT_H

#include "rsautl/crypt.h"

/* What the format's `encryptor_new` has made. */
void *ru_encryptor_state(const rsautl_encryptor *encryptor);

#endif
