#include "common/options.h"

#include <getopt.h>
#include <stdio.h>

#include "common/message.h"
#include "common/program.h"
#include "common/version.h"

enum {
    OPTIONS_MAX = 64,
    OPERAND_CODE = 1, /* what getopt_long returns for a word that is no option */
    FIRST_LONG_CODE = 256,
    HELP_COLUMN = 27
};

typedef struct entry {
    const char *title; /* of the group that this option starts */
    const cli_option *option;
    void *field;
} entry;

typedef struct parser {
    entry entries[OPTIONS_MAX];
    size_t count;
    struct option long_options[OPTIONS_MAX + 1];
    char letters[2 * OPTIONS_MAX + 3];
} parser;

typedef struct requests {
    bool help;
    bool version;
} requests;

static const cli_option volume_options[] = {
    {'v', "verbose", NULL, cli_set_flag, offsetof(cli_verbosity, verbose), "say what was done"},
    {'s', "silent", NULL, cli_set_flag, offsetof(cli_verbosity, silent),
     "no warnings and no progress bar"},
    {0}};

static const cli_option request_options[] = {
    {'h', "help", NULL, cli_set_flag, offsetof(requests, help), "show this help"},
    {'V', "version", NULL, cli_set_flag, offsetof(requests, version),
     "show the libraries and back ends"},
    {0}};

static void add_groups(parser *p, const cli_group *groups)
{
    for (const cli_group *group = groups; group->options != NULL; group++) {
        const cli_option *option = group->options;
        for (; option->name != NULL && p->count < OPTIONS_MAX; option++, p->count++) {
            const bool takes_text = option->argument != NULL;
            p->entries[p->count] = (entry){option == group->options ? group->title : NULL, option,
                                           (char *)group->target + option->offset};
            p->long_options[p->count] =
                (struct option){option->name, takes_text ? required_argument : no_argument, NULL,
                                FIRST_LONG_CODE + (int)p->count};
            if (option->letter != 0) {
                char *end = p->letters + strlen(p->letters);
                end[0] = option->letter;
                end[1] = takes_text ? ':' : '\0';
            }
        }
    }
}

