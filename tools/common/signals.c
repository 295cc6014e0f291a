#include "common/signals.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base.h"
#include "common/program.h"

/* From a worker to the main thread, which must not go on making files while they are removed. */
#define SIGNAL_OUT_OF_MEMORY SIGRTMIN

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                    SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};

static pthread_t main_thread;
static char out_of_memory_message[64];
static sigset_t fatal_set;
static sigset_t mask_before_hold;
static unsigned hold_depth;
static cli_litter *litter_list; /* changes only while the fatal signals are held */

static void remove_litter(void)
{
    for (const cli_litter *litter = litter_list; litter != NULL; litter = litter->next) {
        litter->remove(litter->context);
    }
}

/* The default action is back in place, so the signal ends the program once this returns. */
static void remove_litter_and_die(int number)
{
    remove_litter();
    raise(number);
}

static _Noreturn void end_out_of_memory(int number)
{
    (void)number;
    remove_litter();
    (void)!write(STDERR_FILENO, out_of_memory_message, strlen(out_of_memory_message));
    _exit(RSAUTL_ERR_SYSTEM);
}

void cli_die_out_of_memory(void)
{
    if (pthread_equal(pthread_self(), main_thread)) {
        cli_signals_hold();
        end_out_of_memory(0);
    }
    pthread_kill(main_thread, SIGNAL_OUT_OF_MEMORY);
    for (;;) {
        pause();
    }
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
    main_thread = pthread_self();
    snprintf(out_of_memory_message, sizeof out_of_memory_message, "%s: out of memory\n",
             cli_this_program()->name);
    sigemptyset(&fatal_set);
    sigaddset(&fatal_set, SIGNAL_OUT_OF_MEMORY);
    pthread_sigmask(SIG_UNBLOCK, &fatal_set, NULL);
    for (size_t i = 0; i < CLI_COUNT(fatal_signals); i++) {
        sigaddset(&fatal_set, fatal_signals[i]);
    }
    for (size_t i = 0; i < CLI_COUNT(fatal_signals); i++) {
        /* What nohup or a shell has set to be ignored stays so. */
        struct sigaction inherited;
        if (sigaction(fatal_signals[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) {
            handle(fatal_signals[i], remove_litter_and_die, SA_RESETHAND);
        }
    }
    handle(SIGNAL_OUT_OF_MEMORY, end_out_of_memory, 0);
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
