/* The argument of --expires. */
#include "rsakey.h"

#include <stdlib.h>
#include <time.h>

#define DAY (UINT64_C(24) * 60 * 60)

/* Noon in UTC falls on the same date almost everywhere. */
static bool parse_date(const char *text, uint64_t *seconds)
{
    struct tm date = {.tm_hour = 12};
    const char *end =
        strlen(text) == strlen("2030-12-31") ? strptime(text, "%Y-%m-%d", &date) : NULL;
    const int day = date.tm_mday;
    const time_t noon = timegm(&date);
    *seconds = noon > 0 ? (uint64_t)noon : 0;
    /* timegm turns the 30th of February into a day of March. */
    return end != NULL && *end == '\0' && date.tm_mday == day;
}

/* The units are gpg's, and a plain number counts days. */
static bool parse_span(const char *text, uint64_t *seconds)
{
    static const char units[] = "dwmy";
    static const uint64_t days[] = {1, 7, 30, 365};
    const size_t digits = strspn(text, "0123456789");
    const char *unit = strchr(units, text[digits] != '\0' ? text[digits] | ' ' : 'd');
    if (digits == 0 || digits > 9 || strlen(text) > digits + 1 || unit == NULL) {
        return false;
    }
    const uint64_t count = strtoull(text, NULL, 10);
    *seconds = count > 0 ? (uint64_t)time(NULL) + count * days[unit - units] * DAY : RU_PGP_NEVER;
    return true;
}

rsautl_status set_expiry(void *field, const char *text, rsautl_error *err)
{
    uint64_t seconds = RU_PGP_NEVER;
    if (strcmp(text, "never") != 0 && !parse_span(text, &seconds) && !parse_date(text, &seconds)) {
        return CLI_FAIL_USAGE(
            err,
            "'%s' is no date such as 2030-12-31, no time such as 90d, 8w, 18m or 2y, and not never",
            text);
    }
    if (seconds <= (uint64_t)time(NULL)) {
        return CLI_FAIL_USAGE(err, "%s is not in the future", text);
    }
    if (seconds > UINT32_MAX && seconds != RU_PGP_NEVER) {
        return CLI_FAIL_USAGE(err, "OpenPGP's dates end in the year 2106");
    }
    *(uint64_t *)field = seconds;
    return RSAUTL_OK;
}
