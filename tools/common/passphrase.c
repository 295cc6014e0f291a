#include "common/passphrase.h"

#include <fcntl.h>
#include <limits.h>
#include <openssl/crypto.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/guard.h"
#include "common/message.h"
#include "common/options.h"
#include "common/prompt.h"
#include "common/question.h"
#include "common/values.h"

#define TYPED_ATTEMPTS 3

/* What an editor on Windows puts around a line. */
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define MARK_LENGTH (sizeof BYTE_ORDER_MARK - 1)
enum {
    KEEP_CR = 1,
    KEEP_MARK = 2
};

static rsautl_status read_descriptor(int fd, rsautl_passphrase *line, rsautl_error *err)
{
    RSAUTL_TRY(cli_guard_fd(fd, CLI_ROLE_PASSPHRASE, err));
    return cli_read_line(fd, line, err);
}

static rsautl_status read_file(const char *path, rsautl_passphrase *line, rsautl_error *err)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0) {
        const rsautl_status status = rsautl_class_of_errno(errno, RSAUTL_ERR_KEY);
        return RSAUTL_FAIL(err, status, "cannot read the passphrase: %s", strerror(errno));
    }
    const rsautl_status status = read_descriptor(fd, line, err);
    close(fd);
    return status;
}

static rsautl_status read_variable(const char *name, rsautl_passphrase *line, rsautl_error *err)
{
    const char *value = getenv(name);
    if (value == NULL) {
        return RSAUTL_FAIL(err, RSAUTL_ERR_KEY, "the environment variable %s is not set", name);
    }
    const size_t length = strcspn(value, "\n");
    if (length > sizeof line->bytes) {
        return CLI_FAIL_LONG_PASSPHRASE(err);
    }
    memcpy(line->bytes, value, length);
    line->length = length;
    return RSAUTL_OK;
}

/* What follows the prefix, or NULL if the text lacks it or ends there. */
static const char *after(const char *prefix, const char *text)
{
    const size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 && text[length] != '\0' ? text + length : NULL;
}

rsautl_status cli_set_pass(void *field, const char *text, rsautl_error *err)
{
    cli_pass *pass = field;
    if (strcmp(text, "ask") == 0) {
        pass->ask_count++;
        return RSAUTL_OK;
    }
    if (pass->line_count == CLI_PASS_MAX) {
        return CLI_FAIL_USAGE(err, "is given more than %d times", CLI_PASS_MAX);
    }
    rsautl_passphrase *line = &pass->lines[pass->line_count++];
    const char *path = after("file:", text);
    const char *variable = after("env:", text);
    const char *descriptor = after("fd:", text);
    if (path != NULL) {
        return rsautl_about(path, read_file(path, line, err), err);
    }
    if (variable != NULL) {
        return read_variable(variable, line, err);
    }
    if (descriptor != NULL) {
        uint64_t fd = 0;
        RSAUTL_TRY(cli_parse_number(descriptor, 0, INT_MAX, &fd, err));
        return rsautl_about(text, read_descriptor((int)fd, line, err), err);
    }
    /* The text is not repeated: it may be the passphrase itself. */
    return RSAUTL_FAIL_HINT(
        err, RSAUTL_ERR_USAGE,
        "other users can see a command line, so a passphrase is not taken from it",
        "must be file:PATH, env:NAME or fd:N, or ask for the terminal");
}

/*
 * Copies the line without its CR and byte order mark, unless `keep` names them. It returns false if
 * the line lacks one that `keep` names.
 */
static bool unwrap(const rsautl_passphrase *line, unsigned keep, rsautl_passphrase *out)
{
    const bool has_cr = line->length > 0 && line->bytes[line->length - 1] == '\r';
    const bool has_mark = line->length >= MARK_LENGTH &&
                          CRYPTO_memcmp(line->bytes, BYTE_ORDER_MARK, MARK_LENGTH) == 0;
    const size_t start = has_mark && (keep & KEEP_MARK) == 0 ? MARK_LENGTH : 0;
    out->length = line->length - start - (has_cr && (keep & KEEP_CR) == 0 ? 1 : 0);
    memcpy(out->bytes, line->bytes + start, out->length);
    return (has_cr || (keep & KEEP_CR) == 0) && (has_mark || (keep & KEEP_MARK) == 0);
}

/*
 * Copies variant number *attempt of the given passphrases. If there are not so many, it subtracts
 * their count from *attempt. The bare passphrases come first. The variants with a CR or a byte
 * order mark follow, because other tools leave those on when they lock something.
 */
static bool offer_given(const cli_pass *pass, unsigned *attempt, rsautl_passphrase *out)
{
    for (unsigned keep = 0; keep <= (KEEP_CR | KEEP_MARK); keep++) {
        for (size_t i = 0; i < pass->line_count; i++) {
            if (unwrap(&pass->lines[i], keep, out) && (*attempt)-- == 0) {
                return true;
            }
        }
    }
    return false;
}

