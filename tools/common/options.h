/* The command line as tables of options, from which the help is made too. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "common/base.h"

/* Stores an option's argument, which is NULL for a flag. The parser names the option in errors. */
typedef rsautl_status (*cli_setter)(void *field, const char *text, rsautl_error *err);

/* A table of these ends with {0}. */
typedef struct cli_option {
    char letter;          /* or 0 */
    const char *name;     /* without its dashes */
    const char *argument; /* its name in the help, "[=NAME]" if it is optional, NULL for a flag */
    cli_setter set;
    size_t offset;    /* of the field in the group's target */
    const char *help; /* lines of up to 52 characters */
} cli_option;

/* An array of these ends with {0}. */
typedef struct cli_group {
    const char *title; /* NULL continues the group before it */
    const cli_option *options;
    void *target;
} cli_group;

/* An option of another program, and what to type here instead. A table of these ends with {0}. */
typedef struct cli_habit {
    const char *words; /* each between spaces, such as " -d --decrypt " */
    const char *advice;
} cli_habit;

typedef struct cli_syntax {
    const char *usage;       /* the help before the options, ending in a newline */
    const cli_group *groups; /* -v, -s, -h and -V are added after the last */
    const char *examples;    /* the help after "Examples:", ending in a newline */
    /* If set, no word may stand before "--", and this is the hint for one that does. */
    const char *stray_hint;
    const char **input; /* if set, one such word is allowed all the same, in place of this -i */
    const cli_habit *habits; /* or NULL */
    bool takes_command;      /* the words after "--" are a command, and not files */
} cli_syntax;

/* The words that are no options, in their order. They point into argv, and NULL follows them. */
typedef struct cli_operands {
    char **words;
    size_t count;
    bool has_dashes; /* "--" was given */
} cli_operands;

/*
 * Parses from argv[1] on, reordering argv; for a subcommand pass argc - 1 and argv + 1. -h and -V
 * print and exit. With NULL for `operands`, a word after "--" counts like one before it.
 */
RSAUTL_MUST_CHECK rsautl_status cli_parse(const cli_syntax *syntax, int argc, char **argv,
                                          cli_operands *operands, rsautl_error *err);

/*
 * Calls `visit` with the name and the argument of each option that has one, and with NULL and each
 * operand outside a command. It passes over errors and applies nothing, so it can run before
 * cli_parse.
 */
typedef void cli_visitor(void *context, const char *name, const char *text);
void cli_scan(const cli_syntax *syntax, int argc, char **argv, cli_visitor *visit, void *context);

/* Takes `word` in place of -i. It is wrong usage, with `hint`, if there is an input already. */
RSAUTL_MUST_CHECK rsautl_status cli_take_input(const char **input, const char *word,
                                               const char *hint, rsautl_error *err);

/* Wrong usage, with the hint to see --help. */
#define CLI_FAIL_USAGE(err, ...)                                                                   \
    (rsautl_error_set(err, RSAUTL_ERR_USAGE, "", __VA_ARGS__), cli_point_to_help(err),             \
     (rsautl_status)RSAUTL_ERR_USAGE)
void cli_point_to_help(rsautl_error *err);

#define CLI_LIST_MAX 1024

typedef struct cli_list {
    const char *items[CLI_LIST_MAX];
    size_t count;
} cli_list;

rsautl_status cli_set_flag(void *field, const char *text, rsautl_error *err); /* bool */
/* const char *. Refuses an empty text, and a second one. */
rsautl_status cli_set_text(void *field, const char *text, rsautl_error *err);
rsautl_status cli_set_list(void *field, const char *text, rsautl_error *err); /* cli_list */

#endif
