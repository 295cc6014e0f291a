/* Moving encrypted files to other recipients, with the format and the content as they are. */
#ifndef RU_CRYPT_ROTATE_H
#define RU_CRYPT_ROTATE_H

#include "rsautl/crypt.h"

/* Set the first three fields and zero the rest. They must outlive it. */
typedef struct ru_rotator {
    const rsautl_decrypt_options *from; /* without signers, since the content is not read */
    /* The new recipients or passphrase. Each file keeps its own ciphers, mode and armor. */
    const rsautl_encrypt_options *to;
    /* What must open the new files, or NULL. It is tried on an empty file in each format first. */
    const rsautl_decrypt_options *proof;
    struct ru_rotation_target *targets; /* one for each format met so far */
} ru_rotator;

/* Each call reads `in` from its start. A format that cannot be rotated is RSAUTL_ERR_DATA. */

/* Whether the file is known to be for all the new recipients and for nobody else. */
RSAUTL_MUST_CHECK rsautl_status ru_is_rotated(ru_rotator *rotator, rsautl_source *in,
                                              bool *is_rotated, rsautl_error *err);

/*
 * Writes the file to `out` under fresh session keys, and leaves `out` open. Keep the result only if
 * this succeeds. *again starts as false. If the call sets it, discard the result and call once more
 * with it still set.
 */
RSAUTL_MUST_CHECK rsautl_status ru_rotate(ru_rotator *rotator, rsautl_source *in, rsautl_sink *out,
                                          bool *again, rsautl_error *err);

/* Decrypts all of `in`, so that every check runs, and drops the plaintext. */
RSAUTL_MUST_CHECK rsautl_status ru_verify_file(const rsautl_decrypt_options *options,
                                               rsautl_source *in, rsautl_error *err);

void ru_rotator_clear(ru_rotator *rotator);

#endif
