/* What the wholesale formats show without a key, as `inspect` in format/format.h. */
#ifndef RU_FORMAT_WHOLESALE_INSPECT_H
#define RU_FORMAT_WHOLESALE_INSPECT_H

#include "rsautl/crypt.h"

RSAUTL_MUST_CHECK rsautl_status ru_wholesale1_inspect(rsautl_source *in, bool to_end,
                                                      const rsautl_ui *ui, rsautl_summary *summary,
                                                      rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_wholesale2_inspect(rsautl_source *in, bool to_end,
                                                      const rsautl_ui *ui, rsautl_summary *summary,
                                                      rsautl_error *err);

#endif
