/* Making a recovery file in one pass. */
#ifndef RU_RECOVERY_WRITER_H
#define RU_RECOVERY_WRITER_H

#include "recovery/layout.h"
#include "rsautl/recovery.h"

/* As rsautl_recovery_tee, with any geometry within the limits. `percent` is only recorded. */
RSAUTL_MUST_CHECK rsautl_status ru_recovery_tee(unsigned percent, const ru_geometry *geometry,
                                                rsautl_sink *data, rsautl_sink *out,
                                                rsautl_sink **sink, rsautl_error *err);

#endif
