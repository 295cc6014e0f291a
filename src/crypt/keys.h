/* The locked key files that a set of the kind RSAUTL_KEY_PRIVATE_LAZY has put aside. */
#ifndef RU_CRYPT_KEYS_H
#define RU_CRYPT_KEYS_H

#include "key/set.h"

/* In all of these `keys` may be NULL. */

/* Whether the set has a key besides those files. */
bool ru_keys_has_usable(const rsautl_keys *keys);

/* Whether one of the files has not been tried yet. */
bool ru_keys_has_untried(const rsautl_keys *keys);

/* Tries to unlock the next file. RSAUTL_ERR_KEY is no failure here, but is kept with the file. */
RSAUTL_MUST_CHECK rsautl_status ru_keys_unlock_next(rsautl_keys *keys, rsautl_error *err);

/* Why the first file that stayed locked did so, or NULL. */
const rsautl_error *ru_keys_unlock_failure(const rsautl_keys *keys);

#endif
