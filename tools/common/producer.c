#include "common/producer.h"

#include "common/signals.h"

static cli_cleanup cleanup;

static void stop(void *source)
{
    rsautl_command_source_stop(source);
}

rsautl_status cli_producer_start(char *const argv[], const uint8_t *ok_codes, size_t ok_count,
                                 rsautl_source **source, rsautl_error *err)
{
    cli_signals_hold();
    const rsautl_status status = rsautl_command_source(argv, ok_codes, ok_count, source, err);
    if (status == RSAUTL_OK) {
        cli_cleanup_add(&cleanup, stop, *source);
    }
    cli_signals_release();
    return status;
}

void cli_input_free(rsautl_source *source)
{
    cli_signals_hold();
    cli_cleanup_remove(&cleanup);
    rsautl_source_free(source);
    cli_signals_release();
}
