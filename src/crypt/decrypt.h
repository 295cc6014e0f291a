/* The first steps of decrypting, which ranges, salvage, inspection and rotation share. */
#ifndef RU_CRYPT_DECRYPT_H
#define RU_CRYPT_DECRYPT_H

#include "format/format.h"

/* Opens a file that `format` has recognised, and leaves what it makes in `result`. */
typedef rsautl_status ru_open_fn(const ru_format *format, const rsautl_decrypt_options *options,
                                 rsautl_source *in, void *result, rsautl_error *err);

/* Checks the options, unlocks the keys that `in` needs, finds its format and calls `open`. */
RSAUTL_MUST_CHECK rsautl_status ru_decrypt_detect(const rsautl_decrypt_options *options,
                                                  rsautl_source *in, ru_open_fn *open, void *result,
                                                  rsautl_error *err);

/*
 * The same, but it skips the formats with `detect_by_key`, which costs a private-key operation for
 * each key.
 */
RSAUTL_MUST_CHECK rsautl_status ru_decrypt_detect_by_header(const rsautl_decrypt_options *options,
                                                            rsautl_source *in, ru_open_fn *open,
                                                            void *result, rsautl_error *err);

#endif
