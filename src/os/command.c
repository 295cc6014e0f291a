#include "os/command.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "os/pipe.h"

#define STOPPING_TIME_MAX (RU_SIGTERM_GRACE + 3 * RU_SECOND)

/*
 * The first executable file of that name on the PATH, else the first other file, else NULL. execvp
 * is not used, because it gives a file that it cannot run to the shell, and an empty file would
 * then succeed.
 */
static const char *find_program(const char *name, bool only_absolute, char path[PATH_MAX])
{
    if (strchr(name, '/') != NULL) {
        return name;
    }
    const char *found = NULL;
    const char *list = getenv("PATH");
    for (const char *folder = list != NULL ? list : "/bin:/usr/bin";; folder++) {
        const int length = (int)strcspn(folder, ":");
        char candidate[PATH_MAX];
        struct stat status;
        if ((folder[0] == '/' || !only_absolute) &&
            snprintf(candidate, PATH_MAX, "%.*s%s%s", length, folder, length > 0 ? "/" : "", name) <
                PATH_MAX &&
            access(candidate, F_OK) == 0 &&
            (stat(candidate, &status) != 0 || !S_ISDIR(status.st_mode))) {
            const bool executable = faccessat(AT_FDCWD, candidate, X_OK, AT_EACCESS) == 0;
            if (executable || found == NULL) {
                found = memcpy(path, candidate, PATH_MAX);
            }
            if (executable) {
                return found;
            }
        }
        folder += length;
        if (*folder == '\0') {
            return found;
        }
    }
}

/* `path` is where the program was found, or NULL. */
static rsautl_status refuse_start(const char *name, const char *path, int failure,
                                  rsautl_error *err)
{
    const char *hint = "";
    if (failure == ENOENT && path != NULL && access(path, F_OK) == 0) {
        hint = "it exists, but its interpreter does not: check its #! line, also for a CRLF line "
               "end";
    } else if (failure == ENOENT && strchr(name, ' ') != NULL) {
        hint = "no shell splits it: leave out the quotes, or use bash -o pipefail -c 'COMMAND'";
    } else if (failure == ENOENT && path == NULL) {
        hint = "it is not on the PATH, which is short under cron: give its whole path";
    } else if (failure == ENOEXEC) {
        hint = "a script must begin with #!, with no blank line or byte order mark before it";
    }
    return RU_FAIL_HINT(err, rsautl_class_of_errno(failure, RSAUTL_ERR_COMMAND), hint,
                        "cannot run the command: %s", strerror(failure));
}

/*
 * Whether our terminal is set up for typing a password: whole lines, without echo. With `restore`
 * the echo is then turned on, which a command that was killed at its prompt cannot do.
 */
static bool terminal_is_asking(bool restore)
{
    const int fd = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (fd < 0) {
        return false;
    }
    struct termios modes;
    const bool asking = tcgetattr(fd, &modes) == 0 && (modes.c_lflag & (ICANON | ECHO)) == ICANON;
    if (asking && restore && tcgetpgrp(fd) == getpgrp()) {
        modes.c_lflag |= ECHO;
        tcsetattr(fd, TCSAFLUSH, &modes);
    }
    close(fd);
    return asking;
}

/* Reads one of the supervisor's reports, with the flags of recv. False if there is none. */
static bool receive(const ru_command *command, int flags, int *value)
{
    /* A supervisor that exits with our byte unread resets the link, ahead of what it has sent. */
    ssize_t length = 0;
    do {
        length = recv(command->link, value, sizeof *value, flags);
    } while (length < 0 && (errno == EINTR || errno == ECONNRESET));
    return length == sizeof *value;
}

static rsautl_status refuse_lost_supervisor(rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_COMMAND, "the command's supervising process was killed");
}

