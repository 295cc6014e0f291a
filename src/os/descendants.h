/*
 * Signals for all processes below the calling one, whatever their process group or session. They
 * are found in /proc; where that is missing, only `child` is reached. These calls allocate nothing,
 * so they may follow fork() in a threaded program.
 */
#ifndef RU_OS_DESCENDANTS_H
#define RU_OS_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct ru_descendants {
    bool any_running; /* one was running, or in a sleep that a signal ends */
    bool any_refused; /* one belongs to a user whom we may not signal */
} ru_descendants;

/* Sends the signal to `child` first, unless that is 0, and then to every other descendant. */
ru_descendants ru_descendants_signal(pid_t child, int number);

/*
 * Halts all descendants before it kills any, so that none can act on the death of another. The
 * second command of a pipeline would take the death of the first for the end of its data.
 */
void ru_descendants_kill(pid_t child);

#endif
