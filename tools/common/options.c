#include "common/options.h"

#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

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

typedef struct requests {
    bool help;
    bool version;
} requests;

typedef struct parser {
    entry entries[OPTIONS_MAX];
    size_t count;
    requests asked;
    char letters[2 * OPTIONS_MAX + 3];
} parser;

static const cli_option volume_options[] = {
    {'v', "verbose", NULL, cli_set_flag, offsetof(cli_verbosity, verbose), "say what was done"},
    {'s', "silent", NULL, cli_set_flag, offsetof(cli_verbosity, silent),
     "no warnings and no progress bar"},
    {'q', "quiet", NULL, cli_set_flag, offsetof(cli_verbosity, silent), "the same as -s"},
    {0}};

static const cli_option request_options[] = {
    {'h', "help", NULL, cli_set_flag, offsetof(requests, help), "show this help"},
    {'V', "version", NULL, cli_set_flag, offsetof(requests, version),
     "show the libraries and back ends"},
    {0}};

/*
 * The names that each release added, oldest first. An abbreviation is matched against the oldest
 * names that it fits, so a script that uses one survives a later option that begins the same way.
 */
static const char *const releases[] = {
    " armor backend bits buffer by check cipher compress compression count dir direction directory"
    " force format gpg group hash help input jobs key kind level list list-groups max-cv max-median"
    " max-size method mode new-pass no-fallback ok-status output params pass plot primes profile"
    " raw recipient runs secret seed sign sign-pass signer silent size sort symmetric test threads"
    " timeout tool uid verbose verify version ",
};

/* Whether the first `length` bytes of `word` stand between two spaces in `list`. */
static bool is_listed(const char *list, const char *word, size_t length)
{
    char spaced[64];
    snprintf(spaced, sizeof spaced, " %.*s ", (int)length, word);
    return length + 2 < sizeof spaced && strstr(list, spaced) != NULL;
}

static size_t release_of(const char *name)
{
    size_t release = 0;
    while (release < CLI_COUNT(releases) && !is_listed(releases[release], name, strlen(name))) {
        release++;
    }
    return release;
}

static int argument_rule(const cli_option *option)
{
    return option->argument == NULL     ? no_argument
           : option->argument[0] == '[' ? optional_argument
                                        : required_argument;
}

/* Calls getopt_long with only those long options that `word`, the next one, may mean. */
static int next_code(const parser *p, int argc, char **argv, const char *word)
{
    const char *typed = strncmp(word, "--", 2) == 0 ? word + 2 : "";
    const size_t length = strcspn(typed, "=");
    struct option offered[OPTIONS_MAX + 1];
    size_t count = 0;
    size_t oldest = SIZE_MAX;
    for (size_t i = 0; i < p->count; i++) {
        const cli_option *option = p->entries[i].option;
        if (strncmp(option->name, typed, length) != 0) {
            continue;
        }
        const size_t release = option->name[length] == '\0' ? 0 : release_of(option->name);
        if (release < oldest) {
            oldest = release;
            count = 0;
        }
        if (release == oldest) {
            offered[count++] = (struct option){option->name, argument_rule(option), NULL,
                                               FIRST_LONG_CODE + (int)i};
        }
    }
    offered[count] = (struct option){0};
    return getopt_long(argc, argv, p->letters, offered, NULL);
}

static void add_groups(parser *p, const cli_group *groups)
{
    for (const cli_group *group = groups; group->options != NULL; group++) {
        const cli_option *option = group->options;
        for (; option->name != NULL && p->count < OPTIONS_MAX; option++, p->count++) {
            p->entries[p->count] = (entry){option == group->options ? group->title : NULL, option,
                                           (char *)group->target + option->offset};
            if (option->letter != 0) {
                char *end = p->letters + strlen(p->letters);
                end[0] = option->letter;
                end[1] = argument_rule(option) == required_argument ? ':' : '\0';
            }
        }
    }
}

static void start_parser(parser *p, const cli_syntax *syntax)
{
    /* "-" returns operands in place, whatever POSIXLY_CORRECT says; ":" leaves us the errors. */
    *p = (parser){.letters = "-:"};
    const cli_group general[] = {
        {"General", volume_options, &cli_volume}, {NULL, request_options, &p->asked}, {0}};
    add_groups(p, syntax->groups);
    add_groups(p, general);
    optind = 0;
}

