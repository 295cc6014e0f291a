/* A command as an output. It sees the end of its input only when the output is committed. */
#include <unistd.h>

#include "os/command.h"
#include "os/pipe.h"
#include "output/output.h"
#include "stream/sink.h"

/* How long to wait for the exit status of a command that has closed its input. */
#define STATUS_TIMEOUT RU_SECOND

enum {
    SHELL_NOT_FOUND = 127
};

typedef struct command_output {
    rsautl_output output;
    ru_command command;
    int fd;
} command_output;

typedef struct command_sink {
    rsautl_sink sink;
    const command_output *owner;
    rsautl_sink *pipe;
    size_t holding_back; /* so many of the newest bytes stay in `held` until the sink is finished */
    ru_buffer held;
} command_sink;

static rsautl_status await_result(const command_output *self, rsautl_error *err)
{
    int exit_code = 0;
    const rsautl_status status = ru_command_result(&self->command, &exit_code, err);
    if (exit_code == SHELL_NOT_FOUND) {
        rsautl_error_hint(err,
                          "the shell did not find a program, and the PATH is short under cron");
    }
    return status;
}

/* Says why the pipe takes no more data. */
static rsautl_status explain_early_end(const command_output *self, rsautl_error *err)
{
    rsautl_status status = RSAUTL_OK;
    if (ru_command_wait(&self->command, ru_now() + STATUS_TIMEOUT)) {
        status = await_result(self, err);
    }
    if (status == RSAUTL_OK) {
        status = RU_FAIL(err, RSAUTL_ERR_COMMAND, "the command stopped reading before the end");
    }
    return ru_about(self->output.name, status, err);
}

/* With no events asked for, poll reports only that the pipe has lost its last reader. */
static bool has_lost_reader(const command_output *self, uint64_t deadline)
{
    return ru_fd_wait(self->fd, 0, deadline);
}

static rsautl_status command_check(const void *output, rsautl_error *err)
{
    return has_lost_reader(output, 0) ? explain_early_end(output, err) : RSAUTL_OK;
}

/* Passes on the status of a call that wrote to the pipe, with a better error than EPIPE. */
static rsautl_status explained(const command_sink *self, rsautl_status status, rsautl_error *err)
{
    if (status != RSAUTL_OK) {
        RU_TRY(command_check(self->owner, err));
    }
    return status;
}

/* Sends what is held and then `data`, except for the last `keep` bytes, which are held instead. */
static rsautl_status send_all_but(command_sink *self, ru_span data, size_t keep, rsautl_error *err)
{
    ru_buffer *held = &self->held;
    const size_t total = held->length + data.length;
    const size_t surplus = total - ru_min(total, keep);
    const size_t from_held = ru_min(surplus, held->length);
    const size_t from_data = surplus - from_held;
    RU_TRY(explained(self, rsautl_sink_write(self->pipe, held->data, from_held, err), err));
    RU_TRY(explained(self, rsautl_sink_write(self->pipe, data.data, from_data, err), err));
    if (from_held > 0) {
        held->length -= from_held;
        memmove(held->data, held->data + from_held, held->length);
    }
    ru_buffer_put_span(held, ru_span_after(data, from_data));
    return ru_buffer_check(held, err);
}

static rsautl_status command_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    command_sink *self = (command_sink *)sink;
    /* Up to twice as much is held, so that small writes do not each move all of it. */
    const bool fits = self->held.length + data.length <= 2 * self->holding_back;
    return send_all_but(self, data, fits ? SIZE_MAX : self->holding_back, err);
}

static rsautl_status command_flush(rsautl_sink *sink, rsautl_error *err)
{
    command_sink *self = (command_sink *)sink;
    RU_TRY(send_all_but(self, (ru_span){0}, self->holding_back, err));
    return explained(self, ru_sink_flush(self->pipe, err), err);
}

static rsautl_status command_finish(rsautl_sink *sink, rsautl_error *err)
{
    ((command_sink *)sink)->holding_back = 0;
    return command_flush(sink, err);
}

static void command_sink_clear(rsautl_sink *sink)
{
    command_sink *self = (command_sink *)sink;
    rsautl_sink_free(self->pipe);
    ru_buffer_free(&self->held);
}

/*
 * The pipe holds a megabyte, so a command may have stopped reading although every write succeeded.
 * Nothing announces that a pipe has become empty, so this looks every few milliseconds.
 */
static rsautl_status await_empty_pipe(const command_output *self, rsautl_error *err)
{
    for (uint64_t pause = 1; ru_pipe_queued(self->fd) > 0; pause += pause < 50) {
        if (has_lost_reader(self, ru_now() + pause * RU_MILLISECOND) &&
            ru_pipe_queued(self->fd) > 0) {
            return explain_early_end(self, err);
        }
    }
    return RSAUTL_OK;
}

static rsautl_status command_commit(rsautl_output *output, rsautl_error *err)
{
    command_output *self = (command_output *)output;
    RU_TRY(await_empty_pipe(self, err));
    close(self->fd);
    self->fd = -1;
    ru_command_complete(&self->command);
    return await_result(self, err);
}

static bool command_abandon(rsautl_output *output)
{
    return ru_command_stop(&((command_output *)output)->command);
}

static void command_clear(rsautl_output *output)
{
    command_output *self = (command_output *)output;
    ru_command_clear(&self->command);
    if (self->fd >= 0) {
        close(self->fd);
    }
}

static rsautl_status start(command_output *self, const char *command, size_t hold_back,
                           rsautl_error *err)
{
    static const ru_sink_ops ops = {.write = command_write,
                                    .flush = command_flush,
                                    .finish = command_finish,
                                    .clear = command_sink_clear};
    if (command[strspn(command, " \t\r\n")] == '\0') {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "the command is empty");
    }
    command_sink *sink = ru_sink_new(&ops, sizeof *sink);
    if (sink == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->output.sink = &sink->sink;
    sink->owner = self;
    sink->holding_back = hold_back;
    char *argv[] = {(char[]){"/bin/sh"}, (char[]){"-c"}, (char[]){"--"}, ru_without_const(command),
                    NULL};
    RU_TRY(ru_command_start(&self->command, RU_COMMAND_CONSUMER, argv, &self->fd, err));
    return rsautl_fd_sink(self->fd, self->output.name, &sink->pipe, err);
}

rsautl_status rsautl_command_output(const char *command, const char *name, size_t hold_back,
                                    rsautl_output **output, rsautl_error *err)
{
    static const ru_output_ops ops = {.commit = command_commit,
                                      .abandon = command_abandon,
                                      .check = command_check,
                                      .clear = command_clear};
    command_output *made = ru_output_new(&ops, sizeof *made, name);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->fd = -1;
    return ru_output_deliver(&made->output, start(made, command, hold_back, err), output, err);
}
