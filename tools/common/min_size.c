#include "common/min_size.h"

#include <inttypes.h>

#include "common/values.h"

static rsautl_status set_minimum(void *field, const char *text, rsautl_error *err)
{
    return cli_parse_size(text, 0, UINT64_MAX, field, err);
}

const cli_option cli_min_size_options[] = {
    {0, "min-size", "SIZE", set_minimum, 0, "fail if there is less plaintext, such as 1M"}, {0}};

rsautl_status cli_check_min_size(uint64_t minimum, uint64_t plain_bytes, rsautl_error *err)
{
    if (plain_bytes < minimum) {
        return RSAUTL_FAIL_HINT(
            err, RSAUTL_ERR_DATA, "check what produced the data, or lower --min-size",
            "the plaintext has only %" PRIu64 " bytes, and --min-size asks for %" PRIu64,
            plain_bytes, minimum);
    }
    return RSAUTL_OK;
}
