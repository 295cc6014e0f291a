#include <sys/stat.h>

#include "common/commands.h"
#include "common/compute.h"
#include "common/encrypting.h"
#include "common/files.h"
#include "common/formats.h"
#include "common/message.h"
#include "common/min_size.h"
#include "common/producer.h"
#include "common/progress.h"
#include "common/recovery.h"
#include "common/report.h"
#include "common/values.h"

/* From this size on, a slow format that the user did not name gets a warning. */
#define SLOW_WARNING_SIZE ((uint64_t)1 << 20)

typedef struct exit_codes {
    uint8_t codes[UINT8_MAX + 1];
    size_t count;
} exit_codes;

typedef struct job {
    cli_encrypting encrypting;
    const char *input_path;
    const char *output_path;
    const char *consumer; /* of --to, or NULL */
    const char *report_path;
    uint64_t min_size;
    size_t threads;
    exit_codes ok;
    char **command; /* or NULL */

    rsautl_source *input;
    uint64_t length; /* of the input, if that is known */
    cli_output output;
    cli_recovery recovery;
    rsautl_sink *plain;
    cli_progress progress;
    bool owes_warning;
} job;

static rsautl_status add_exit_code(void *context, const char *text, rsautl_error *err)
{
    exit_codes *ok = context;
    uint64_t code = 0;
    RSAUTL_TRY(cli_parse_number(text, 0, UINT8_MAX, &code, err));
    if (memchr(ok->codes, (int)code, ok->count) == NULL) {
        ok->codes[ok->count++] = (uint8_t)code;
    }
    return RSAUTL_OK;
}

static rsautl_status set_exit_codes(void *field, const char *text, rsautl_error *err)
{
    return cli_parse_items(text, add_exit_code, field, err);
}

static const cli_option file_options[] = {
    {'i', "input", "FILE", cli_set_text, offsetof(job, input_path),
     "the file to encrypt (default: standard input)"},
    {'o', "output", "FILE", cli_set_text, offsetof(job, output_path),
     "the encrypted file, which appears whole or not at\nall (default: standard output)"},
    {0, "to", "COMMAND", cli_set_text, offsetof(job, consumer),
     "write to this shell command, which sees the end of\nits input only if all succeeds"},
    {0, "ok-status", "N[,N...]", set_exit_codes, offsetof(job, ok),
     "further exit codes that mean success, for the\ncommand after --"},
    {0}};

static const cli_option key_options[] = {
    {'k', "key", "FILE", cli_set_list, offsetof(cli_encrypting, key_files),
     "encrypt to this key file or certificate, or to an\nage or SSH recipient given as text; "
     "repeatable"},
    {'r', "recipient", "FILE", cli_set_list, offsetof(cli_encrypting, key_files), "the same as -k"},
    {'R', "recipients-file", "FILE", cli_set_list, offsetof(cli_encrypting, key_files),
     "the same as -k"},
    {0, "pass", "SPEC", cli_set_pass, offsetof(cli_encrypting, pass),
     "the passphrase for --symmetric or of a locked key:\nfile:PATH, env:NAME or fd:N"},
    {0}};

static const cli_habit habits[] = {
    {" -e --encrypt ", "leave it out, since this program always encrypts"},
    {" -d --decrypt ", "decrypt with another program: rsadec -k KEY -i FILE"},
    {" -c -p --passphrase ", "type --symmetric, and if need be --pass file:PATH"},
    CLI_PASS_HABITS,
    {0}};

#define USAGE(name)                                                                                \
    "Usage: " name " -k KEY [OPTION...] [-i FILE] [-o FILE | --to COMMAND]\n"                      \
    "       " name " -k KEY [OPTION...] [-o FILE] -- COMMAND [ARGUMENT...]\n"                      \
    "Encrypts a file, a pipe, or the output of COMMAND. If COMMAND or anything else\n"             \
    "fails, the file of -o is left as it was. Success prints nothing.\n"                           \
    "\n"                                                                                           \
    "Without -f, an age or SSH recipient gives the format age, and most other runs\n"              \
    "give pgp, which gpg opens too. But one RSA key in PEM or DER gives the format\n"              \
    "rsa, which is slow to restore, unless there is also --zstd, --to, --recovery,\n"              \
    "an option marked (pgp), or an output named .gpg, .pgp or .asc.\n"

