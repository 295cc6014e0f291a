#include <unistd.h>

#include "common/commands.h"
#include "common/compute.h"
#include "common/decrypting.h"
#include "common/files.h"
#include "common/formats.h"
#include "common/min_size.h"
#include "common/partial.h"
#include "common/progress.h"
#include "common/recovery.h"
#include "common/report.h"

/* What the command of --to gets only when all is verified. tar, for one, ends at its last byte. */
#define HELD_BACK ((size_t)64 * 1024)

typedef struct job {
    cli_decrypting decrypting;
    const char *input_path;
    const char *output_path;
    const char *consumer; /* of --to, or NULL */
    const char *recovery_path;
    const char *report_path;
    uint64_t min_size;
    size_t threads;
    bool verify;
    cli_partial partial;

    rsautl_recovery *recovery;
    rsautl_source *input;
    rsautl_source *plain;
    cli_output output;
    cli_progress progress;
} job;

static const cli_option file_options[] = {
    {'i', "input", "FILE", cli_set_text, offsetof(job, input_path),
     "the encrypted file (default: standard input)"},
    {'o', "output", "FILE", cli_set_text, offsetof(job, output_path),
     "the plaintext, which appears with mode 0600 once\nall is verified (default: standard "
     "output)"},
    {0, "to", "COMMAND", cli_set_text, offsetof(job, consumer),
     "write to this shell command, which sees the end of\nthe data only once all is verified"},
    {0, "recovery-file", "PATH", cli_set_text, offsetof(job, recovery_path),
     "use this recovery file to mend the input as it is\nread; the input itself is not changed"},
    {0, "verify", NULL, cli_set_flag, offsetof(job, verify), "check everything, write nothing"},
    {0}};

/* Decompressing needs no level, but a script may give both directions the same option. */
static const cli_option format_options[] = {
    {0, "zstd", "[=LEVEL]", cli_set_flag, offsetof(rsautl_decrypt_options, zstd),
     "decompress the plaintext; give this if the file was\nencrypted with --zstd"},
    {'f', "format", "NAME", cli_set_format, offsetof(rsautl_decrypt_options, format),
     "accept only this format: pgp, age, rsa or rsa1"},
    {0, "mode", "ocb|cfb|seipd2", cli_set_mode, offsetof(rsautl_decrypt_options, mode),
     "accept only pgp in this mode"},
    {0}};

static const cli_habit habits[] = {
    {" -d --decrypt ", "leave it out, since this program always decrypts"},
    {" -e --encrypt -r -R --recipient ", "encrypt with another program: rsaenc -k KEY -i FILE"},
    {" -c --symmetric ",
     "encrypt with another program: rsaenc --symmetric. To decrypt, --pass is enough"},
    {" --identity ", "give the private key with -k"},
    {" --passphrase ", "type --pass file:PATH, env:NAME or fd:N"},
    CLI_PASS_HABITS,
    {0}};

#define USAGE(name)                                                                                \
    "Usage: " name " [-k KEY] [OPTION...] [-i FILE] [-o FILE | --to CMD | --verify]\n"             \
    "Decrypts what rsaenc, rsaencmt, gpg or age wrote; the format is detected.\n"                  \
    "Only exit status 0 says that the output is whole and verified.\n"

#define EXAMPLES(name)                                                                             \
    "  " name " -k private.pem -i message.enc -o message\n"                                        \
    "  " name " -k private.pem --zstd -i etc.tar.zst.gpg --to 'tar x'\n"                           \
    "  " name " -k private.pem --pass file:pass --signer host.pub --verify -i db.gpg\n"

static rsautl_status parse(job *self, bool threaded, int argc, char **argv, rsautl_error *err)
{
    rsautl_decrypt_options *options = &self->decrypting.options;
    const cli_group groups[] = {{"Files", file_options, self},
                                {NULL, cli_min_size_options, &self->min_size},
                                {NULL, cli_report_options, &self->report_path},
                                {"Decryption", cli_decrypting_options, &self->decrypting},
                                {NULL, format_options, options},
                                {NULL, cli_partial_options, &self->partial},
                                {"Speed", cli_backend_options, &options->backend},
                                {NULL, threaded ? cli_jobs_options : NULL, &self->threads},
                                {0}};
    const cli_syntax syntax = {.usage = threaded ? USAGE("rsadecmt") : USAGE("rsadec"),
                               .groups = groups,
                               .examples = threaded ? EXAMPLES("rsadecmt") : EXAMPLES("rsadec"),
                               .stray_hint = "name the input with -i",
                               .input = &self->input_path,
                               .habits = habits};
    RSAUTL_TRY(cli_report_start(&syntax, argc, argv, err));
    RSAUTL_TRY(cli_parse(&syntax, argc, argv, NULL, err));
    if (self->verify && self->output_path != NULL) {
        return CLI_FAIL_USAGE(err, "--verify writes nothing, so it takes no -o");
    }
    if (self->consumer != NULL && (self->verify || self->output_path != NULL)) {
        return CLI_FAIL_USAGE(err, "give only one of -o, --to and --verify");
    }
    RSAUTL_TRY(cli_partial_check(&self->partial, self->decrypting.signer_files.count > 0,
                                 self->consumer != NULL, err));
    if (options->mode != RSAUTL_MODE_AUTO) {
        RSAUTL_TRY(cli_need_feature(options->format, RSAUTL_FEATURE_MODE, "--mode", err));
    }
    /* With nothing to go on, waiting for ciphertext from the keyboard would look like a hang. */
    if (argc <= 1 && isatty(STDIN_FILENO)) {
        return CLI_FAIL_USAGE(err, "nothing to decrypt: give -k KEY, and -i FILE or a pipe");
    }
    return RSAUTL_OK;
}

