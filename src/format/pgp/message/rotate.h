/* Moving an OpenPGP message to other recipients. These are operations of ru_format. */
#ifndef RU_FORMAT_PGP_MESSAGE_ROTATE_H
#define RU_FORMAT_PGP_MESSAGE_ROTATE_H

#include "rsautl/crypt.h"

RSAUTL_MUST_CHECK rsautl_status ru_pgp_is_rotated(void *encryptor,
                                                  const rsautl_decrypt_options *options,
                                                  rsautl_source *in, bool *is_rotated,
                                                  rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_pgp_rotate(void *encryptor,
                                              const rsautl_decrypt_options *options,
                                              rsautl_source *in, rsautl_sink *out, bool *again,
                                              rsautl_error *err);

#endif
