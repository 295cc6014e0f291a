#include "common/message.h"

#include <stdarg.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/signals.h"

#define TEXT_MAX 1024

const char *cli_program_name;
cli_verbosity cli_volume;
cli_log cli_warning_log;
cli_log cli_recipient_log;

static size_t status_width;

static bool is_printable(uint32_t code)
{
    static const struct {
        uint32_t first, last;
    } hidden[] = {
        {0x0000, 0x001F}, {0x007F, 0x009F},                   /* C0, DEL and C1 */
        {0x061C, 0x061C}, {0x200E, 0x200F}, {0x2028, 0x202E}, /* direction and line breaks */
        {0x2066, 0x2069}, {0xD800, 0xDFFF}, {0x110000, UINT32_MAX},
    };
    for (size_t i = 0; i < CLI_COUNT(hidden); i++) {
        if (code >= hidden[i].first && code <= hidden[i].last) {
            return false;
        }
    }
    return true;
}

size_t cli_printable_length(const uint8_t *text)
{
    static const uint32_t shortest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (text[0] < 0x80) {
        return is_printable(text[0]) ? 1 : 0;
    }
    if (text[0] < 0xC0 || text[0] >= 0xF8) {
        return 0;
    }
    const size_t length = text[0] < 0xE0 ? 2 : text[0] < 0xF0 ? 3 : 4;
    uint32_t code = text[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3FU);
    }
    return code >= shortest[length] && is_printable(code) ? length : 0;
}

void cli_put_escaped(FILE *stream, const char *text)
{
    for (const uint8_t *next = (const uint8_t *)text; *next != 0;) {
        const size_t length = cli_printable_length(next);
        if (length == 0) {
            fprintf(stream, "\\x%02x", *next++);
        } else {
            fwrite(next, 1, length, stream);
            next += length;
        }
    }
}

static void print_line(const char *subject, const char *label, const char *text)
{
    cli_status_clear();
    fprintf(stderr, "%s: ", cli_program_name);
    if (subject != NULL && subject[0] != '\0') {
        cli_put_escaped(stderr, subject);
        fputs(": ", stderr);
    }
    fputs(label, stderr);
    cli_put_escaped(stderr, text);
    fputc('\n', stderr);
}

static void add_to_log(cli_log *log, const char *text)
{
    size_t at = 0;
    while (at < log->count && strcmp(log->lines[at], text) != 0) {
        at++;
    }
    if (at == log->count && at < CLI_LOG_MAX) {
        log->lines[at] = strdup(text);
        if (log->lines[at] == NULL) {
            cli_die_out_of_memory();
        }
        log->count++;
    }
}

void cli_print_error(const rsautl_error *err)
{
    print_line(err->subject, "", err->message);
    if (err->hint[0] != '\0') {
        print_line(NULL, "hint: ", err->hint);
    }
}

void cli_warn(const char *subject, const char *format, ...)
{
    char text[TEXT_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!cli_volume.silent) {
        print_line(subject, "warning: ", text);
    }
    char whole[2 * TEXT_MAX];
    const bool has_subject = subject != NULL && subject[0] != '\0';
    snprintf(whole, sizeof whole, "%s%s%s", has_subject ? subject : "", has_subject ? ": " : "",
             text);
    add_to_log(&cli_warning_log, whole);
}

void cli_say(const char *text)
{
    if (!cli_volume.silent) {
        print_line(NULL, "", text);
    }
}

void cli_note(const char *format, ...)
{
    if (cli_volume.verbose) {
        char text[TEXT_MAX];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        print_line(NULL, "", text);
    }
}

static void log_recipient(void *context, const char *description)
{
    (void)context;
    add_to_log(&cli_recipient_log, description);
}

static void pass_on_warning(void *context, const char *subject, const char *message)
{
    (void)context;
    cli_warn(subject, "%s", message);
}

const rsautl_ui cli_warnings = {.warn = pass_on_warning, .recipient = log_recipient};

/* Spaces and carriage returns work on every terminal, which escape sequences do not. */
void cli_status_show(const char *text)
{
    /* A line that wrapped could not be erased. */
    struct winsize size;
    const bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    const size_t room = (is_known ? size.ws_col : 80U) - 1;
    const size_t length = strnlen(text, room);
    fprintf(stderr, "\r%-*.*s\r", (int)(status_width < room ? status_width : room), (int)length,
            text);
    fflush(stderr);
    status_width = length;
}

void cli_status_clear(void)
{
    if (status_width > 0) {
        cli_status_show("");
    }
}
