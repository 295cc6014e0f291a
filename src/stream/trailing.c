#include "stream/trailing.h"

#include <inttypes.h>

/* The rest of a large device is not worth reading just to describe it. */
#define ZEROS_READ_MAX (64 * RU_MIB)

static const char hint[] = "the message itself is whole and verified: to restore it with exit "
                           "status 0, pass only that many bytes (head -c)";

bool ru_all_zeros(ru_span bytes)
{
    return bytes.length == 0 ||
           (bytes.data[0] == 0 && memcmp(bytes.data, bytes.data + 1, bytes.length - 1) == 0);
}

rsautl_status ru_fail_trailing(rsautl_source *in, uint64_t end, bool zeros, rsautl_error *err)
{
    ru_span more = {.length = 1};
    while (zeros && more.length > 0 && rsautl_source_position(in) - end < ZEROS_READ_MAX) {
        /* What cannot be read is not known to be zeros, and takes nothing from the message. */
        zeros = ru_source_next(in, RU_MIB, &more, err) == RSAUTL_OK && ru_all_zeros(more);
    }
    if (zeros) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, hint,
                            "%s%" PRIu64 " bytes of zeros after the end of the message, which is "
                            "at offset %" PRIu64,
                            more.length > 0 ? "at least " : "", rsautl_source_position(in) - end,
                            end);
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, hint,
                        "trailing data after the end of the message, which is at offset %" PRIu64,
                        end);
}

rsautl_status ru_expect_end(rsautl_source *in, rsautl_error *err)
{
    ru_span rest;
    RU_TRY(ru_source_peek(in, 1, &rest, err));
    return rest.length == 0 ? RSAUTL_OK
                            : ru_fail_trailing(in, rsautl_source_position(in), true, err);
}

bool ru_error_is_trailing(const rsautl_error *err)
{
    return strcmp(err->hint, hint) == 0;
}