static void print_option(const cli_option *option)
{
    int column = option->letter != 0 ? printf("  -%c, ", option->letter) : printf("      ");
    column +=
        printf("--%s%s%s", option->name, argument_rule(option) == optional_argument ? "" : " ",
               option->argument != NULL ? option->argument : "");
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

static rsautl_status refuse_stray(const char *word, const char *hint, rsautl_error *err)
{
    return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE, hint, "unexpected argument '%s'", word);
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

static rsautl_status refuse_unknown(const cli_syntax *syntax, const char *word, rsautl_error *err)
{
    const char letter[] = {'-', (char)optopt, '\0'};
    const bool is_letter = optopt != 0 && word[1] != '-';
    const char *typed = is_letter ? letter : word;
    const size_t length = is_letter ? 2 : strcspn(word, "=");
    const rsautl_status status = CLI_FAIL_USAGE(
        err, "unknown %soption %.*s", is_letter ? "" : "or ambiguous ", (int)length, typed);
    for (const cli_habit *habit = syntax->habits; habit != NULL && habit->words != NULL; habit++) {
        if (is_listed(habit->words, typed, length)) {
            rsautl_error_hint(err, "%s", habit->advice);
        }
    }
    return status;
}

/*
 * An optional argument must follow "=". In "--zstd 9" the 9 would otherwise be taken for a file,
 * and the error would be about that file. `word` gave `code`, and `next` is the word after it.
 */
static rsautl_status check_detached(const parser *p, int code, const char *word, const char *next,
                                    rsautl_error *err)
{
    const entry *found = find_entry(p, code);
    if (found == NULL || argument_rule(found->option) != optional_argument ||
        strchr(word, '=') != NULL) {
        return RSAUTL_OK;
    }
    const size_t digits = strspn(next, "0123456789");
    if (digits == 0 || digits > 2 || next[digits] != '\0' || access(next, F_OK) == 0) {
        return RSAUTL_OK;
    }
    const char *name = found->option->name;
    return CLI_FAIL_USAGE(err, "--%s takes its number after an equals sign: --%s=%s", name, name,
                          next);
}

rsautl_status cli_take_input(const char **input, const char *word, const char *hint,
                             rsautl_error *err)
{
    return input != NULL && *input == NULL ? cli_set_text(input, word, err)
                                           : refuse_stray(word, hint, err);
}

/* `word` is the element of argv that getopt_long was at when it returned `code`. */
static rsautl_status apply(const parser *p, const cli_syntax *syntax, int code, const char *word,
                           rsautl_error *err)
{
    const bool misused = code == '?' || code == ':';
    const entry *found = find_entry(p, misused ? optopt : code);
    if (found == NULL) {
        return refuse_unknown(syntax, word, err);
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

void cli_scan(const cli_syntax *syntax, int argc, char **argv, cli_visitor *visit, void *context)
{
    parser p;
    start_parser(&p, syntax);
    int at = 1;
    for (int code = 0; at < argc && code != -1; at = optind) {
        optarg = NULL;
        code = next_code(&p, argc, argv, argv[at]);
        const entry *found = find_entry(&p, code);
        if (optarg != NULL) {
            visit(context, found != NULL ? found->option->name : NULL, optarg);
        }
    }
    for (; at < argc && !syntax->takes_command; at++) {
        visit(context, NULL, argv[at]);
    }
}

rsautl_status cli_parse(const cli_syntax *syntax, int argc, char **argv, cli_operands *operands,
                        rsautl_error *err)
{
    parser p;
    start_parser(&p, syntax);
    cli_operands found = {.words = argv + 1};
    const char *stray = NULL;
    for (int at = 1; at < argc; at = optind) {
        const int code = next_code(&p, argc, argv, argv[at]);
        if (code == -1) {
            found.has_dashes = true;
            break;
        }
        if (code == OPERAND_CODE && syntax->stray_hint == NULL) {
            found.words[found.count++] = optarg;
            continue;
        }
        /* In "tar -c dir" the fault is the missing "--", and not the -c. */
        if (stray != NULL && (code == OPERAND_CODE || (code == '?' && argv[at][1] != '-'))) {
            return refuse_stray(stray, syntax->stray_hint, err);
        }
        if (code == OPERAND_CODE) {
            stray = optarg;
            continue;
        }
        RSAUTL_TRY(check_spelling(argv[at], err));
        RSAUTL_TRY(check_detached(&p, code, argv[at], at + 1 < argc ? argv[at + 1] : "", err));
        RSAUTL_TRY(apply(&p, syntax, code, argv[at], err));
        if (p.asked.help || p.asked.version) {
            p.asked.help ? print_help(&p, syntax) : cli_print_version();
            cli_exit_early();
        }
    }
    while (found.has_dashes && optind < argc) {
        found.words[found.count++] = argv[optind++];
    }
    if (argc > 0) {
        found.words[found.count] = NULL;
    }
    if (stray != NULL) {
        RSAUTL_TRY(cli_take_input(syntax->input, stray, syntax->stray_hint, err));
    }
    if (operands != NULL) {
        *operands = found;
    }
    for (size_t i = 0; operands == NULL && i < found.count; i++) {
        RSAUTL_TRY(cli_take_input(syntax->input, found.words[i], syntax->stray_hint, err));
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
