/* Numbers and names in the arguments of options. Whatever does not fit is wrong usage. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "common/base.h"

/* Decimal digits and nothing else. */
RSAUTL_MUST_CHECK rsautl_status cli_parse_number(const char *text, uint64_t min, uint64_t max,
                                                 uint64_t *value, rsautl_error *err);

/* Digits with an optional point, up to a billion. */
RSAUTL_MUST_CHECK rsautl_status cli_parse_decimal(const char *text, double *value,
                                                  rsautl_error *err);

/* Bytes, with an optional K, M, G or T (also KB, KiB and so on) for powers of 1024. */
RSAUTL_MUST_CHECK rsautl_status cli_parse_size(const char *text, uint64_t min, uint64_t max,
                                               uint64_t *value, rsautl_error *err);

/* Finds `text`, in any letter case, among `count` names, skipping those that are NULL. */
RSAUTL_MUST_CHECK rsautl_status cli_parse_choice(const char *text, const char *const names[],
                                                 size_t count, size_t *index, rsautl_error *err);

/* Hands each item of a list with commas to `take`, for the length of that call. */
RSAUTL_MUST_CHECK rsautl_status cli_parse_items(
    const char *text, rsautl_status (*take)(void *context, const char *item, rsautl_error *err),
    void *context, rsautl_error *err);

#endif