static void print_option(const cli_option *option)
{
    int column = option->letter != 0 ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s %s", option->name, option->argument != NULL ? option->argument : "");
    if (column >= HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    for (const char *line = option->help; *line != '\0'; column = 0) {
        const size_t length = strcspn(line, "\n");
        printf("%*s%.*s\n", HELP_COLUMN - column, "", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

static void print_help(const parser *p, const cli_syntax *syntax)
{
    fputs(syntax->usage, stdout);
    for (size_t i = 0; i < p->count; i++) {
        if (p->entries[i].title != NULL) {
            printf("\n%s:\n", p->entries[i].title);
        }
        print_option(p->entries[i].option);
    }
    printf("\nExamples:\n%s", syntax->examples);
}

static const entry *find_entry(const parser *p, int code)
{
    for (size_t i = 0; i < p->count && code != 0; i++) {
        if (code == FIRST_LONG_CODE + (int)i || code == p->entries[i].option->letter) {
            return &p->entries[i];
        }
    }
    return NULL;
}

static rsautl_status refuse_stray(const cli_syntax *syntax, const char *word, rsautl_error *err)
{
    return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE, syntax->stray_hint, "unexpected argument '%s'",
                            word);
}

/* getopt would take openssl's -out for -o with the file name "ut". */
static rsautl_status check_spelling(const char *word, rsautl_error *err)
{
    static const char *const spellings[][2] = {
        {"-in", "-i"}, {"-out", "-o"}, {"-key", "-k"}, {"-inkey", "-k"}};
    for (size_t i = 0; i < CLI_COUNT(spellings); i++) {
        if (strcmp(word, spellings[i][0]) == 0) {
            return CLI_FAIL_USAGE(err, "%s is openssl's spelling of %s", word, spellings[i][1]);
        }
    }
    return RSAUTL_OK;
}

/* `word` is the element of argv that getopt_long was at when it returned `code`. */
static rsautl_status apply(const parser *p, int code, const char *word, rsautl_error *err)
{
    const bool misused = code == '?' || code == ':';
    const entry *found = find_entry(p, misused ? optopt : code);
    if (found == NULL) {
        return optopt != 0 && word[1] != '-'
                   ? CLI_FAIL_USAGE(err, "unknown option -%c", optopt)
                   : CLI_FAIL_USAGE(err, "unknown or ambiguous option %.*s",
                                    (int)strcspn(word, "="), word);
    }
    const cli_option *option = found->option;
    rsautl_status status;
    if (!misused) {
        status = option->set(found->field, optarg, err);
    } else if (option->argument != NULL) {
        status = CLI_FAIL_USAGE(err, "needs an argument, %s", option->argument);
    } else {
        status = CLI_FAIL_USAGE(err, "takes no argument");
    }
    char name[64];
    if (word[1] == '-') {
        snprintf(name, sizeof name, "--%s", option->name);
    } else {
        snprintf(name, sizeof name, "-%c", option->letter);
    }
    return rsautl_about(name, status, err);
}

rsautl_status cli_parse(const cli_syntax *syntax, int argc, char **argv, cli_operands *operands,
                        rsautl_error *err)
{
    requests asked = {0};
    const cli_group general[] = {
        {"General", volume_options, &cli_volume}, {NULL, request_options, &asked}, {0}};
    /* "-" returns operands in place, whatever POSIXLY_CORRECT says; ":" leaves us the errors. */
    parser p = {.letters = "-:"};
    add_groups(&p, syntax->groups);
    add_groups(&p, general);

    cli_operands found = {.words = argv + 1};
    optind = 0;
    for (int at = 1; at < argc; at = optind) {
        const int code = getopt_long(argc, argv, p.letters, p.long_options, NULL);
        if (code == -1) {
            found.has_dashes = true;
            break;
        }
        if (code == OPERAND_CODE && syntax->stray_hint != NULL) {
            return refuse_stray(syntax, optarg, err);
        }
        if (code == OPERAND_CODE) {
            found.words[found.count++] = optarg;
            continue;
        }
        RSAUTL_TRY(check_spelling(argv[at], err));
        RSAUTL_TRY(apply(&p, code, argv[at], err));
        if (asked.help || asked.version) {
            asked.help ? print_help(&p, syntax) : cli_print_version();
            cli_exit_early();
        }
    }
    while (found.has_dashes && optind < argc) {
        found.words[found.count++] = argv[optind++];
    }
    if (argc > 0) {
        found.words[found.count] = NULL;
    }
    if (operands != NULL) {
        *operands = found;
    } else if (found.count > 0) {
        return refuse_stray(syntax, found.words[0], err);
    }
    return RSAUTL_OK;
}

void cli_point_to_help(rsautl_error *err)
{
    rsautl_error_hint(err, "see '%s --help'", cli_this_program()->name);
}

rsautl_status cli_set_flag(void *field, const char *text, rsautl_error *err)
{
    (void)text;
    (void)err;
    *(bool *)field = true;
    return RSAUTL_OK;
}

/* An empty argument is a shell variable that was not set. */
static rsautl_status check_not_empty(const char *text, rsautl_error *err)
{
    return text[0] != '\0' ? RSAUTL_OK : CLI_FAIL_USAGE(err, "the argument is empty");
}

rsautl_status cli_set_text(void *field, const char *text, rsautl_error *err)
{
    const char **place = field;
    if (*place != NULL) {
        return CLI_FAIL_USAGE(err, "is given twice");
    }
    *place = text;
    return check_not_empty(text, err);
}

rsautl_status cli_set_list(void *field, const char *text, rsautl_error *err)
{
    cli_list *list = field;
    if (list->count == CLI_LIST_MAX) {
        return CLI_FAIL_USAGE(err, "is given more than %d times", CLI_LIST_MAX);
    }
    list->items[list->count++] = text;
    return check_not_empty(text, err);
}