#define EXAMPLES(name)                                                                             \
    "  " name " -k public.pem -i message -o message.enc\n"                                         \
    "  " name " -k public.pem --zstd -o db.sql.zst.gpg -- pg_dump db\n"                            \
    "  " name " -k ops.asc -k escrow.pem -o etc.gpg --ok-status 1 -- tar -C / -c etc\n"

static rsautl_status parse(job *self, bool threaded, int argc, char **argv, rsautl_error *err)
{
    const cli_group groups[] = {{"Files", file_options, self},
                                {NULL, cli_recovery_options, &self->recovery},
                                {NULL, cli_min_size_options, &self->min_size},
                                {NULL, cli_report_options, &self->report_path},
                                {"Encryption", key_options, &self->encrypting},
                                {NULL, cli_encrypting_options, &self->encrypting},
                                {"Speed", cli_backend_options, &self->encrypting.options.backend},
                                {NULL, threaded ? cli_jobs_options : NULL, &self->threads},
                                {0}};
    const cli_syntax syntax = {.usage = threaded ? USAGE("rsaencmt") : USAGE("rsaenc"),
                               .groups = groups,
                               .examples = threaded ? EXAMPLES("rsaencmt") : EXAMPLES("rsaenc"),
                               .stray_hint = "name the input with -i, or a command after --",
                               .input = &self->input_path,
                               .habits = habits,
                               .takes_command = true};
    cli_operands operands;
    RSAUTL_TRY(cli_report_start(&syntax, argc, argv, err));
    RSAUTL_TRY(cli_parse(&syntax, argc, argv, &operands, err));
    if (operands.has_dashes && operands.count == 0) {
        return CLI_FAIL_USAGE(err, "no command follows --");
    }
    if (operands.has_dashes && self->input_path != NULL) {
        return CLI_FAIL_USAGE(err, "the input is either a file or a command, not both");
    }
    if (self->consumer != NULL && self->output_path != NULL) {
        return CLI_FAIL_USAGE(err, "the output is either -o or --to, not both");
    }
    if (!operands.has_dashes && self->ok.count > 0) {
        return CLI_FAIL_USAGE(err, "--ok-status needs a command after --");
    }
    self->command = operands.has_dashes ? operands.words : NULL;
    return cli_recovery_plan(&self->recovery, self->output_path, self->consumer != NULL, err);
}

static void warn_of_slow_format(job *self)
{
    if (self->owes_warning) {
        self->owes_warning = false;
        cli_warn(NULL, "without -f, one bare RSA key gives the format rsa, which gpg cannot open "
                       "and which restores at only about 1 MB/s");
        cli_warn(NULL, "-f pgp restores at the speed of the disk; -f rsa keeps this format "
                       "without the warning");
    }
}

static rsautl_status open_input(job *self, rsautl_error *err)
{
    const rsautl_status status = cli_input_open(self->input_path, &self->input, err);
    struct stat input;
    if (status == RSAUTL_ERR_SYSTEM && self->input_path != NULL &&
        stat(self->input_path, &input) == 0 && S_ISDIR(input.st_mode)) {
        rsautl_error_hint(err, "to encrypt a folder, end the command line with: -- tar -c FOLDER");
    }
    return status;
}

