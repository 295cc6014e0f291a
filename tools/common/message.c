#include "common/message.h"

#include <stdarg.h>
#include <sys/ioctl.h>
#include <unistd.h>

const char *cli_program_name;
cli_verbosity cli_volume;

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

/* The bytes in the UTF-8 character at `text`, or 0 if it is malformed or not printable. */
static size_t printable_length(const uint8_t *text)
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
        const size_t length = printable_length(next);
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

__attribute__((format(printf, 3, 0))) static void
print_formatted(const char *subject, const char *label, const char *format, va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    print_line(subject, label, text);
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
    if (!cli_volume.silent) {
        va_list arguments;
        va_start(arguments, format);
        print_formatted(subject, "warning: ", format, arguments);
        va_end(arguments);
    }
}

void cli_note(const char *format, ...)
{
    if (cli_volume.verbose) {
        va_list arguments;
        va_start(arguments, format);
        print_formatted(NULL, "", format, arguments);
        va_end(arguments);
    }
}

static void pass_on_warning(void *context, const char *subject, const char *message)
{
    (void)context;
    cli_warn(subject, "%s", message);
}

const rsautl_ui cli_warnings = {.warn = pass_on_warning};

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
