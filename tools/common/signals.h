/* Signals. Only the main thread takes them, and only it may call these functions. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

/* Turns SIGPIPE and SIGXFSZ into write errors and has fatal signals remove the litter. */
void cli_signals_start(void);

/* Defers fatal signals from the one call to the other. The pairs nest. */
void cli_signals_hold(void);
void cli_signals_release(void);

/* Something to remove if a signal ends the program. It stays in place while it is listed. */
typedef struct cli_litter {
    void (*remove)(void *context); /* runs in the signal handler */
    void *context;
    struct cli_litter *next;
} cli_litter;

void cli_litter_add(cli_litter *litter, void (*remove)(void *context), void *context);

/* Accepts one that is not listed. */
void cli_litter_forget(cli_litter *litter);

/* Removes the litter, says why, and exits 4. Any thread may call this one. */
_Noreturn void cli_die_out_of_memory(void);

#endif
