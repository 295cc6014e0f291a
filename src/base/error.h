/* Filling and passing on errors. Messages start in lower case and have no full stop. */
#ifndef RU_BASE_ERROR_H
#define RU_BASE_ERROR_H

#include <errno.h>
#include <stdbool.h>

#include "rsautl/error.h"

#define RU_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* For functions that hold nothing to clean up. */
#define RU_TRY(call)                                                                               \
    do {                                                                                           \
        const rsautl_status ru_try_status = (call);                                                \
        if (ru_try_status != RSAUTL_OK) {                                                          \
            return ru_try_status;                                                                  \
        }                                                                                          \
    } while (0)

/* Each fills *err and has the status as its value, in a way that the compiler can see. */
#define RU_FAIL(err, status, ...) RU_FAIL_HINT(err, status, "", __VA_ARGS__)
#define RU_FAIL_HINT(err, status, hint, ...)                                                       \
    (ru_error_set(err, status, hint, __VA_ARGS__), (rsautl_status)(status))
/* "ACTION: strerror(errno)" about a file; `subject` may be NULL. */
#define RU_FAIL_ERRNO(err, subject, action)                                                        \
    (ru_error_set_errno(err, subject, action), (rsautl_status)RSAUTL_ERR_SYSTEM)
/* For an OpenSSL call that no input can make fail. Empties OpenSSL's error queue. */
#define RU_FAIL_OPENSSL(err, action)                                                               \
    (ru_error_set_openssl(err, action), (rsautl_status)RSAUTL_ERR_SYSTEM)
#define RU_FAIL_MEMORY(err) RU_FAIL(err, RSAUTL_ERR_SYSTEM, "out of memory")

RU_PRINTF(4)
void ru_error_set(rsautl_error *err, rsautl_status status, const char *hint, const char *format,
                  ...);
void ru_error_set_errno(rsautl_error *err, const char *subject, const char *action);
void ru_error_set_openssl(rsautl_error *err, const char *action);

RU_PRINTF(2) void ru_error_hint(rsautl_error *err, const char *format, ...);

/* Names the file at fault, unless the error already names one or `subject` is NULL. */
void ru_error_name(rsautl_error *err, const char *subject);

/* The class of a call that failed with `error`: `usual`, unless the machine ran out of something.
 */
static inline rsautl_status ru_class_of_errno(int error, rsautl_status usual)
{
    const bool shortage = error == ENOMEM || error == EMFILE || error == ENFILE || error == EAGAIN;
    return shortage ? RSAUTL_ERR_SYSTEM : usual;
}

/* Passes `status` on, naming `subject` if it is a failure. */
static inline rsautl_status ru_about(const char *subject, rsautl_status status, rsautl_error *err)
{
    if (status != RSAUTL_OK) {
        ru_error_name(err, subject);
    }
    return status;
}

#endif