void cli_pass_remember(cli_pass *pass, const rsautl_passphrase *passphrase)
{
    if (pass->remembers && pass->typed_count < CLI_PASS_MAX) {
        pass->typed[pass->typed_count++] = *passphrase;
    }
}

/* The same for passphrases typed earlier. It forgets the latest, since that has proved wrong. */
static bool offer_typed(cli_pass *pass, unsigned *attempt, rsautl_passphrase *out)
{
    pass->typed_count = pass->proven_count;
    if (*attempt < pass->typed_count) {
        *out = pass->typed[*attempt];
        return true;
    }
    *attempt -= (unsigned)pass->typed_count;
    return false;
}

/* Nobody is asked again, file after file, for a passphrase that they do not know. */
static bool gives_up(cli_pass *pass, const char *subject, unsigned attempt)
{
    for (size_t i = 0; i < pass->given_up_count; i++) {
        if (strncmp(pass->given_up[i], subject, sizeof pass->given_up[i] - 1) == 0) {
            return true;
        }
    }
    if (attempt >= TYPED_ATTEMPTS && pass->remembers && pass->given_up_count < CLI_PASS_MAX) {
        snprintf(pass->given_up[pass->given_up_count++], sizeof pass->given_up[0], "%s", subject);
    }
    return attempt >= TYPED_ATTEMPTS;
}

static rsautl_status provide(void *context, const char *subject, unsigned attempt,
                             rsautl_passphrase *out, bool *given, rsautl_error *err)
{
    cli_pass *pass = context;
    subject = subject != NULL ? subject : "the message";
    pass->proven_count = attempt == 0 ? pass->typed_count : pass->proven_count;
    *given = offer_given(pass, &attempt, out) || offer_typed(pass, &attempt, out);
    if (*given || (pass->line_count > 0 && pass->ask_count == 0) ||
        gives_up(pass, subject, attempt)) {
        return RSAUTL_OK;
    }
    *given = true;
    char question[640];
    snprintf(question, sizeof question, "%s for %s",
             attempt == 0 ? "Passphrase" : "That was wrong. Passphrase", subject);
    RSAUTL_TRY(cli_prompt(question, pass->option, out, err));
    cli_pass_remember(pass, out);
    return RSAUTL_OK;
}

/* A token counts wrong PINs, so each passphrase that was given is offered once, and only bare. */
static rsautl_status answer_plugin(void *context, const rsautl_question *question,
                                   rsautl_passphrase *answer, bool *answered, rsautl_error *err)
{
    const cli_pass *pass = context;
    if (question->kind == RSAUTL_QUESTION_SECRET && question->earlier_secrets < pass->line_count) {
        *answered = unwrap(&pass->lines[question->earlier_secrets], 0, answer);
        return RSAUTL_OK;
    }
    return cli_ask(question, pass->option, answer, answered, err);
}

const rsautl_ui *cli_pass_ui(cli_pass *pass, const char *option)
{
    pass->option = option;
    pass->ui = cli_warnings;
    pass->ui.passphrase = provide;
    pass->ui.ask = answer_plugin;
    pass->ui.context = pass;
    return &pass->ui;
}

static rsautl_status confirm(const rsautl_passphrase *first, const char *option, rsautl_error *err)
{
    rsautl_passphrase second;
    rsautl_status status = cli_prompt("The same again", option, &second, err);
    if (status == RSAUTL_OK && (second.length != first->length ||
                                CRYPTO_memcmp(first->bytes, second.bytes, first->length) != 0)) {
        status = RSAUTL_FAIL(err, RSAUTL_ERR_KEY, "the two passphrases differ");
    }
    explicit_bzero(&second, sizeof second);
    return status;
}

rsautl_status cli_pass_new(const cli_pass *pass, const char *option, rsautl_passphrase *out,
                           rsautl_error *err)
{
    if (pass->line_count + pass->ask_count > 1) {
        return rsautl_about(
            option, CLI_FAIL_USAGE(err, "is given twice, but sets one passphrase here"), err);
    }
    if (pass->line_count > 0) {
        unwrap(&pass->lines[0], 0, out);
    } else {
        RSAUTL_TRY(cli_prompt("New passphrase", option, out, err));
    }
    if (out->length == 0) {
        return RSAUTL_FAIL(err, RSAUTL_ERR_KEY,
                           "the passphrase is empty, and would protect nothing");
    }
    /* No terminal could type it back, and other tools would end it there. */
    if (memchr(out->bytes, '\0', out->length) != NULL) {
        return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_KEY, "it must be a line of text, and not UTF-16",
                                "the passphrase holds a NUL byte");
    }
    return pass->line_count > 0 ? RSAUTL_OK : confirm(out, option, err);
}

void cli_pass_clear(cli_pass *pass)
{
    explicit_bzero(pass, sizeof *pass);
}