static rsautl_status open_plaintext(job *self, rsautl_error *err)
{
    const rsautl_decrypt_options *options = &self->decrypting.options;
    if (cli_partial_wanted(&self->partial)) {
        return cli_partial_open(&self->partial, options, self->input,
                                cli_input_name(self->input_path), &self->plain, err);
    }
    return self->consumer != NULL
               ? rsautl_decrypt_open_verified(options, self->input, &self->plain, err)
               : rsautl_decrypt_open(options, self->input, &self->plain, err);
}

/* The command starts only when the key has been found, so that a wrong one leaves no trace. */
static rsautl_status open_for_command(job *self, rsautl_error *err)
{
    RSAUTL_TRY(open_plaintext(self, err));
    RSAUTL_TRY(cli_output_open_command(self->consumer, HELD_BACK, &self->output, err));
    cli_output_watch(&self->output, self->input);
    return RSAUTL_OK;
}

static rsautl_status open_for_file(job *self, rsautl_error *err)
{
    RSAUTL_TRY(self->verify
                   ? rsautl_callback_sink(NULL, NULL, &self->output.sink, err)
                   : cli_output_open(self->output_path, RSAUTL_OUTPUT_PRIVATE, &self->output, err));
    return open_plaintext(self, err);
}

static rsautl_status decrypt_input(job *self, rsautl_error *err)
{
    RSAUTL_TRY(self->consumer != NULL ? open_for_command(self, err) : open_for_file(self, err));
    /* A part of a file is read at offsets, so only its plaintext shows progress. */
    cli_progress_watch(&self->progress,
                       cli_partial_wanted(&self->partial) ? self->plain : self->input);
    self->progress.visible &= !self->output.is_terminal;
    return rsautl_copy(self->plain, self->output.sink, err);
}

static rsautl_status run(job *self, bool threaded, int argc, char **argv, rsautl_error *err)
{
    rsautl_pool **pool = &self->decrypting.options.pool;
    RSAUTL_TRY(parse(self, threaded, argc, argv, err));
    RSAUTL_TRY(cli_pool_new(threaded ? self->threads : 1, pool, err));
    RSAUTL_TRY(self->recovery_path != NULL
                   ? cli_input_open_mended(self->input_path, self->recovery_path, &self->recovery,
                                           &self->input, err)
                   : cli_input_open(self->input_path, &self->input, err));
    RSAUTL_TRY(cli_decrypting_start(&self->decrypting, err));
    const char *name = cli_input_name(self->input_path);
    const rsautl_status status = rsautl_about(name, decrypt_input(self, err), err);
    if (status != RSAUTL_OK && self->recovery_path == NULL) {
        cli_point_to_recovery(self->input_path, err);
    }
    RSAUTL_TRY(status);
    RSAUTL_TRY(rsautl_about(
        name, cli_check_min_size(self->min_size, rsautl_source_position(self->plain), err), err));
    RSAUTL_TRY(cli_output_commit(&self->output, err));
    return cli_partial_conclude(&self->partial, rsautl_source_position(self->plain), err);
}

rsautl_status cli_decrypt_command(bool threaded, int argc, char **argv, rsautl_error *err)
{
    job self = {0};
    cli_progress_on_signal();
    const rsautl_status status = run(&self, threaded, argc, argv, err);
    rsautl_pool *pool = self.decrypting.options.pool;
    const cli_facts facts = cli_decrypting_facts(&self.decrypting, self.input, self.plain);
    if (status == RSAUTL_OK) {
        cli_note_facts(&facts, pool, cli_progress_seconds(&self.progress));
        cli_note_recipients();
    }
    rsautl_source_free(self.plain);
    cli_output_close(&self.output);
    rsautl_source_free(self.input);
    rsautl_recovery_free(self.recovery);
    cli_decrypting_clear(&self.decrypting);
    rsautl_pool_free(pool);
    return cli_report_finish(&facts, status, err);
}
