#include "crypt/formats.h"

#include "format/age/format.h"
#include "format/pgp/format.h"
#include "format/wholesale/format.h"

/*
 * Formats with a magic number come first. Wholesale version 1 starts with random bytes, which can
 * look like an OpenPGP packet, so it must be tried before that.
 */
const ru_format *const ru_formats[] = {&ru_wholesale2_format, &ru_age_format, &ru_wholesale1_format,
                                       &ru_pgp_format, NULL};

const ru_signature_ops *const ru_signatures = &ru_pgp_signature_ops;

const ru_format *ru_format_by_id(rsautl_format id)
{
    const ru_format *const *format = ru_formats;
    while (*format != NULL && (*format)->info.id != id) {
        format++;
    }
    return *format;
}

const rsautl_format_info *rsautl_format_describe(rsautl_format format)
{
    const ru_format *found = ru_format_by_id(format);
    return found != NULL ? &found->info : NULL;
}
