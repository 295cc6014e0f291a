#include "common/signals.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base.h"
#include "common/blocking.h"

/*
 * Another thread sends this to have the main thread run the clean-ups, so that the main thread
 * cannot make new files meanwhile.
 */
#define RELAY_SIGNAL SIGRTMIN

enum {
    OUT_OF_MEMORY = -1, /* a cause of death that is no signal */
    /* The main thread may be holding signals while it waits for the thread that has crashed. */
    RELAY_TIMEOUT_SECONDS = 5,
    HANDLER_STACK_SIZE = 64 * 1024
};

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
/* These do not end a program, or cannot be caught, or become errors. */
static const int other_signals[] = {SIGCHLD,  SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG,
                                    SIGWINCH, SIGKILL, SIGSTOP, SIGPIPE, SIGXFSZ};

static pthread_t main_thread;
static char out_of_memory_message[64];
static sigset_t held_signals;
static sigset_t mask_before_hold;
static unsigned hold_depth;
static cli_cleanup *cleanups; /* changes only while signals are held */
static atomic_int first_cause;
static atomic_flag is_ending = ATOMIC_FLAG_INIT;

static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

static _Noreturn void die_of_signal(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    handle(number, SIG_DFL, 0);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    /* Process 1 of a container is immune to its own signals. */
    _exit(128 + number);
}

/* Runs on any thread, with all signals blocked. The first cause decides how the program ends. */
static _Noreturn void end_program(int cause)
{
    atomic_compare_exchange_strong(&first_cause, &(int){0}, cause);
    if (!pthread_equal(pthread_self(), main_thread)) {
        pthread_kill(main_thread, RELAY_SIGNAL);
        sleep(RELAY_TIMEOUT_SECONDS);
    }
    while (atomic_flag_test_and_set(&is_ending)) {
        pause();
    }
    for (const cli_cleanup *cleanup = cleanups; cleanup != NULL; cleanup = cleanup->next) {
        cleanup->run(cleanup->context);
    }
    if (first_cause != OUT_OF_MEMORY) {
        die_of_signal(first_cause);
    }
    cli_write_all(STDERR_FILENO, out_of_memory_message, strlen(out_of_memory_message));
    _exit(RSAUTL_ERR_SYSTEM);
}

int cli_fatal_status(void)
{
    return first_cause == OUT_OF_MEMORY ? RSAUTL_ERR_SYSTEM : 128 + first_cause;
}

void cli_die_out_of_memory(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    end_program(OUT_OF_MEMORY);
}

/* Unlike SIG_IGN, a handler is not inherited by the commands that the program runs. */
static void do_nothing(int number)
{
    (void)number;
}

/* The handler for a stack overflow needs a stack of its own. A sanitizer has set one up already. */
static void provide_handler_stack(void)
{
    static char memory[HANDLER_STACK_SIZE];
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE) != 0) {
        sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL);
    }
}

void cli_signals_start(const char *program_name)
{
    main_thread = pthread_self();
    snprintf(out_of_memory_message, sizeof out_of_memory_message, "%s: out of memory\n",
             program_name);
    provide_handler_stack();
    sigset_t crashes;
    sigemptyset(&crashes);
    sigfillset(&held_signals);
    for (size_t i = 0; i < CLI_COUNT(crash_signals); i++) {
        sigaddset(&crashes, crash_signals[i]);
        sigdelset(&held_signals, crash_signals[i]);
    }
    for (size_t i = 0; i < CLI_COUNT(other_signals); i++) {
        sigdelset(&held_signals, other_signals[i]);
    }
    for (int number = 1; number < NSIG; number++) {
        /* What nohup or a shell ignores stays ignored, and a sanitizer keeps its handlers. */
        const bool is_crash = sigismember(&crashes, number) == 1;
        struct sigaction present;
        if ((is_crash || sigismember(&held_signals, number) == 1) &&
            sigaction(number, NULL, &present) == 0 &&
            (present.sa_handler == SIG_DFL || (is_crash && present.sa_handler == SIG_IGN))) {
            handle(number, end_program, is_crash ? SA_ONSTACK : 0);
        }
    }
    handle(RELAY_SIGNAL, end_program, 0);
    sigaddset(&crashes, RELAY_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &crashes, NULL);
    handle(SIGPIPE, do_nothing, SA_RESTART);
    handle(SIGXFSZ, do_nothing, SA_RESTART);
    /* Inherited as ignored, it would discard the exit status of child processes. */
    handle(SIGCHLD, SIG_DFL, 0);
}

void cli_signals_hold(void)
{
    if (hold_depth++ == 0) {
        pthread_sigmask(SIG_BLOCK, &held_signals, &mask_before_hold);
    }
}

void cli_signals_release(void)
{
    if (--hold_depth == 0) {
        pthread_sigmask(SIG_SETMASK, &mask_before_hold, NULL);
    }
}

/* The link that points to `cleanup`, or else the one at the end of the list. */
static cli_cleanup **link_to(const cli_cleanup *cleanup)
{
    cli_cleanup **link = &cleanups;
    while (*link != NULL && *link != cleanup) {
        link = &(*link)->next;
    }
    return link;
}

void cli_cleanup_add(cli_cleanup *cleanup, void (*run)(void *context), void *context)
{
    cli_signals_hold();
    *cleanup = (cli_cleanup){run, context, NULL};
    *link_to(NULL) = cleanup;
    cli_signals_release();
}

void cli_cleanup_remove(cli_cleanup *cleanup)
{
    cli_signals_hold();
    cli_cleanup **link = link_to(cleanup);
    if (*link != NULL) {
        *link = cleanup->next;
    }
    cli_signals_release();
}
