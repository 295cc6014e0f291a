/* A command's output as a source that ends only if the command succeeds. */
#include "os/command.h"
#include "stream/fd.h"

typedef struct command_source {
    rsautl_source source;
    rsautl_source *output;
    ru_command command;
    char name[];
} command_source;

/* Most commands have no failure that leaves their output whole, so only tar gets this advice. */
static rsautl_status await_result(command_source *self, rsautl_error *err)
{
    ru_command_complete(&self->command);
    int exit_code = 0;
    const rsautl_status status = ru_command_result(&self->command, &exit_code, err);
    const char *program = basename(self->name);
    if (status != RSAUTL_OK && exit_code == 1 &&
        (strcmp(program, "tar") == 0 || strcmp(program, "gtar") == 0)) {
        rsautl_error_hint(err, "GNU tar exits with 1 when a file changed as it was read: "
                               "--ok-status 1 accepts that");
    }
    return ru_about(self->name, status, err);
}

static rsautl_status command_scatter(rsautl_source *source, const struct iovec *pieces,
                                     size_t count, size_t *length, rsautl_error *err)
{
    command_source *self = (command_source *)source;
    RU_TRY(ru_source_scatter(self->output, pieces, count, length, err));
    RU_TRY(ru_source_accept(self->output, pieces, *length, *length, err));
    return *length > 0 ? RSAUTL_OK : await_result(self, err);
}

static rsautl_status command_read(rsautl_source *source, uint8_t *buffer, size_t capacity,
                                  size_t *length, rsautl_error *err)
{
    return command_scatter(source, &(struct iovec){buffer, capacity}, 1, length, err);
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
    command_source *self = (command_source *)source;
    rsautl_source_free(self->output);
    ru_command_clear(&self->command);
}

static const ru_source_ops command_ops = {.read = command_read,
                                          .scatter = command_scatter,
                                          .wait = command_wait,
                                          .queued = command_queued,
                                          .clear = command_clear};

static rsautl_status start(command_source *self, char *const argv[], rsautl_error *err)
{
    int fd = -1;
    RU_TRY(ru_command_start(&self->command, RU_COMMAND_PRODUCER, argv, &fd, err));
    return ru_owned_fd_source(fd, self->name, &self->output, err);
}

rsautl_status rsautl_command_source(char *const argv[], const uint8_t *ok_codes, size_t ok_count,
                                    rsautl_source **source, rsautl_error *err)
{
    if (argv[0] == NULL) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "the command is empty");
    }
    const size_t name_size = strlen(argv[0]) + 1;
    command_source *made = ru_source_new(&command_ops, sizeof *made + name_size);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    memcpy(made->name, argv[0], name_size);
    for (size_t i = 0; i < ok_count; i++) {
        made->command.ok_code[ok_codes[i]] = true;
    }
    return ru_source_deliver(&made->source, ru_about(argv[0], start(made, argv, err), err), source);
}

void rsautl_command_source_stop(rsautl_source *source)
{
    if (source != NULL && source->ops == &command_ops) {
        ru_command_stop(&((command_source *)source)->command);
    }
}
