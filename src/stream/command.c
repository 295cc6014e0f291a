/* A command's output as a source that ends only if the command succeeds. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stream/fd.h"

#define GRACE_AFTER_SIGTERM (2 * RU_SECOND)

typedef struct command_source {
    rsautl_source source;
    rsautl_source *output;
    pid_t child; /* 0 unless it is running or not yet reaped */
    bool ok_code[UINT8_MAX + 1];
    char name[];
} command_source;

static rsautl_status reap(command_source *self, rsautl_error *err)
{
    int status = 0;
    const pid_t reaped = (pid_t)TEMP_FAILURE_RETRY(waitpid(self->child, &status, 0));
    self->child = 0;
    if (reaped < 0) {
        return RU_FAIL_ERRNO(err, NULL, "cannot learn how the command ended");
    }
    if (WIFSIGNALED(status)) {
        return RU_FAIL(err, RSAUTL_ERR_COMMAND, "the command was killed by signal %d (%s)",
                       WTERMSIG(status), strsignal(WTERMSIG(status)));
    }
    if (!self->ok_code[WEXITSTATUS(status)]) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_COMMAND,
                            "if its output is whole with that status, allow it with --ok-status",
                            "the command failed with exit status %d", WEXITSTATUS(status));
    }
    return RSAUTL_OK;
}

static rsautl_status command_read(rsautl_source *source, uint8_t *buffer, size_t capacity,
                                  size_t *length, rsautl_error *err)
{
    command_source *self = (command_source *)source;
    RU_TRY(rsautl_source_read(self->output, buffer, capacity, length, err));
    return *length > 0 ? RSAUTL_OK : ru_about(self->name, reap(self, err), err);
}

static bool command_wait(rsautl_source *source, uint64_t deadline)
{
    return ru_source_wait(((command_source *)source)->output, deadline);
}

static size_t command_queued(const rsautl_source *source)
{
    return ru_source_queued(((const command_source *)source)->output);
}

static void command_clear(rsautl_source *source)
{
    const command_source *self = (command_source *)source;
    if (self->child != 0) {
        kill(self->child, SIGTERM);
    }
    rsautl_source_free(self->output);
    const uint64_t deadline = ru_now() + GRACE_AFTER_SIGTERM;
    while (self->child != 0 && waitpid(self->child, NULL, WNOHANG) == 0) {
        if (ru_now() > deadline) {
            kill(self->child, SIGKILL);
        }
        nanosleep(&(struct timespec){.tv_nsec = RU_MILLISECOND}, NULL);
    }
}

/* Returns 0 or an errno value. The command gets back the signals that our programs ignore. */
static int spawn(char *const argv[], int output_fd, pid_t *child)
{
    sigset_t none;
    sigset_t restored;
    sigemptyset(&none);
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    sigaddset(&restored, SIGXFSZ);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure = posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    if (failure == 0) {
        failure = posix_spawnp(child, argv[0], &actions, &attributes, argv, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static rsautl_status start(command_source *self, char *const argv[], rsautl_error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return RU_FAIL_ERRNO(err, NULL, "cannot make a pipe");
    }
    rsautl_status status = ru_owned_fd_source(ends[0], self->name, &self->output, err);
    const int failure = status == RSAUTL_OK ? spawn(argv, ends[1], &self->child) : 0;
    if (failure != 0) {
        self->child = 0;
        status = RU_FAIL(err, rsautl_class_of_errno(failure, RSAUTL_ERR_COMMAND),
                         "cannot run the command: %s", strerror(failure));
    }
    if (failure == ENOENT && strchr(argv[0], ' ') != NULL) {
        rsautl_error_hint(err, "no shell splits it: leave out the quotes, or use sh -c 'COMMAND'");
    } else if (failure == ENOENT && strchr(argv[0], '/') == NULL) {
        rsautl_error_hint(err,
                          "it is not on the PATH, which is short under cron: give its whole path");
    }
    close(ends[1]);
    return status;
}

rsautl_status rsautl_command_source(char *const argv[], const uint8_t *ok_codes, size_t ok_count,
                                    rsautl_source **source, rsautl_error *err)
{
    static const ru_source_ops ops = {.read = command_read,
                                      .wait = command_wait,
                                      .queued = command_queued,
                                      .clear = command_clear};
    if (argv[0] == NULL) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "the command is empty");
    }
    const size_t name_size = strlen(argv[0]) + 1;
    command_source *made = ru_source_new(&ops, sizeof *made + name_size);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    memcpy(made->name, argv[0], name_size);
    made->ok_code[0] = true;
    for (size_t i = 0; i < ok_count; i++) {
        made->ok_code[ok_codes[i]] = true;
    }
    return ru_source_deliver(&made->source, ru_about(argv[0], start(made, argv, err), err), source);
}
