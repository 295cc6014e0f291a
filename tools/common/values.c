#include "common/values.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "common/options.h"

/* What follows the leading digits of `text`, or NULL if there are none or too many. */
static const char *read_digits(const char *text, uint64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoumax(text, &end, 10);
    return isdigit((unsigned char)text[0]) && errno == 0 ? end : NULL;
}

rsautl_status cli_parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *value,
                               rsautl_error *err)
{
    const char *rest = read_digits(text, value);
    if (rest == NULL || *rest != '\0' || *value < min || *value > max) {
        return CLI_FAIL_USAGE(err, "'%s' is not a number from %" PRIu64 " to %" PRIu64, text, min,
                              max);
    }
    return RSAUTL_OK;
}

rsautl_status cli_parse_decimal(const char *text, double *value, rsautl_error *err)
{
    char *end = NULL;
    *value = strtod(text, &end);
    if (end == text || *end != '\0' || text[strspn(text, "0123456789.")] != '\0' || *value > 1e9) {
        return CLI_FAIL_USAGE(err, "'%s' is not a number, such as 30 or 0.5, up to a billion",
                              text);
    }
    return RSAUTL_OK;
}

static bool scale(const char *unit, uint64_t *value)
{
    static const char prefixes[] = "KMGT";
    if (*unit == '\0') {
        return true;
    }
    const char *prefix = strchr(prefixes, toupper((unsigned char)*unit++));
    if (prefix == NULL ||
        (*unit != '\0' && strcasecmp(unit, "B") != 0 && strcasecmp(unit, "iB") != 0)) {
        return false;
    }
    return !__builtin_mul_overflow(*value, UINT64_C(1024) << (10 * (prefix - prefixes)), value);
}

rsautl_status cli_parse_size(const char *text, uint64_t min, uint64_t max, uint64_t *value,
                             rsautl_error *err)
{
    const char *unit = read_digits(text, value);
    if (unit == NULL || !scale(unit, value) || *value < min || *value > max) {
        return CLI_FAIL_USAGE(
            err, "'%s' is not a size, such as 64M, of %" PRIu64 " to %" PRIu64 " bytes", text, min,
            max);
    }
    return RSAUTL_OK;
}

rsautl_status cli_parse_choice(const char *text, const char *const names[], size_t count,
                               size_t *index, rsautl_error *err)
{
    char choices[256] = "";
    for (size_t i = 0; i < count; i++) {
        if (names[i] == NULL) {
            continue;
        }
        if (strcasecmp(text, names[i]) == 0) {
            *index = i;
            return RSAUTL_OK;
        }
        const size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s%s", used > 0 ? ", " : "", names[i]);
    }
    return CLI_FAIL_USAGE(err, "'%s' is not one of %s", text, choices);
}

rsautl_status cli_parse_items(const char *text,
                              rsautl_status (*take)(void *context, const char *item,
                                                    rsautl_error *err),
                              void *context, rsautl_error *err)
{
    for (const char *rest = text;; rest++) {
        char item[128];
        const size_t length = strcspn(rest, ",");
        if (length >= sizeof item) {
            return CLI_FAIL_USAGE(err, "'%.20s...' is too long", rest);
        }
        snprintf(item, sizeof item, "%.*s", (int)length, rest);
        RSAUTL_TRY(take(context, item, err));
        rest += length;
        if (*rest == '\0') {
            return RSAUTL_OK;
        }
    }
}
