/* Keys under a passphrase: PKCS#8, PKCS#12, and PEM with a DEK-Info header. */
#ifndef RU_KEY_LOCKED_H
#define RU_KEY_LOCKED_H

#include "key/contents.h"
#include "rsautl/ui.h"

/* A PEM block or a DER file. {0} is an empty one. */
typedef struct ru_key_blob {
    ru_buffer headers; /* a string, or empty */
    ru_buffer der;
} ru_key_blob;

bool ru_key_is_locked(const ru_key_blob *blob);

/* Adds what a locked blob holds, asking `ui` for its passphrase. */
RSAUTL_MUST_CHECK rsautl_status ru_key_unlock(const ru_key_blob *blob, const char *name,
                                              const rsautl_ui *ui, ru_key_contents *contents,
                                              rsautl_error *err);

#endif
