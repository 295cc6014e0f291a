/* Moving an OpenPGP message to other recipients. The calls mirror operations of ru_format. */
#ifndef RU_FORMAT_PGP_MESSAGE_ROTATE_H
#define RU_FORMAT_PGP_MESSAGE_ROTATE_H

#include "format/pgp/message/encrypt.h"

/* `keys` stands in for the key set in `options`, and may be NULL. */

RSAUTL_MUST_CHECK rsautl_status ru_pgp_is_rotated(ru_pgp_encryptor *encryptor,
                                                  const rsautl_decrypt_options *options,
                                                  const ru_pgp_ring *keys, rsautl_source *in,
                                                  bool *is_rotated, rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_pgp_rotate(ru_pgp_encryptor *encryptor,
                                              const rsautl_decrypt_options *options,
                                              const ru_pgp_ring *keys, rsautl_source *in,
                                              rsautl_sink *out, bool *again, rsautl_error *err);

#endif
