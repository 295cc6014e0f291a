/* What the parts of --rotate share. */
#ifndef RSARECRYPT_ROTATION_H
#define RSARECRYPT_ROTATION_H

#include <sys/stat.h>

#include "crypt/rotate.h"
#include "session.h"

typedef enum outcome {
    OUTCOME_FAILED,
    OUTCOME_ROTATED,
    OUTCOME_RECOVERY_RENEWED, /* the file itself was on the new keys already */
    OUTCOME_CURRENT,
    OUTCOME_REPEATED,     /* an earlier name leads to the same file */
    OUTCOME_RECOVERY_FILE /* it goes with the file that it protects */
} outcome;

/* A name on the command line. */
typedef struct rotated_file {
    const char *name;
    char *path; /* without symbolic links, or NULL if there is no such file */
    int path_errno;
    struct stat status; /* at the start of the run */
    bool is_repeated;
    size_t links_left; /* the hard links to it that the command line does not name */
    outcome outcome;
    char *error; /* for the report */
} rotated_file;

typedef struct rotation {
    session *session;
    rsautl_decrypt_options from;  /* the old keys and the new ones, without any signers */
    rsautl_decrypt_options proof; /* the new private keys alone */
    ru_rotator rotator;
    rotated_file *files;
    size_t count;
    uint64_t bytes_done; /* of the files before the current one, for the progress bar */
    uint64_t bytes_written;
} rotation;

/* Loads the keys, and sets up `from`, `proof` and `rotator`. */
RSAUTL_MUST_CHECK rsautl_status rotation_load_keys(rotation *self, rsautl_error *err);

/* Does all that one file needs, and sets its outcome. A failure leaves the file whole. */
RSAUTL_MUST_CHECK rsautl_status rotate_file(rotation *self, rotated_file *file, rsautl_error *err);

#endif
