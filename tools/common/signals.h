/*
 * Cleaning up when a signal, a crash or want of memory ends the program. Only the main thread may
 * call these functions, except for cli_die_out_of_memory.
 */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

/*
 * Turns SIGPIPE and SIGXFSZ into write errors. Every other signal that would end the program first
 * runs the clean-ups, which no further signal can interrupt, and then ends it.
 */
void cli_signals_start(const char *program_name);

/* Defers fatal signals, except a crash of this thread, from one call to the other. Pairs nest. */
void cli_signals_hold(void);
void cli_signals_release(void);

/* Something to undo if a signal ends the program. It must not move while it is registered. */
typedef struct cli_cleanup {
    void (*run)(void *context); /* is called in the signal handler */
    void *context;
    struct cli_cleanup *next;
} cli_cleanup;

/* Clean-ups run in the order in which they were added. */
void cli_cleanup_add(cli_cleanup *cleanup, void (*run)(void *context), void *context);

/* Accepts one that is not registered. */
void cli_cleanup_remove(cli_cleanup *cleanup);

/* For a clean-up: the exit status that a shell will show, which is 128 and the signal, or 4. */
int cli_fatal_status(void);

/* Runs the clean-ups, says why, and exits 4. Any thread may call this. */
_Noreturn void cli_die_out_of_memory(void);

#endif
