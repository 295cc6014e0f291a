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
void rsautl_command_source_stop(rsautl_source *source);

/* A file or a command for which the data counts only once it is committed. */
typedef struct rsautl_output rsautl_output;

typedef enum rsautl_output_flags {
    /*
     * Mode 0600. Without it: the owner, mode, ACL and extended attributes of the file replaced, or
     * 0666 less the umask.
     */
    RSAUTL_OUTPUT_PRIVATE = 1,
    /* Fail with RSAUTL_ERR_USAGE rather than replace a file. */
    RSAUTL_OUTPUT_NEW = 2,
    /*
     * The data is another form of a regular file that exists. It also keeps that file's times, and
     * write protection does not stop it. It fails unless the owner and the group can be kept, and
     * the commit fails if the old file has changed since the output was opened.
     */
    RSAUTL_OUTPUT_REWRITE = 4
} rsautl_output_flags;

/*
 * A file that appears whole or not at all. A FIFO, a device or /dev/stdout is written through
 * instead, and a symbolic link is followed. Fails at once for a file that could not be replaced.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_output_open(const char *path, unsigned flags,
                                                   rsautl_output **output, rsautl_error *err);

/*
 * The standard input of `command`, which /bin/sh runs. It sees the end of its input only if the
 * output is committed. Otherwise it and all its children are killed before the pipe is closed, even
 * if this process dies. If it fails or stops reading early, the error is RSAUTL_ERR_COMMAND about
 * `name`; SIGPIPE must be ignored or caught.
 *
 * The last `hold_back` bytes are written only by the commit, for commands such as tar that
 * recognise the end of their data without waiting for the end of their input.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_command_output(const char *command, const char *name,
                                                      size_t hold_back, rsautl_output **output,
                                                      rsautl_error *err);

/*
 * Makes a read of `input`, a pipe or a command's output, fail if the output's command ends while it
 * waits. Otherwise that would show only at the next write. Read no more once the output is freed.
 */
void rsautl_output_watch(const rsautl_output *output, rsautl_source *input);

/* Belongs to the output. */
rsautl_sink *rsautl_output_sink(rsautl_output *output);

/*
 * Where the file system has no unnamed files, the data waits under this hidden path, which a
 * signal handler can unlink. Otherwise NULL.
 */
const char *rsautl_output_hidden_path(const rsautl_output *output);

/*
 * Gives a file that replaces none the owner, mode, ACL and extended attributes of the regular file
 * `model`, if there is one. It does nothing to any other output. Call it before writing.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_output_copy_access(rsautl_output *output, const char *model,
                                                          rsautl_error *err);

/*
 * Does the part of a commit that nobody can see yet: it finishes the sink, and syncs a file. With
 * it, a full disk shows before the first of several outputs is committed.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_output_prepare(rsautl_output *output, rsautl_error *err);

/*
 * Reads what a prepared output with RSAUTL_OUTPUT_REWRITE holds, from the disk and not from the
 * cache where the system allows. Free *source before the output.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_output_read_back(rsautl_output *output,
                                                        rsautl_source **source, rsautl_error *err);

/*
 * Finishes the sink. For a file it then syncs it, gives it its name and syncs the directory. For a
 * command it closes the pipe and waits for the command to succeed.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_output_commit(rsautl_output *output, rsautl_error *err);

/*
 * Unless the output was committed, removes its hidden file or stops its command, and says whether
 * that worked. A signal handler may call this. After it the output can only be freed.
 */
bool rsautl_output_abandon(rsautl_output *output);

/* Abandons the output unless it was committed. */
void rsautl_output_free(rsautl_output *output);

#ifdef __cplusplus
}
#endif

#endif
