#include "common/formats.h"

#include <inttypes.h>

#include "common/message.h"
#include "common/progress.h"
#include "common/values.h"

static const char *const format_names[] = {
    [RSAUTL_FORMAT_RSA] = "rsa", [RSAUTL_FORMAT_RSA1] = "rsa1", [RSAUTL_FORMAT_PGP] = "pgp"};

static const char *const mode_names[] = {[RSAUTL_MODE_OCB] = "ocb", [RSAUTL_MODE_CFB] = "cfb"};

rsautl_status cli_set_format(void *field, const char *text, rsautl_error *err)
{
    size_t index = 0;
    RSAUTL_TRY(cli_parse_choice(text, format_names, CLI_COUNT(format_names), &index, err));
    *(rsautl_format *)field = (rsautl_format)index;
    return RSAUTL_OK;
}

rsautl_status cli_set_mode(void *field, const char *text, rsautl_error *err)
{
    size_t index = 0;
    RSAUTL_TRY(cli_parse_choice(text, mode_names, CLI_COUNT(mode_names), &index, err));
    *(rsautl_mode *)field = (rsautl_mode)index;
    return RSAUTL_OK;
}

void cli_note_summary(const rsautl_summary *summary, const rsautl_pool *pool, uint64_t bytes,
                      double seconds)
{
    if (summary->format != RSAUTL_FORMAT_AUTO) {
        cli_note("format:   %s (%s)", format_names[summary->format], summary->method);
        cli_note("key:      %s", summary->key);
    }
    cli_note("back end: %s", summary->backend == RSAUTL_BACKEND_AUTO
                                 ? "libgcrypt"
                                 : rsautl_backend_name(summary->backend));
    cli_note("threads:  %zu", rsautl_pool_threads(pool));
    cli_note("bytes:    %" PRIu64 " in %.3f s", bytes, seconds);
    cli_note("rate:     %s/s", cli_bytes_text(seconds > 0 ? (double)bytes / seconds : 0).text);
}
