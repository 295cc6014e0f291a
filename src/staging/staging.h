/*
 * A set of files that appears in a folder whole or not at all. The files wait under numbers in a
 * hidden folder inside it, and get their names together. No symbolic link inside it is followed.
 *
 * A path is relative and has no empty, "." or ".." part.
 */
#ifndef RU_STAGING_STAGING_H
#define RU_STAGING_STAGING_H

#include <sys/stat.h>

#include "stream/sink.h"

typedef struct ru_staging ru_staging;

/* Lets the file or symbolic link `name` in that folder be replaced, or says why not. */
typedef rsautl_status (*ru_replace_fn)(int folder_fd, const char *name, const struct stat *existing,
                                       rsautl_error *err);

/*
 * Makes `folder`, which must outlive the staging, if only its last part is missing. With NULL for
 * `may_replace`, a name that is taken is RSAUTL_ERR_USAGE.
 */
RSAUTL_MUST_CHECK rsautl_status ru_staging_open(const char *folder, ru_replace_fn may_replace,
                                                ru_staging **staging, rsautl_error *err);

/*
 * Starts the file with this number, which is above all before it, and lends its sink until
 * ru_staging_close_file. It fails now, before the work, if `likely_path` could not be its name.
 */
RSAUTL_MUST_CHECK rsautl_status ru_staging_open_file(ru_staging *staging, size_t number,
                                                     const char *likely_path, rsautl_sink **sink,
                                                     rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_staging_close_file(ru_staging *staging, struct timespec modified,
                                                      rsautl_error *err);

/* This number stands for a folder, which may exist already and may be named many times. */
#define RU_STAGING_FOLDER SIZE_MAX

/* Says what the commit is to put at `path`. A file that is given no name is dropped. */
RSAUTL_MUST_CHECK rsautl_status ru_staging_name(ru_staging *staging, size_t number,
                                                const char *path, rsautl_error *err);

/*
 * Syncs the files, moves them into place and syncs the folders. After a failure all is taken back.
 * Two files with one name are RSAUTL_ERR_DATA. Signal handlers must not run meanwhile.
 */
RSAUTL_MUST_CHECK rsautl_status ru_staging_commit(ru_staging *staging, rsautl_error *err);

/* Removes whatever is not committed. It is async-signal-safe, for a handler that then dies. */
void ru_staging_sweep(const ru_staging *staging);

/* Removes whatever is not committed, and frees `staging`, which may be NULL. */
void ru_staging_free(ru_staging *staging);

#endif
