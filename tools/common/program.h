/* What every program's main does: prepare the process, run, and turn the result into an exit. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include "common/base.h"

typedef struct cli_program {
    const char *name;
    rsautl_status (*run)(int argc, char **argv, rsautl_error *err);
    /* Prints a line to --version for each library that only this program uses. May be NULL. */
    void (*print_libraries)(void);
    /* Leaves core dumps, and with them /proc/self, as they are: for a program without secrets. */
    bool inspectable;
} cli_program;

/*
 * Returns the exit code. It prints the error of a failed run, unless its message is empty, and
 * fails a run whose text for `stdout` could not be written.
 */
int cli_main(const cli_program *program, int argc, char **argv);

const cli_program *cli_this_program(void);

/* Exits as if the program's `run` had returned RSAUTL_OK. */
_Noreturn void cli_exit_early(void);

/* Whether descriptor 0, 1 or 2 was closed at the start. A placeholder now has its number. */
bool cli_was_closed(int fd);

#endif
