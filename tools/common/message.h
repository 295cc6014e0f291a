/* Everything that goes to standard error. All texts are escaped, so they may hold users' bytes. */
#ifndef CLI_MESSAGE_H
#define CLI_MESSAGE_H

#include <stdio.h>

#include "common/base.h"
#include "rsautl/ui.h"

typedef struct cli_verbosity {
    bool verbose; /* -v */
    bool silent;  /* -s */
} cli_verbosity;

/* Begins every message. Set by cli_main. */
extern const char *cli_program_name;

/* Set by cli_parse. */
extern cli_verbosity cli_volume;

/* The bytes in the UTF-8 character at `text`, or 0 if it is malformed or not printable. */
size_t cli_printable_length(const uint8_t *text);

/* Writes control characters, changes of writing direction and invalid UTF-8 as \xNN. */
void cli_put_escaped(FILE *stream, const char *text);

/* "PROGRAM: SUBJECT: MESSAGE", and the hint on a line of its own. */
void cli_print_error(const rsautl_error *err);

/* "PROGRAM: SUBJECT: warning: ...", unless -s. `subject` may be NULL. */
RSAUTL_PRINTF(2) void cli_warn(const char *subject, const char *format, ...);

/* "PROGRAM: ...", unless -s. */
void cli_say(const char *text);

/* The same, but only with -v. */
RSAUTL_PRINTF(1) void cli_note(const char *format, ...);

#define CLI_LOG_MAX 2048

/* The first CLI_LOG_MAX different texts, kept for the report. */
typedef struct cli_log {
    char *lines[CLI_LOG_MAX];
    size_t count;
} cli_log;

extern cli_log cli_warning_log; /* also under -s */
extern cli_log cli_recipient_log;

/* Prints the library's warnings, logs its recipients, and has no passphrases. */
extern const rsautl_ui cli_warnings;

/* Shows ASCII text on a terminal's last line, until the next status or message replaces it. */
void cli_status_show(const char *text);
void cli_status_clear(void);

#endif
