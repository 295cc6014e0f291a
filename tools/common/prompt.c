#include "common/prompt.h"

#include <signal.h>
#include <termios.h>

#include "common/blocking.h"
#include "common/message.h"

/* The signals that would end or stop the program while the terminal has no echo. */
static const int interruptions[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGTSTP};

static volatile sig_atomic_t interruption;

static void note_interruption(int number)
{
    interruption = number;
}

rsautl_status cli_read_line(int fd, rsautl_passphrase *line, rsautl_error *err)
{
    line->length = 0;
    while (interruption == 0) {
        uint8_t byte = 0;
        const ssize_t got = cli_read(fd, &byte, 1);
        if (got < 0 && errno == EINTR) {
            continue;
        }
        if (got < 0) {
            return RSAUTL_FAIL(err, RSAUTL_ERR_KEY, "cannot read the passphrase: %s",
                               strerror(errno));
        }
        if (got == 0 || byte == '\n') {
            break;
        }
        if (line->length == sizeof line->bytes) {
            return CLI_FAIL_LONG_PASSPHRASE(err);
        }
        line->bytes[line->length++] = byte;
    }
    return RSAUTL_OK;
}

static void show(FILE *terminal, const char *question)
{
    cli_status_clear();
    cli_put_escaped(terminal, question);
    fputs(": ", terminal);
    fflush(terminal);
}

static rsautl_status ask_without_echo(FILE *terminal, const char *question, rsautl_passphrase *line,
                                      rsautl_error *err)
{
    const int fd = fileno(terminal);
    struct termios usual;
    if (tcgetattr(fd, &usual) != 0) {
        return RSAUTL_FAIL_ERRNO(err, NULL, "cannot use the terminal");
    }
    struct termios quiet = usual;
    quiet.c_lflag &= ~(tcflag_t)(ECHO | ECHONL);
    if (tcsetattr(fd, TCSANOW, &quiet) != 0) {
        return RSAUTL_FAIL_ERRNO(err, NULL, "cannot turn off the terminal's echo");
    }
    show(terminal, question);
    const rsautl_status status = cli_read_line(fd, line, err);
    /* What is left of an unfinished passphrase must not reach the shell. */
    tcsetattr(fd, status == RSAUTL_OK && interruption == 0 ? TCSANOW : TCSAFLUSH, &usual);
    fputc('\n', terminal);
    fflush(terminal);
    return status;
}

/* A signal takes effect once the echo is back. If the program outlives it, we ask again. */
static rsautl_status ask(FILE *terminal, const char *question, rsautl_passphrase *line,
                         rsautl_error *err)
{
    struct sigaction noting = {.sa_handler = note_interruption};
    sigemptyset(&noting.sa_mask);
    for (;;) {
        struct sigaction usual[CLI_COUNT(interruptions)];
        for (size_t i = 0; i < CLI_COUNT(interruptions); i++) {
            sigaction(interruptions[i], &noting, &usual[i]);
        }
        const rsautl_status status = ask_without_echo(terminal, question, line, err);
        for (size_t i = 0; i < CLI_COUNT(interruptions); i++) {
            sigaction(interruptions[i], &usual[i], NULL);
        }
        const int number = interruption;
        interruption = 0;
        if (number == 0) {
            return status;
        }
        raise(number);
    }
}

rsautl_status cli_prompt(const char *question, const char *option, rsautl_passphrase *line,
                         rsautl_error *err)
{
    FILE *terminal = fopen("/dev/tty", "r+e");
    if (terminal == NULL) {
        rsautl_error_set(err, RSAUTL_ERR_KEY, "",
                         "a passphrase is needed, and there is no terminal");
        rsautl_error_hint(err, "give it with %s file:PATH, env:NAME or fd:N", option);
        return RSAUTL_ERR_KEY;
    }
    const rsautl_status status = ask(terminal, question, line, err);
    fclose(terminal);
    return status;
}

rsautl_status cli_prompt_openly(const char *question, rsautl_passphrase *line, rsautl_error *err)
{
    FILE *terminal = fopen("/dev/tty", "r+e");
    if (terminal == NULL) {
        return RSAUTL_FAIL_ERRNO(err, NULL, "cannot use the terminal");
    }
    show(terminal, question);
    const rsautl_status status = cli_read_line(fileno(terminal), line, err);
    fclose(terminal);
    return status;
}

bool cli_has_terminal(void)
{
    FILE *terminal = fopen("/dev/tty", "r+e");
    if (terminal == NULL) {
        return false;
    }
    fclose(terminal);
    return true;
}
