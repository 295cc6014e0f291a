#include "options.h"

#include <unistd.h>

#include "common/compute.h"
#include "common/min_size.h"
#include "common/values.h"

static rsautl_status set_size(void *field, const char *text, rsautl_error *err)
{
    return cli_parse_size(text, 1, UINT64_MAX, field, err);
}

static rsautl_status set_names(void *field, const char *text, rsautl_error *err)
{
    RU_TRY(cli_set_text(field, text, err));
    return ru_archive_check_charset(text, err);
}

static const cli_option file_options[] = {
    {'i', "input", "FILE", cli_set_text, offsetof(session, input_path),
     "the encrypted file (default: standard input)"},
    {'d', "directory", "DIR", cli_set_text, offsetof(session, folder),
     "encrypt each member of the ZIP or tar in it to\nDIR/NAME.gpg"},
    {'o', "output", "FILE", cli_set_text, offsetof(session, output_path),
     "encrypt it as a whole (default: standard output)"},
    {0, "to", "COMMAND", cli_set_text, offsetof(session, consumer),
     "the same, to a shell command, which sees the end of\nits input only if all succeeds"},
    {0, "list", NULL, cli_set_flag, offsetof(session, list),
     "verify it, and print each member's size and name"},
    {0, "names", "CHARSET", set_names, offsetof(session, names),
     "what a ZIP's names are in, such as cp932 or cp866"},
    {0, "force", NULL, cli_set_flag, offsetof(session, force), "replace files in DIR"},
    {0, "max-size", "SIZE", set_size, offsetof(session, job.max_size),
     "refuse more plaintext than this in all, such as 20G"},
    {0}};

static const cli_option recipient_options[] = {
    {'r', "recipient", "FILE", cli_set_list, offsetof(cli_encrypting, key_files),
     "a public key or certificate; repeatable"},
    {'R', "recipients-file", "FILE", cli_set_list, offsetof(cli_encrypting, key_files),
     "the same as -r"},
    {0, "new-pass", "SPEC", cli_set_pass, offsetof(cli_encrypting, pass),
     "the passphrase for --symmetric"},
    {0}};

static const cli_habit habits[] = {
    {" -e --encrypt --decrypt ", "leave it out, since this program always does both"},
    {" -c ", "type --symmetric, and if need be --new-pass file:PATH"},
    CLI_PASS_HABITS,
    {0}};

rsautl_status parse_options(session *self, int argc, char **argv, rsautl_error *err)
{
    const cli_group groups[] = {{"Files", file_options, self},
                                {NULL, cli_recovery_options, &self->recovery},
                                {NULL, cli_min_size_options, &self->job.min_size},
                                {NULL, cli_report_options, &self->report_path},
                                {"Decrypting", cli_decrypting_options, &self->decrypting},
                                {"Encrypting (the format is pgp unless -f says otherwise)",
                                 recipient_options, &self->encrypting},
                                {NULL, cli_encrypting_options, &self->encrypting},
                                {"Speed", cli_jobs_options, &self->threads},
                                {NULL, cli_backend_options, &self->backend},
                                {0}};
    const cli_syntax syntax = {
        .usage = "Usage: rsarecrypt -k KEY -r RECIPIENT [-i FILE] -d DIR\n"
                 "       rsarecrypt -k KEY -r RECIPIENT [-i FILE] [-o FILE | --to COMMAND]\n"
                 "       rsarecrypt -k KEY [-i FILE] --list\n"
                 "Decrypt a file and encrypt it again, with no plaintext on disk.\n",
        .groups = groups,
        .examples = "  rsarecrypt -k private.pem -r partner.asc -i delivery.zip.gpg -d out\n"
                    "  rsarecrypt -k old.pem -r new.pem -i backup.enc -o backup.gpg\n"
                    "  rsarecrypt -k private.pem -i delivery.zip.gpg --list\n",
        .stray_hint = "name the input with -i",
        .input = &self->input_path,
        .habits = habits};
    RU_TRY(cli_report_start(&syntax, argc, argv, err));
    RU_TRY(cli_parse(&syntax, argc, argv, NULL, err));
    const int outputs = (self->folder != NULL) + (self->output_path != NULL) +
                        (self->consumer != NULL) + self->list;
    if (outputs > 1) {
        return CLI_FAIL_USAGE(err, "give only one of -d, -o, --to and --list");
    }
    if (self->names != NULL && self->folder == NULL && !self->list) {
        return CLI_FAIL_USAGE(err, "--names goes with -d or --list only");
    }
    if (outputs == 0 && isatty(STDOUT_FILENO) && !self->encrypting.options.armor) {
        return CLI_FAIL_USAGE(err, "the output is a terminal: give -d DIR, -o FILE or --list");
    }
    if ((self->recovery.percent != 0 || self->recovery.path != NULL) &&
        (self->folder != NULL || self->list)) {
        return CLI_FAIL_USAGE(
            err, "a recovery file goes with -o or --to; for members use rsacheck --create");
    }
    return cli_recovery_plan(&self->recovery, self->output_path, self->consumer != NULL, err);
}
