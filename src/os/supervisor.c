/* All of this runs after fork(), so it takes no lock and allocates nothing. */
#include "os/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/descendants.h"
#include "os/pipe.h"

enum {
    COMPLETION_TIMEOUT_MS = 1000
};

typedef struct supervisor {
    const ru_supervision *job;
    pid_t parent;
    int signals; /* a signalfd for all of them */
    pid_t child; /* the command, or 0 once it is reaped */
    bool failed;
    bool data_is_complete;
} supervisor;

static void report(const supervisor *self, int value)
{
    (void)send(self->job->link, &value, sizeof value, MSG_NOSIGNAL);
}

/* Ignored signals stay so, apart from three that a program ignores only for its own sake. */
static void reset_signal_actions(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 &&
            (action.sa_handler != SIG_IGN || number == SIGPIPE || number == SIGXFSZ ||
             number == SIGCHLD)) {
            sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        }
    }
}

static bool redirect(int fd, int stream)
{
    return dup2(fd, stream) == stream && fcntl(stream, F_SETFD, 0) == 0;
}

/* Writes errno to `failure_fd` if the program cannot be run. */
static _Noreturn void become_command(const ru_supervision *job, int failure_fd)
{
    /* If the supervisor is killed too, a shell must at least not go on to its next command. */
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if ((job->role == RU_COMMAND_PRODUCER || redirect(job->command_end, STDIN_FILENO)) &&
        (job->role == RU_COMMAND_CONSUMER || redirect(job->command_end, STDOUT_FILENO))) {
        execv(job->path, job->argv);
    }
    const int failure = errno;
    (void)!write(failure_fd, &failure, sizeof failure);
    _exit(127);
}

/* Returns 0 or an errno value. */
static int start_command(supervisor *self)
{
    sigset_t all;
    sigfillset(&all);
    reset_signal_actions();
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    self->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    int failure_pipe[2];
    if (self->signals < 0 || pipe2(failure_pipe, O_CLOEXEC) != 0) {
        return errno;
    }
    const pid_t child = fork();
    if (child < 0) {
        return errno;
    }
    if (child == 0) {
        become_command(self->job, failure_pipe[1]);
    }
    self->child = child;
    setsid();
    /* Under the program's name, `killall` would strike the supervisor along with the program. */
    (void)prctl(PR_SET_NAME, "supervisor", 0, 0, 0);
    close(failure_pipe[1]);
    int failure = 0;
    (void)!read(failure_pipe[0], &failure, sizeof failure);
    return failure;
}

/* A copy of any other descriptor could keep a pipe from ending, or a lock from being released. */
static void close_other_descriptors(const supervisor *self)
{
    int fd = 0;
    for (int left = 3; left > 0; fd++) {
        if (fd == self->job->link || fd == self->job->our_end || fd == self->signals) {
            left--;
        } else {
            close(fd);
        }
    }
    closefrom(fd);
}

/* Reaps the processes that have ended, and says whether any are left. */
static bool reap(supervisor *self)
{
    struct signalfd_siginfo signal_info;
    while (read(self->signals, &signal_info, sizeof signal_info) > 0) {
        /* A command that signals its parent means the program that asked for it. */
        if (signal_info.ssi_code == SI_USER && self->child != 0 &&
            (pid_t)signal_info.ssi_pid == self->child && getppid() == self->parent) {
            kill(self->parent, (int)signal_info.ssi_signo);
        }
    }
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
        if (ended == self->child) {
            self->child = 0;
            self->failed = !WIFEXITED(status) || !self->job->ok_code[WEXITSTATUS(status)];
            report(self, status);
        }
    }
    return ended == 0;
}

/* Says whether all processes ended before the deadline. */
static bool reap_until(supervisor *self, uint64_t deadline)
{
    while (reap(self)) {
        if (!ru_fd_wait(self->signals, POLLIN, deadline)) {
            return false;
        }
    }
    return true;
}

/* Says whether all data passed and the command succeeded. Returns as soon as that is decided. */
static bool watch(supervisor *self)
{
    while (!self->failed && (self->child != 0 || !self->data_is_complete)) {
        struct pollfd events[] = {{.fd = self->job->link, .events = POLLIN},
                                  {.fd = self->signals, .events = POLLIN}};
        /*
         * A consumer such as tar exits at the last byte, just before we learn that it was the last.
         * One that exits earlier may leave a child that holds the pipe and never reads.
         */
        const bool consumer_exited = self->job->role == RU_COMMAND_CONSUMER && self->child == 0;
        if (poll(events, 2, consumer_exited ? COMPLETION_TIMEOUT_MS : -1) == 0) {
            return false;
        }
        if (events[0].revents != 0) {
            char byte = 0;
            if (read(self->job->link, &byte, 1) != 1) {
                return false;
            }
            self->data_is_complete = true;
            close(self->job->our_end);
        }
        reap(self);
    }
    return !self->failed;
}

static void close_pipe(const supervisor *self)
{
    if (!self->data_is_complete) {
        close(self->job->our_end);
    }
}

static void stop_producer(supervisor *self)
{
    ru_descendants_signal(self->child, SIGTERM);
    ru_descendants_signal(self->child, SIGCONT);
    close_pipe(self);
    if (!reap_until(self, ru_now() + RU_SIGTERM_GRACE)) {
        ru_descendants_kill(self->child);
        reap_until(self, ru_now() + RU_SECOND);
    }
}

/*
 * A process of another user, such as sudo, cannot be killed, and would see the end of its input if
 * the one before it in a pipeline were. Then only the shell is killed, and the others are left
 * waiting. Either way the pipe stays open for as long as any of them lives.
 */
static void stop_consumer(supervisor *self)
{
    uint64_t pause = 100 * RU_MILLISECOND;
    do {
        if (!ru_descendants_signal(self->child, 0).any_refused) {
            ru_descendants_kill(self->child);
        } else if (self->child != 0) {
            kill(self->child, SIGKILL);
        }
        pause += pause < 60 * RU_SECOND ? pause : 0;
    } while (!reap_until(self, ru_now() + pause));
    close_pipe(self);
}

void ru_supervise(const ru_supervision *job)
{
    supervisor self = {.job = job, .parent = getppid()};
    const int failure = start_command(&self);
    if (self.child != 0) {
        close_other_descriptors(&self);
    }
    report(&self, failure);
    if (self.child != 0 && !watch(&self)) {
        (job->role == RU_COMMAND_CONSUMER ? stop_consumer : stop_producer)(&self);
    }
    _exit(0);
}
