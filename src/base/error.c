#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <openssl/err.h>

void rsautl_error_set(rsautl_error *err, rsautl_status status, const char *hint, const char *format,
                      ...)
{
    /* Built aside, so that the arguments may point into *err. */
    rsautl_error fresh = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    snprintf(fresh.hint, sizeof fresh.hint, "%s", hint);
    *err = fresh;
}

void rsautl_error_set_errno(rsautl_error *err, const char *subject, const char *action)
{
    rsautl_error_set(err, RSAUTL_ERR_SYSTEM, "", "%s: %s", action, strerror(errno));
    rsautl_error_name(err, subject);
}

void ru_error_set_openssl(rsautl_error *err, const char *action)
{
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    rsautl_error_set(err, RSAUTL_ERR_SYSTEM, "", "%s: OpenSSL failed: %s", action,
                     reason != NULL ? reason : "no reason given");
    ERR_clear_error();
}

void rsautl_error_hint(rsautl_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->hint, sizeof err->hint, format, arguments);
    va_end(arguments);
}

void rsautl_error_name(rsautl_error *err, const char *subject)
{
    if (subject != NULL && err->subject[0] == '\0') {
        snprintf(err->subject, sizeof err->subject, "%s", subject);
    }
}

rsautl_status rsautl_class_of_errno(int error, rsautl_status usual)
{
    const bool shortage = error == ENOMEM || error == EMFILE || error == ENFILE || error == EAGAIN;
    return shortage ? RSAUTL_ERR_SYSTEM : usual;
}
