/* Reading age files. */
#ifndef RU_FORMAT_AGE_DECRYPT_H
#define RU_FORMAT_AGE_DECRYPT_H

#include "rsautl/crypt.h"
#include "stream/view.h"

/* Peeks at `in`, which may be binary or armored. */
RSAUTL_MUST_CHECK rsautl_status ru_age_detect(rsautl_source *in, bool *found, rsautl_error *err);

/*
 * As rsautl_decrypt_open. `key_name` is NULL, or the name of `in` if that is a file of keys, which
 * only a passphrase may lock.
 */
RSAUTL_MUST_CHECK rsautl_status ru_age_decrypt_open(const rsautl_decrypt_options *options,
                                                    const char *key_name, rsautl_source *in,
                                                    rsautl_source **plain, rsautl_error *err);

/* The `open_view` of ru_format. */
rsautl_status ru_age_open_view(const rsautl_decrypt_options *options, rsautl_source *in,
                               bool salvaging, ru_view **top, rsautl_error *err);

/* As `inspect` in format/format.h. */
RSAUTL_MUST_CHECK rsautl_status ru_age_inspect(rsautl_source *in, bool to_end, const rsautl_ui *ui,
                                               rsautl_summary *summary, rsautl_error *err);

#endif
