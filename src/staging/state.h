/* What staging.c, which collects the files, shares with commit.c, which moves them into place. */
#ifndef RU_STAGING_STATE_H
#define RU_STAGING_STATE_H

#include <stdatomic.h>
#include <sys/stat.h>

#include "os/unnamed.h"
#include "staging/subfolder.h"
#include "stream/sink.h"

typedef struct ru_staged {
    char *path;
    size_t number;
    bool replaces;
    ino_t old_inode;
    /* What has been done, and would have to be taken back. */
    size_t made_from; /* as for ru_subfolder_open; SIZE_MAX if no folder was made */
    bool old_is_kept;
    bool is_placed;
} ru_staged;

typedef struct ru_staging {
    ru_folder_tree top;
    bool made_top; /* and it is not committed */
    rsautl_status (*may_replace)(int, const char *, const struct stat *, rsautl_error *);
    char hidden_name[RU_HIDDEN_NAME_SIZE]; /* empty until the folder exists */
    int hidden_fd;
    atomic_size_t number_limit; /* above every file in the hidden folder */
    int file_fd;
    rsautl_sink *file_sink;
    ru_buffer entries; /* of ru_staged */
} ru_staging;

/* A name in the hidden folder. */
typedef struct ru_staged_name {
    char text[2 * sizeof(size_t) + sizeof ".old"];
} ru_staged_name;

/* Gives the hidden name of a new file, or of the old one that it has replaced. */
ru_staged_name ru_staged_name_of(size_t number, bool old);

/* Checks that `path` and its parts are not too long. */
RSAUTL_MUST_CHECK rsautl_status ru_staging_check_name(const ru_staging *staging, const char *path,
                                                      rsautl_error *err);

/* Checks that a file could be put at `path`. old->st_mode is 0 unless it would replace one. */
RSAUTL_MUST_CHECK rsautl_status ru_staging_check(ru_staging *staging, const char *path,
                                                 struct stat *old, rsautl_error *err);

static inline ru_staged *ru_staged_entries(const ru_staging *staging, size_t *count)
{
    *count = staging->entries.length / sizeof(ru_staged);
    return (ru_staged *)(void *)staging->entries.data;
}

#endif
