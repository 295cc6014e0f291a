#include "common/program.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/blocking.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/signals.h"

static const cli_program *this_program;
static bool was_closed[STDERR_FILENO + 1];
static bool is_running;

/*
 * libarchive and libgpg-error call exit() when certain allocations fail. That would skip the
 * clean-ups, and their codes would mean damaged data or wrong usage.
 */
static void catch_library_exit(void)
{
    if (is_running) {
        cli_die_out_of_memory();
    }
}

/*
 * A file that is opened later must not get the number of a closed standard stream. A directory
 * takes the place of input and output, so that reading and writing fail, even through /dev/stdout.
 */
static rsautl_status hold_closed_descriptors(rsautl_error *err)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        was_closed[fd] = fcntl(fd, F_GETFD) < 0;
        if (!was_closed[fd] || (fd == STDERR_FILENO && open("/dev/null", O_WRONLY) == fd)) {
            continue;
        }
        if (open("/", O_RDONLY | O_CLOEXEC) != fd) {
            return RSAUTL_FAIL_ERRNO(err, NULL, "cannot replace a closed standard stream");
        }
    }
    return RSAUTL_OK;
}

static int conclude(rsautl_status status, rsautl_error *err)
{
    is_running = false;
    if (status == RSAUTL_OK) {
        status = cli_stdout_flush(err);
    }
    fflush(stdout);
    cli_status_clear();
    if (status != RSAUTL_OK && err->message[0] != '\0') {
        cli_print_error(err);
    }
    return (int)status;
}

int cli_main(const cli_program *program, int argc, char **argv)
{
    this_program = program;
    cli_program_name = program->name;
    cli_signals_start(program->name);
    cli_memory_start();
    is_running = atexit(catch_library_exit) == 0;
    if (!program->inspectable) {
        /* Unlike a core size limit, this also stops dumps into a pipe, and exec resets it. */
        (void)prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
    }
    rsautl_error err = {0};
    rsautl_status status = hold_closed_descriptors(&err);
    if (status == RSAUTL_OK) {
        status = cli_stdio_start(&err);
    }
    if (status == RSAUTL_OK) {
        status = program->run(argc, argv, &err);
    }
    return conclude(status, &err);
}

const cli_program *cli_this_program(void)
{
    return this_program;
}

void cli_exit_early(void)
{
    rsautl_error err = {0};
    exit(conclude(RSAUTL_OK, &err));
}

bool cli_was_closed(int fd)
{
    return was_closed[fd];
}
