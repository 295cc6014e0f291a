#include "common/signals.h"

#include <signal.h>

#include "base/bytes.h"

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                    SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};

static sigset_t fatal_set;
static sigset_t mask_before_hold;
static unsigned hold_depth;
static cli_litter *litter_list; /* changes only while the fatal signals are held */

/* The default action is back in place, so the signal ends the program once this returns. */
static void remove_litter_and_die(int number)
{
    for (const cli_litter *litter = litter_list; litter != NULL; litter = litter->next) {
        litter->remove(litter->context);
    }
    raise(number);
}

/* Unlike SIG_IGN, a handler is not inherited by the commands that the program runs. */
static void do_nothing(int number)
{
    (void)number;
}

static void handle(int number, void (*handler)(int), unsigned flags)
{
    const struct sigaction action = {
        .sa_handler = handler, .sa_mask = fatal_set, .sa_flags = (int)flags};
    sigaction(number, &action, NULL);
}

void cli_signals_start(void)
{
    sigemptyset(&fatal_set);
    for (size_t i = 0; i < RU_COUNT(fatal_signals); i++) {
        sigaddset(&fatal_set, fatal_signals[i]);
    }
    for (size_t i = 0; i < RU_COUNT(fatal_signals); i++) {
        /* What nohup or a shell has set to be ignored stays so. */
        struct sigaction inherited;
        if (sigaction(fatal_signals[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) {
            handle(fatal_signals[i], remove_litter_and_die, SA_RESETHAND);
        }
    }
    handle(SIGPIPE, do_nothing, SA_RESTART);
    handle(SIGXFSZ, do_nothing, SA_RESTART);
    /* Inherited as ignored, it would discard the exit status of commands. */
    handle(SIGCHLD, SIG_DFL, 0);
}

void cli_signals_hold(void)
{
    if (hold_depth++ == 0) {
        pthread_sigmask(SIG_BLOCK, &fatal_set, &mask_before_hold);
    }
}

void cli_signals_release(void)
{
    if (--hold_depth == 0) {
        pthread_sigmask(SIG_SETMASK, &mask_before_hold, NULL);
    }
}

void cli_litter_add(cli_litter *litter, void (*remove)(void *context), void *context)
{
    cli_signals_hold();
    *litter = (cli_litter){remove, context, litter_list};
    litter_list = litter;
    cli_signals_release();
}

void cli_litter_forget(cli_litter *litter)
{
    cli_signals_hold();
    for (cli_litter **link = &litter_list; *link != NULL; link = &(*link)->next) {
        if (*link == litter) {
            *link = litter->next;
            break;
        }
    }
    cli_signals_release();
}
