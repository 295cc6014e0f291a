/* Runs a plugin's process with a time limit, and stops it afterwards. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "format/age/dialogue.h"
#include "os/command.h"
#include "os/pipe.h"

/* How long a plugin gets to exit by itself once it has nothing more to say. */
#define EXIT_GRACE RU_SECOND
#define SECONDS_MAX 86400

typedef struct process {
    const ru_age_dialogue *dialogue;
    ru_command command;
    int fd;
    unsigned long seconds;
    uint64_t deadline;
} process;

static rsautl_status read_time_limit(unsigned long *seconds, rsautl_error *err)
{
    const char *text = getenv(RU_AGE_PLUGIN_SECONDS_VARIABLE);
    if (text == NULL || text[0] == '\0') {
        *seconds = RU_AGE_PLUGIN_SECONDS;
        return RSAUTL_OK;
    }
    char *end = NULL;
    *seconds = strtoul(text, &end, 10);
    return *end == '\0' && *seconds >= 1 && *seconds <= SECONDS_MAX
               ? RSAUTL_OK
               : RU_FAIL(err, RSAUTL_ERR_USAGE, "%s must be a number of seconds from 1 to %d",
                         RU_AGE_PLUGIN_SECONDS_VARIABLE, SECONDS_MAX);
}

static void restart_clock(process *self)
{
    self->deadline = ru_now() + self->seconds * RU_SECOND;
}

static rsautl_status ask(void *context, const rsautl_question *question, rsautl_passphrase *answer,
                         bool *answered, rsautl_error *err)
{
    process *self = context;
    const rsautl_ui *ui = self->dialogue->ui;
    if (ui != NULL && ui->ask != NULL) {
        RU_TRY(ui->ask(ui->context, question, answer, answered, err));
    }
    if (*answered && question->kind != RSAUTL_QUESTION_NONE) {
        restart_clock(self);
    }
    return RSAUTL_OK;
}

static rsautl_status wait_for(const process *self, short events, rsautl_error *err)
{
    if (ru_now() < self->deadline && ru_fd_wait(self->fd, events, self->deadline)) {
        return RSAUTL_OK;
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_TIMEOUT,
                        "if it needs longer, give the seconds in " RU_AGE_PLUGIN_SECONDS_VARIABLE,
                        "%s has not finished in %lu s", self->dialogue->program, self->seconds);
}

/* A plugin that has stopped reading may still have said why, so that is no error here. */
static rsautl_status transmit(void *context, const void *data, size_t length, rsautl_error *err)
{
    const process *self = context;
    for (ru_span rest = {data, length}; rest.length > 0;) {
        RU_TRY(wait_for(self, POLLOUT, err));
        const ssize_t sent = send(self->fd, rest.data, rest.length, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN && errno != EINTR) {
            break;
        }
        rest = ru_span_after(rest, sent > 0 ? (size_t)sent : 0);
    }
    return RSAUTL_OK;
}

/* Nothing is read after the plugin's `done`, so the end of its output is always an error. */
static rsautl_status receive(void *context, void *buffer, size_t capacity, size_t *length,
                             rsautl_error *err)
{
    process *self = context;
    ssize_t got = 0;
    do {
        RU_TRY(wait_for(self, POLLIN, err));
        got = recv(self->fd, buffer, capacity, MSG_DONTWAIT);
    } while (got < 0 && (errno == EAGAIN || errno == EINTR));
    if (got > 0) {
        *length = (size_t)got;
        return RSAUTL_OK;
    }
    int exit_code = 0;
    const bool failed = ru_command_wait(&self->command, ru_now() + EXIT_GRACE) &&
                        ru_command_result(&self->command, &exit_code, err) != RSAUTL_OK;
    return RU_FAIL(err, RSAUTL_ERR_KEY, "%s ended before it was done%s%s", self->dialogue->program,
                   failed ? ": " : "", failed ? err->message : "");
}

static rsautl_status talk(process *self, rsautl_source **in, rsautl_sink **out, rsautl_error *err)
{
    const rsautl_ui ui = {.context = self, .ask = ask};
    const ru_span done = RU_SPAN_LITERAL("-> done\n\n");
    ru_age_dialogue dialogue = *self->dialogue;
    dialogue.ui = &ui;
    restart_clock(self);
    RU_TRY(rsautl_callback_source(receive, self, in, err));
    RU_TRY(rsautl_callback_sink(transmit, self, out, err));
    RU_TRY(transmit(self, dialogue.request.data, dialogue.request.length, err));
    RU_TRY(transmit(self, done.data, done.length, err));
    RU_TRY(ru_age_dialogue_answer(&dialogue, *in, *out, err));
    /* An agent that the plugin has started outlives it only if the plugin exits by itself. */
    shutdown(self->fd, SHUT_WR);
    ru_command_complete(&self->command);
    ru_command_wait(&self->command, ru_now() + EXIT_GRACE);
    return RSAUTL_OK;
}

static rsautl_status start(process *self, rsautl_error *err)
{
    char program[256];
    char option[64];
    snprintf(program, sizeof program, "%s", self->dialogue->program);
    snprintf(option, sizeof option, "--age-plugin=%s", self->dialogue->state_machine);
    char *const argv[] = {program, option, NULL};
    const rsautl_status status =
        ru_command_start(&self->command, RU_COMMAND_PLUGIN, argv, &self->fd, err);
    if (status != RSAUTL_ERR_COMMAND) {
        return status;
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                        "install it in a folder that the PATH names from /; under cron the PATH is "
                        "short",
                        "the key needs %s: %s", program, err->message);
}

rsautl_status ru_age_dialogue_run(const ru_age_dialogue *dialogue, rsautl_error *err)
{
    process self = {.dialogue = dialogue};
    RU_TRY(read_time_limit(&self.seconds, err));
    RU_TRY(start(&self, err));
    rsautl_source *in = NULL;
    rsautl_sink *out = NULL;
    const rsautl_status status = talk(&self, &in, &out, err);
    rsautl_source_free(in);
    rsautl_sink_free(out);
    ru_command_clear(&self.command);
    close(self.fd);
    return status;
}
