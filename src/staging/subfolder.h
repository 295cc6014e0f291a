/* Opens the folders inside one folder a name at a time, so that no symbolic link is followed. */
#ifndef RU_STAGING_SUBFOLDER_H
#define RU_STAGING_SUBFOLDER_H

#include <limits.h>
#include <stddef.h>

#include "base/error.h"

typedef struct ru_folder_tree {
    int top_fd;           /* the caller opens and closes it */
    const char *top_name; /* for errors */
    /* The folder that was opened last stays open, since the next call often wants it again. */
    int last_fd; /* or -1 */
    size_t last_length;
    char last_path[PATH_MAX];
} ru_folder_tree;

/*
 * Lends the folder that the first `length` bytes of `path` name, until the next call. The path is
 * relative, shorter than PATH_MAX, and has no empty, "." or ".." part.
 *
 * With NULL for `made_from`, *fd is -1 if the folder is missing. Otherwise missing folders are
 * made, and *made_from is lowered to where the first one's name starts, also after a failure.
 */
RSAUTL_MUST_CHECK rsautl_status ru_subfolder_open(ru_folder_tree *tree, const char *path,
                                                  size_t length, size_t *made_from, int *fd,
                                                  rsautl_error *err);

/* Closes the folder that was lent. Call it before that is removed, and at the end. */
void ru_subfolder_close(ru_folder_tree *tree);

/* Names the first `length` bytes of `path` as the file at fault, and passes `status` on. */
rsautl_status ru_subfolder_about(const ru_folder_tree *tree, const char *path, size_t length,
                                 rsautl_status status, rsautl_error *err);

/* Gives the length of the folder that the first `length` bytes of `path` are in; 0 for the top. */
size_t ru_parent_length(const char *path, size_t length);

#endif
