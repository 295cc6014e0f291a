/* Streams over files, descriptors and commands. */
#ifndef RSAUTL_FILE_H
#define RSAUTL_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "rsautl/stream.h"

#ifdef __cplusplus
extern "C" {
#endif

RSAUTL_MUST_CHECK rsautl_status rsautl_file_source(const char *path, rsautl_source **source,
                                                   rsautl_error *err);

/* The descriptor stays the caller's. `name` stands for it in errors. */
RSAUTL_MUST_CHECK rsautl_status rsautl_fd_source(int fd, const char *name, rsautl_source **source,
                                                 rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status rsautl_fd_sink(int fd, const char *name, rsautl_sink **sink,
                                               rsautl_error *err);

/*
 * The standard output of argv, run without a shell. The source ends only if the command exits
 * with 0 or one of `ok_codes`; otherwise it fails with RSAUTL_ERR_COMMAND. The command and all its
 * children are stopped if it fails, if the source is freed earlier, or if this process dies: with
 * SIGTERM, and after two seconds with SIGKILL. A fork of this process sees to that.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_command_source(char *const argv[], const uint8_t *ok_codes,
                                                      size_t ok_count, rsautl_source **source,
                                                      rsautl_error *err);

/*
 * For a signal handler that is about to end the program: stops the command of such a source and
 * waits for that. It does nothing to NULL or to another kind of source.
 */
void rsautl_command_source_stop(const rsautl_source *source);

/*
 * An output file that appears whole or not at all. A FIFO, a device or /dev/stdout is written
 * through instead, and a symbolic link is followed.
 */
typedef struct rsautl_output rsautl_output;

typedef enum rsautl_output_flags {
    /*
     * Mode 0600. Without it: the owner, mode, ACL and extended attributes of the file replaced, or
     * 0666 less the umask.
     */
    RSAUTL_OUTPUT_PRIVATE = 1,
    /* Fail with RSAUTL_ERR_USAGE rather than replace a file. */
    RSAUTL_OUTPUT_NEW = 2
} rsautl_output_flags;

/* Fails at once for a file that could not be replaced later. */
RSAUTL_MUST_CHECK rsautl_status rsautl_output_open(const char *path, unsigned flags,
                                                   rsautl_output **output, rsautl_error *err);

/* Belongs to the output. */
rsautl_sink *rsautl_output_sink(rsautl_output *output);

/*
 * Where the file system has no unnamed files, the data waits under this hidden path, which a
 * signal handler can unlink. Otherwise NULL.
 */
const char *rsautl_output_hidden_path(const rsautl_output *output);

/* Finishes the sink, syncs the file, gives it its name and syncs the directory. */
RSAUTL_MUST_CHECK rsautl_status rsautl_output_commit(rsautl_output *output, rsautl_error *err);

/* Discards the file unless it was committed. */
void rsautl_output_free(rsautl_output *output);

#ifdef __cplusplus
}
#endif

#endif
