/* The literal data of a message at any offset, for ranges and salvage. */
#ifndef RU_FORMAT_PGP_MESSAGE_VIEW_H
#define RU_FORMAT_PGP_MESSAGE_VIEW_H

#include "rsautl/crypt.h"
#include "stream/view.h"

/* As `open_view` in format/format.h. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_view(const rsautl_decrypt_options *options,
                                            rsautl_source *in, bool salvaging, ru_view **top,
                                            rsautl_error *err);

#endif
