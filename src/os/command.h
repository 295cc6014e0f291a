/* A command at the other end of a pipe, run by a supervisor (os/supervisor.h). */
#ifndef RU_OS_COMMAND_H
#define RU_OS_COMMAND_H

#include <sys/types.h>

#include "base/error.h"
#include "os/supervisor.h"

/* {0} is a command that has not been started. */
typedef struct ru_command {
    bool ok_code[UINT8_MAX + 1]; /* exit codes beside 0 that mean success; set before the start */
    pid_t supervisor;
    int link;
    bool is_unstoppable; /* stopping it has timed out, so it is not waited for again */
    bool terminal_was_asking;
} ru_command;

/* Runs argv, which is looked for on the PATH. *fd is our end of the pipe; the caller closes it. */
RSAUTL_MUST_CHECK rsautl_status ru_command_start(ru_command *command, ru_command_role role,
                                                 char *const argv[], int *fd, rsautl_error *err);

/* Says that all data has passed. Only after this can a consumer see the end of its input. */
void ru_command_complete(const ru_command *command);

/* Whether the command has ended by the deadline, which is on ru_now's clock. */
bool ru_command_wait(const ru_command *command, uint64_t deadline);

/*
 * Waits for the command to end, and fails unless it succeeded. *exit_code is set if it exited. Any
 * thread may call this, any number of times.
 */
RSAUTL_MUST_CHECK rsautl_status ru_command_result(const ru_command *command, int *exit_code,
                                                  rsautl_error *err);

/*
 * Stops the command and all its children, unless it has succeeded with complete data, and says
 * whether that was done within a few seconds. A signal handler may call this, and more than once.
 */
bool ru_command_stop(ru_command *command);

/* Stops the command as above and releases what it held. */
void ru_command_clear(ru_command *command);

#endif