static rsautl_status prepare(job *self, rsautl_error *err)
{
    cli_encrypting *encrypting = &self->encrypting;
    if (encrypting->options.format == RSAUTL_FORMAT_AUTO) {
        encrypting->options.format = cli_format_of_name(self->output_path);
    }
    encrypting->options.prefer_fast |= self->consumer != NULL || self->recovery.path != NULL;
    const unsigned flags = cli_encrypting_output_flags(encrypting);
    /* A terminal is refused as the output before anyone has typed a passphrase. */
    if (self->consumer == NULL && (encrypting->symmetric || encrypting->key_files.count > 0)) {
        RSAUTL_TRY(cli_output_check(self->output_path, flags, err));
    }
    RSAUTL_TRY(cli_encrypting_start(encrypting, "-k", "--pass", err));
    const rsautl_format format = rsautl_encryptor_summary(encrypting->encryptor)->format;
    self->owes_warning = encrypting->options.format == RSAUTL_FORMAT_AUTO &&
                         (rsautl_format_describe(format)->features & RSAUTL_FEATURE_FAST) == 0;

    if (self->command == NULL) {
        RSAUTL_TRY(open_input(self, err));
    }
    RSAUTL_TRY(cli_recovery_open(&self->recovery, err));
    RSAUTL_TRY(self->consumer != NULL
                   ? cli_output_open_command(self->consumer, 0, &self->output, err)
                   : cli_output_open(self->output_path, flags, &self->output, err));
    cli_encrypting_check_name(encrypting, self->output_path);
    /* The command starts last, when its output has a place to go. */
    if (self->command != NULL) {
        warn_of_slow_format(self);
        RSAUTL_TRY(
            cli_producer_start(self->command, self->ok.codes, self->ok.count, &self->input, err));
    }
    cli_output_watch(&self->output, self->input);
    self->length = rsautl_source_length(self->input);
    return RSAUTL_OK;
}

static void observe(void *context, uint64_t position)
{
    job *self = context;
    if (position >= SLOW_WARNING_SIZE ||
        (self->length != RSAUTL_LENGTH_UNKNOWN && self->length >= SLOW_WARNING_SIZE)) {
        warn_of_slow_format(self);
    }
    cli_progress_update(&self->progress, position);
}

static rsautl_status encrypt_input(job *self, rsautl_error *err)
{
    cli_progress_start(&self->progress, NULL, self->length);
    self->progress.visible &= !self->output.is_terminal;
    rsautl_source_observe(self->input, observe, self);
    rsautl_sink *out = NULL;
    RSAUTL_TRY(cli_recovery_sink(&self->recovery, &self->output, &out, err));
    RSAUTL_TRY(
        rsautl_encryptor_open(self->encrypting.encryptor, out, self->length, &self->plain, err));
    RSAUTL_TRY(rsautl_copy(self->input, self->plain, err));
    RSAUTL_TRY(cli_check_min_size(self->min_size, rsautl_source_position(self->input), err));
    return rsautl_sink_finish(self->plain, err);
}

static rsautl_status run(job *self, bool threaded, int argc, char **argv, rsautl_error *err)
{
    rsautl_pool **pool = &self->encrypting.options.pool;
    RSAUTL_TRY(parse(self, threaded, argc, argv, err));
    RSAUTL_TRY(cli_pool_new(threaded ? self->threads : 1, pool, err));
    RSAUTL_TRY(prepare(self, err));
    const char *name = self->command != NULL ? NULL : cli_input_name(self->input_path);
    RSAUTL_TRY(rsautl_about(name, encrypt_input(self, err), err));
    return cli_recovery_commit(&self->recovery, &self->output, err);
}

static cli_facts facts_of(const job *self)
{
    const rsautl_encryptor *encryptor = self->encrypting.encryptor;
    return (cli_facts){
        .summary = encryptor != NULL ? *rsautl_encryptor_summary(encryptor) : (rsautl_summary){0},
        .plain_bytes = self->input != NULL ? rsautl_source_position(self->input) : 0,
        .encrypted_bytes = self->output.sink != NULL ? rsautl_sink_position(self->output.sink) : 0};
}

rsautl_status cli_encrypt_command(bool threaded, int argc, char **argv, rsautl_error *err)
{
    job self = {0};
    cli_progress_on_signal();
    const rsautl_status status = run(&self, threaded, argc, argv, err);
    rsautl_pool *pool = self.encrypting.options.pool;
    const cli_facts facts = facts_of(&self);
    if (status == RSAUTL_OK) {
        cli_note_facts(&facts, pool, cli_progress_seconds(&self.progress));
        cli_note_recipients();
    }
    rsautl_sink_free(self.plain);
    cli_recovery_close(&self.recovery);
    cli_output_close(&self.output);
    cli_input_free(self.input);
    cli_encrypting_clear(&self.encrypting);
    rsautl_pool_free(pool);
    return cli_report_finish(&facts, status, err);
}
