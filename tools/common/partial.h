/* rsadec's --range and --salvage. */
#ifndef CLI_PARTIAL_H
#define CLI_PARTIAL_H

#include "common/options.h"
#include "rsautl/partial.h"

typedef struct cli_range {
    bool given;
    uint64_t start;
    uint64_t length; /* RSAUTL_LENGTH_UNKNOWN for all the rest */
} cli_range;

/* It starts as zeros. */
typedef struct cli_partial {
    cli_range range;
    bool salvage;
    /* What salvage has met. */
    const char *input_name;
    uint64_t gaps;
    uint64_t zeros;
    bool end_is_lost;
    bool offsets_are_lost;
} cli_partial;

extern const cli_option cli_partial_options[];

static inline bool cli_partial_wanted(const cli_partial *partial)
{
    return partial->salvage || partial->range.given;
}

/* Refuses what does not go with the two options. */
RSAUTL_MUST_CHECK rsautl_status cli_partial_check(const cli_partial *partial, bool has_signer,
                                                  bool has_consumer, rsautl_error *err);

/* As rsautl_decrypt_open. Each loss is printed when the source meets it. */
RSAUTL_MUST_CHECK rsautl_status cli_partial_open(cli_partial *partial,
                                                 const rsautl_decrypt_options *options,
                                                 rsautl_source *in, const char *input_name,
                                                 rsautl_source **plain, rsautl_error *err);

/* After `written` bytes have been committed: RSAUTL_ERR_PARTIAL if salvage has lost any. */
RSAUTL_MUST_CHECK rsautl_status cli_partial_conclude(const cli_partial *partial, uint64_t written,
                                                     rsautl_error *err);

#endif
