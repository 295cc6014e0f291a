/* The one list of formats. */
#ifndef RU_CRYPT_FORMATS_H
#define RU_CRYPT_FORMATS_H

#include "format/format.h"

/* It ends with NULL. Detection and the choice of a default both take the first that fits. */
extern const ru_format *const ru_formats[];

/* What every set of keys makes and checks detached signatures with. */
extern const ru_signature_ops *const ru_signatures;

/* NULL for RSAUTL_FORMAT_AUTO and for an unknown value. */
const ru_format *ru_format_by_id(rsautl_format id);

#endif