static rsautl_status start_supervisor(ru_command *command, ru_supervision *job, rsautl_error *err)
{
    int link[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, link) != 0) {
        return RU_FAIL_ERRNO(err, NULL, "cannot run the command");
    }
    job->link = link[1];
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const pid_t supervisor = fork();
    if (supervisor == 0) {
        ru_supervise(job);
    }
    const rsautl_status status =
        supervisor > 0 ? RSAUTL_OK : RU_FAIL_ERRNO(err, NULL, "cannot run the command");
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    close(link[1]);
    if (status == RSAUTL_OK) {
        command->supervisor = supervisor;
        command->link = link[0];
    } else {
        close(link[0]);
    }
    return status;
}

rsautl_status ru_command_start(ru_command *command, ru_command_role role, char *const argv[],
                               int *fd, rsautl_error *err)
{
    char buffer[PATH_MAX];
    const char *path = find_program(argv[0], role == RU_COMMAND_PLUGIN, buffer);
    if (path == NULL) {
        return refuse_start(argv[0], NULL, ENOENT, err);
    }
    command->ok_code[0] = true;
    command->terminal_was_asking = terminal_is_asking(false);
    int ends[2];
    if ((role == RU_COMMAND_PLUGIN ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
                                   : pipe2(ends, O_CLOEXEC)) != 0) {
        return RU_FAIL_ERRNO(err, NULL, "cannot make a pipe");
    }
    const bool we_write = role == RU_COMMAND_CONSUMER;
    ru_supervision job = {.role = role,
                          .path = path,
                          .argv = argv,
                          .ok_code = command->ok_code,
                          .our_end = ends[we_write ? 1 : 0],
                          .command_end = ends[we_write ? 0 : 1]};
    rsautl_status status = start_supervisor(command, &job, err);
    close(job.command_end);
    int failure = 0;
    if (status == RSAUTL_OK && !receive(command, 0, &failure)) {
        status = refuse_lost_supervisor(err);
    }
    if (failure != 0) {
        status = refuse_start(argv[0], path, failure, err);
    }
    if (status == RSAUTL_OK) {
        *fd = job.our_end;
    } else {
        ru_command_clear(command);
        close(job.our_end);
    }
    return status;
}

void ru_command_complete(const ru_command *command)
{
    /* This fails if the command has failed already, which ru_command_result then tells. */
    (void)TEMP_FAILURE_RETRY(send(command->link, "", 1, MSG_NOSIGNAL));
}

bool ru_command_wait(const ru_command *command, uint64_t deadline)
{
    return ru_fd_wait(command->link, POLLIN, deadline);
}

rsautl_status ru_command_result(const ru_command *command, int *exit_code, rsautl_error *err)
{
    int status = 0;
    if (!receive(command, MSG_PEEK, &status)) {
        return refuse_lost_supervisor(err);
    }
    if (WIFSIGNALED(status)) {
        return RU_FAIL(err, RSAUTL_ERR_COMMAND, "the command was killed by signal %d (%s)",
                       WTERMSIG(status), strsignal(WTERMSIG(status)));
    }
    *exit_code = WEXITSTATUS(status);
    return command->ok_code[*exit_code]
               ? RSAUTL_OK
               : RU_FAIL(err, RSAUTL_ERR_COMMAND, "the command failed with exit status %d",
                         *exit_code);
}

bool ru_command_stop(ru_command *command)
{
    if (command->supervisor == 0 || command->is_unstoppable) {
        return !command->is_unstoppable;
    }
    /* With no events asked for, poll waits for the hang-up, which is the supervisor's exit. */
    shutdown(command->link, SHUT_WR);
    command->is_unstoppable = !ru_fd_wait(command->link, 0, ru_now() + STOPPING_TIME_MAX);
    int status = 0;
    const bool succeeded = receive(command, MSG_PEEK | MSG_DONTWAIT, &status) && status == 0;
    if (!command->terminal_was_asking && !succeeded) {
        terminal_is_asking(true);
    }
    return !command->is_unstoppable;
}

void ru_command_clear(ru_command *command)
{
    if (command->supervisor != 0) {
        const int options = ru_command_stop(command) ? 0 : WNOHANG;
        (void)TEMP_FAILURE_RETRY(waitpid(command->supervisor, NULL, options));
        close(command->link);
        command->supervisor = 0;
    }
}
