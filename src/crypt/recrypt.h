/* Encrypting again what a source gives: as a whole, or member by member. */
#ifndef RU_CRYPT_RECRYPT_H
#define RU_CRYPT_RECRYPT_H

#include "archive/archive.h"
#include "rsautl/crypt.h"
#include "staging/staging.h"

typedef struct ru_recrypt {
    rsautl_encryptor *encryptor;
    rsautl_pool *pool;
    /* A pool of one thread, or NULL. It waits for `pool`, so it must be another. */
    rsautl_pool *thread;
    const char *suffix; /* for the members' names */
    uint64_t max_size;  /* of all plaintext together; 0 for no limit */
    uint64_t min_size;  /* likewise */
    const rsautl_ui *ui;
    /* Start these at 0. */
    uint64_t size;
    uint64_t encrypted_size; /* of the messages that have been written */
    size_t file_count;
} ru_recrypt;

/* Leaves `out` open. The message in it is ended only if `plain` ends, and so has verified. */
RSAUTL_MUST_CHECK rsautl_status ru_recrypt_whole(ru_recrypt *job, rsautl_source *plain,
                                                 rsautl_sink *out, rsautl_error *err);

/*
 * Reads all of `archive` and leaves its files encrypted in `staging`, ready for the commit. With
 * NULL for `staging` it only verifies them, and needs no encryptor.
 */
RSAUTL_MUST_CHECK rsautl_status ru_recrypt_members(ru_recrypt *job, ru_archive *archive,
                                                   ru_staging *staging, rsautl_error *err);

#endif
