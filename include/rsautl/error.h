/* Errors are values: a status whose class is the programs' exit code, and text for a person. */
#ifndef RSAUTL_ERROR_H
#define RSAUTL_ERROR_H

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define RSAUTL_MUST_CHECK __attribute__((warn_unused_result))
#else
#define RSAUTL_MUST_CHECK
#endif

typedef enum rsautl_status {
    RSAUTL_OK = 0,
    RSAUTL_ERR_DATA = 1,    /* damaged, cut off, forged, a foreign format, not prime */
    RSAUTL_ERR_USAGE = 2,   /* the arguments make no sense */
    RSAUTL_ERR_KEY = 3,     /* key or passphrase: missing, unreadable, wrong, expired */
    RSAUTL_ERR_SYSTEM = 4,  /* I/O or resources */
    RSAUTL_ERR_COMMAND = 5, /* the producing command failed */
    RSAUTL_ERR_TIMEOUT = 6  /* time ran out */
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

#ifdef __cplusplus
}
#endif

#endif
