/* Moving an age file to other recipients. These are operations of ru_format. */
#ifndef RU_FORMAT_AGE_ROTATE_H
#define RU_FORMAT_AGE_ROTATE_H

#include "rsautl/crypt.h"

rsautl_status ru_age_is_rotated(void *encryptor, const rsautl_decrypt_options *options,
                                rsautl_source *in, bool *is_rotated, rsautl_error *err);
rsautl_status ru_age_rotate(void *encryptor, const rsautl_decrypt_options *options,
                            rsautl_source *in, rsautl_sink *out, bool *again, rsautl_error *err);

#endif
