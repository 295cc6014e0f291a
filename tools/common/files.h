/*
 * Input and output as the command line names them; NULL and "-" are the standard streams.
 * Open the output last: it is refused if it is a file that was opened before (guard.h).
 */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "common/options.h"
#include "common/signals.h"
#include "rsautl/file.h"

bool cli_is_standard(const char *path);

/*
 * Whether the path is "-" or a name such as /dev/stdin. Opening that anew would fail for a socket
 * or another user's pipe, and would rewind a file.
 */
bool cli_names_standard_input(const char *path);

/* Whether the path is a FIFO, a device, or a name such as /dev/stdout. */
bool cli_is_written_through(const char *path);

/* The input's name for messages. */
const char *cli_input_name(const char *path);

/* Does what cli_input_open does before it opens, for an input that is opened in another way. */
RSAUTL_MUST_CHECK rsautl_status cli_input_guard(const char *path, rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status cli_input_open(const char *path, rsautl_source **source,
                                               rsautl_error *err);

/*
 * Wrong usage if the regular file `name` in that folder holds a private key. A file that we may not
 * read passes. The caller names the file in the error.
 */
RSAUTL_MUST_CHECK rsautl_status cli_refuse_private_key(int folder_fd, const char *name,
                                                       rsautl_error *err);

/* A flag beside rsautl_output_flags: refuse a terminal. */
#define CLI_OUTPUT_BINARY 0x100U

/* {0} is a closed one. It stays in place while it is open, and only the main thread opens one. */
typedef struct cli_output {
    rsautl_sink *sink;
    bool is_terminal;
    bool is_standard;
    bool is_command;
    rsautl_output *file; /* or the command; NULL for standard output */
    cli_cleanup cleanup;
} cli_output;

/* Refuses ahead of time what cli_output_open would call wrong usage by now. */
RSAUTL_MUST_CHECK rsautl_status cli_output_check(const char *path, unsigned flags,
                                                 rsautl_error *err);

/* Only an output with RSAUTL_OUTPUT_PRIVATE or RSAUTL_OUTPUT_REWRITE can replace a private key. */
RSAUTL_MUST_CHECK rsautl_status cli_output_open(const char *path, unsigned flags,
                                                cli_output *output, rsautl_error *err);

/* Opens the command of --to instead. `hold_back` is as for rsautl_command_output. */
RSAUTL_MUST_CHECK rsautl_status cli_output_open_command(const char *command, size_t hold_back,
                                                        cli_output *output, rsautl_error *err);

/* As rsautl_output_copy_access. A standard stream is no model. */
RSAUTL_MUST_CHECK rsautl_status cli_output_copy_access(const cli_output *output, const char *model,
                                                       rsautl_error *err);

/* Has a read of `input` fail if the command of --to ends while the read waits. */
void cli_output_watch(const cli_output *output, rsautl_source *input);

/* Finishes the sink, and gives a file its name or waits for a command to succeed. */
RSAUTL_MUST_CHECK rsautl_status cli_output_commit(cli_output *output, rsautl_error *err);

/* Discards a file, or stops a command, that was not committed. */
void cli_output_close(cli_output *output);

#endif
