/* Hands a file to its format's `inspect`. */
#include "rsautl/inspect.h"

#include "crypt/decrypt.h"
#include "crypt/foreign.h"
#include "crypt/formats.h"
#include "stream/trailing.h"

static rsautl_status inspect_as(const ru_format *format, const rsautl_decrypt_options *options,
                                rsautl_source *in, void *to_end, rsautl_error *err)
{
    return format->inspect(in, *(const bool *)to_end, options->ui, options->summary, err);
}

rsautl_status rsautl_inspect(rsautl_source *in, rsautl_inspection how, const rsautl_ui *ui,
                             rsautl_summary *summary, rsautl_error *err)
{
    *summary = (rsautl_summary){0};
    ru_span start;
    RU_TRY(ru_source_peek(in, RU_FOREIGN_DETECT_SIZE, &start, err));
    const bool looks_random = ru_looks_random(start);
    bool to_end = how == RSAUTL_INSPECT_ALL;
    const rsautl_decrypt_options options = {.ui = ui, .summary = summary};
    const rsautl_status status = ru_decrypt_detect(&options, in, inspect_as, &to_end, err);
    /* An rsa1 file matches no other format, except that its first few bytes may do so by chance. */
    const bool was_misled = status == RSAUTL_ERR_DATA && rsautl_source_position(in) > 0 &&
                            looks_random && summary->format == RSAUTL_FORMAT_AUTO;
    for (const ru_format *const *format = ru_formats; *format != NULL; format++) {
        if ((*format)->detect_by_key != NULL && (status == RSAUTL_ERR_KEY || was_misled)) {
            return (*format)->inspect(in, to_end, ui, summary, err);
        }
    }
    if (status != RSAUTL_OK && ru_error_is_trailing(err)) {
        rsautl_error_hint(err, "either something was added to it, or its framing is damaged");
    }
    return status;
}
