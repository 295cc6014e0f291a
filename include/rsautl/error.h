/* Errors are values: a status whose class is the programs' exit code, and text for a person. */
#ifndef RSAUTL_ERROR_H
#define RSAUTL_ERROR_H

#include "rsautl/version.h"

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define RSAUTL_MUST_CHECK __attribute__((warn_unused_result))
#define RSAUTL_PRINTF(index) __attribute__((format(printf, index, (index) + 1)))
#else
#define RSAUTL_MUST_CHECK
#define RSAUTL_PRINTF(index)
#endif

typedef enum rsautl_status {
    RSAUTL_OK = 0,
    RSAUTL_ERR_DATA = 1,    /* damaged, cut off, forged, a foreign format, not prime */
    RSAUTL_ERR_USAGE = 2,   /* the arguments make no sense */
    RSAUTL_ERR_KEY = 3,     /* key or passphrase: missing, unreadable, wrong, expired */
    RSAUTL_ERR_SYSTEM = 4,  /* I/O or resources */
    RSAUTL_ERR_COMMAND = 5, /* the producing or consuming command failed */
    RSAUTL_ERR_TIMEOUT = 6, /* time ran out */
    RSAUTL_ERR_PARTIAL = 7  /* salvage has restored only a part */
} rsautl_status;

/*
 * Owned by the caller, never NULL, and written only by a call that fails. The texts can hold
 * bytes from file names and user IDs: escape them before they reach a terminal.
 */
typedef struct rsautl_error {
    rsautl_status status;
    char subject[512]; /* the file at fault; empty when it is the data being read, or none */
    char message[384]; /* what is wrong */
    char hint[384];    /* what to do; empty when that is not known */
} rsautl_error;

/*
 * The rest is for callbacks, and for callers that report their own errors in the same way. A
 * message starts in lower case and has no full stop.
 */

/* Fills *err afresh, without a subject. The arguments may point into *err. */
RSAUTL_PRINTF(4)
void rsautl_error_set(rsautl_error *err, rsautl_status status, const char *hint, const char *format,
                      ...);

/* Fills *err with RSAUTL_ERR_SYSTEM and "ACTION: strerror(errno)". `subject` may be NULL. */
void rsautl_error_set_errno(rsautl_error *err, const char *subject, const char *action);

/* Replaces the hint. */
RSAUTL_PRINTF(2) void rsautl_error_hint(rsautl_error *err, const char *format, ...);

/* Names the file at fault, unless the error already names one or `subject` is NULL. */
void rsautl_error_name(rsautl_error *err, const char *subject);

/* Passes `status` on, naming `subject` if it is a failure. */
static inline rsautl_status rsautl_about(const char *subject, rsautl_status status,
                                         rsautl_error *err)
{
    if (status != RSAUTL_OK) {
        rsautl_error_name(err, subject);
    }
    return status;
}

/* Returns the status of `call` if that is a failure. For functions with nothing to clean up. */
#define RSAUTL_TRY(call)                                                                           \
    do {                                                                                           \
        const rsautl_status rsautl_try_status = (call);                                            \
        if (rsautl_try_status != RSAUTL_OK) {                                                      \
            return rsautl_try_status;                                                              \
        }                                                                                          \
    } while (0)

/* Each fills *err and has the status as its value, in a way that the compiler can see. */
#define RSAUTL_FAIL(err, status, ...) RSAUTL_FAIL_HINT(err, status, "", __VA_ARGS__)
#define RSAUTL_FAIL_HINT(err, status, hint, ...)                                                   \
    (rsautl_error_set(err, status, hint, __VA_ARGS__), (rsautl_status)(status))
#define RSAUTL_FAIL_ERRNO(err, subject, action)                                                    \
    (rsautl_error_set_errno(err, subject, action), (rsautl_status)RSAUTL_ERR_SYSTEM)
#define RSAUTL_FAIL_MEMORY(err) RSAUTL_FAIL(err, RSAUTL_ERR_SYSTEM, "out of memory")

/* The class of a call that failed with this errno: `usual`, unless resources ran out. */
rsautl_status rsautl_class_of_errno(int error, rsautl_status usual);

#ifdef __cplusplus
}
#endif

#endif
