/*
 * The process that stands between us and a command, and stops the command however we end.
 *
 *     us <--- link (a socket pair) ---> supervisor ---> command ---> its children
 *
 * The supervisor is a fork of this process. It holds a copy of our end of the command's pipe, so
 * our death does not close that. It is the subreaper of the command, so no process can escape it
 * by becoming an orphan. It moves to a session of its own, where no signal for our process group
 * reaches it. The command stays in our group, and can therefore ask on our terminal.
 *
 * On the link, the supervisor sends two ints: 0 or the errno value of a failed start, and later the
 * command's wait status. We send one byte when all data has passed, and the supervisor then closes
 * its end of the pipe. If that byte has come and the command has succeeded, the supervisor exits
 * and leaves any daemons alone. If the command fails or the link closes before, it first stops
 * every process below it.
 */
#ifndef RU_OS_SUPERVISOR_H
#define RU_OS_SUPERVISOR_H

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"

/* How long a producer may take to end after SIGTERM. */
#define RU_SIGTERM_GRACE (2 * RU_SECOND)

typedef enum ru_command_role {
    /* We read its standard output. It is stopped with SIGTERM, and with SIGKILL after a while. */
    RU_COMMAND_PRODUCER,
    /* We write its standard input. It is killed at once, since it must not finish its work. */
    RU_COMMAND_CONSUMER,
    /*
     * Both of its streams are one socket. A key names it, so the PATH's relative folders are not
     * searched. It is stopped as a producer is.
     */
    RU_COMMAND_PLUGIN
} ru_command_role;

typedef struct ru_supervision {
    ru_command_role role;
    const char *path; /* of the program */
    char *const *argv;
    const bool *ok_code; /* for each of the 256 exit codes */
    int link;
    int our_end; /* of the pipe */
    int command_end;
} ru_supervision;

/* The whole life of the forked process, which must begin with all signals blocked. */
_Noreturn void ru_supervise(const ru_supervision *job);

#endif
