/* The command line of rsarecrypt. */
#include <unistd.h>

#include "common/compute.h"
#include "common/min_size.h"
#include "common/values.h"
#include "session.h"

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
    {0, "rotate", NULL, cli_set_flag, offsetof(session, rotate),
     "move each FILE to the recipients, in place and with\nits content untouched"},
    {0, "dry-run", NULL, cli_set_flag, offsetof(session, dry_run),
     "only list what --rotate would do"},
    {0, "names", "CHARSET", set_names, offsetof(session, names),
     "what a ZIP's names are in, such as cp932 or cp866"},
    {0, "force", NULL, cli_set_flag, offsetof(session, force),
     "replace files in DIR; with --rotate, do without the\nnew private key and the reading back"},
    {0, "max-size", "SIZE", set_size, offsetof(session, job.max_size),
     "refuse more plaintext than this in all, such as 20G"},
    {0}};

static const cli_option recipient_options[] = {
    {'r', "recipient", "FILE", cli_set_list, offsetof(cli_encrypting, key_files),
     "a public key or certificate; repeatable"},
    {'R', "recipients-file", "FILE", cli_set_list, offsetof(cli_encrypting, key_files),
     "the same as -r"},
    {0, "new-pass", "SPEC", cli_set_pass, offsetof(cli_encrypting, pass),
     "the passphrase for --symmetric, or of a private key\nthat is given with -r"},
    {0}};

static const cli_habit habits[] = {
    {" -e --encrypt --decrypt ", "leave it out, since this program always does both"},
    {" -c ", "type --symmetric, and if need be --new-pass file:PATH"},
    CLI_PASS_HABITS,
    {0}};

/* A rotated file keeps its place, its format and its content. */
static rsautl_status check_rotation(const session *self, rsautl_error *err)
{
    const cli_encrypting *new = &self->encrypting;
    const struct {
        const char *name;
        bool given;
    } others[] = {{"-i", self->input_path != NULL},
                  {"-o", self->output_path != NULL},
                  {"-d", self->folder != NULL},
                  {"--to", self->consumer != NULL},
                  {"--list", self->list},
                  {"--names", self->names != NULL},
                  {"--max-size", self->job.max_size != 0},
                  {"--min-size", self->job.min_size != 0},
                  {"--recovery", cli_recovery_wanted(&self->recovery)},
                  {"-f", new->options.format != RSAUTL_FORMAT_AUTO},
                  {"-z", new->options.compression != 0},
                  {"--zstd", new->options.zstd != 0},
                  {"--sign", new->sign_file != NULL || cli_pass_wanted(&new->sign_pass)},
                  {"--cipher", new->options.cipher_count != 0},
                  {"--mode", new->options.mode != RSAUTL_MODE_AUTO},
                  {"-a", new->options.armor}};
    for (size_t i = 0; i < CLI_COUNT(others); i++) {
        if (others[i].given) {
            return CLI_FAIL_USAGE(
                err, "--rotate changes only the keys of its files, and does not take %s",
                others[i].name);
        }
    }
    if (new->key_files.count == 0 && !new->symmetric) {
        return CLI_FAIL_USAGE(err, "no key to encrypt to: give -r FILE or --symmetric");
    }
    return self->operands.count > 0 ? RSAUTL_OK : CLI_FAIL_USAGE(err, "name the files to rotate");
}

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
                 "       rsarecrypt --rotate -k OLD -r NEW [-r RECIPIENT]... FILE...\n"
                 "Decrypts a file with KEY and encrypts it to other keys, with no plaintext on\n"
                 "disk: as a whole, as one file for each member of an archive (-d), or in place\n"
                 "(--rotate). NEW is the new private key, with which each file is read back.\n",
        .groups = groups,
        .examples = "  rsarecrypt -k private.pem -r partner.asc -i delivery.zip.gpg -d out\n"
                    "  rsarecrypt -k old.pem -r new.pem -i backup.enc -o backup.gpg\n"
                    "  rsarecrypt -k private.pem -i delivery.zip.gpg --list\n"
                    "  rsarecrypt --rotate -k old.pem -r new.pem -r escrow.pub backups/*.gpg\n",
        .habits = habits};
    RU_TRY(cli_report_start(&syntax, argc, argv, err));
    RU_TRY(cli_parse(&syntax, argc, argv, &self->operands, err));
    if (self->rotate) {
        return check_rotation(self, err);
    }
    if (self->dry_run) {
        return CLI_FAIL_USAGE(err, "--dry-run goes with --rotate only");
    }
    for (size_t i = 0; i < self->operands.count; i++) {
        RU_TRY(cli_take_input(&self->input_path, self->operands.words[i],
                              "name the input with -i; only --rotate takes several files", err));
    }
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
    if (cli_recovery_wanted(&self->recovery) && (self->folder != NULL || self->list)) {
        return CLI_FAIL_USAGE(
            err, "a recovery file goes with -o or --to; for members use rsacheck --create");
    }
    return cli_recovery_plan(&self->recovery, self->output_path, self->consumer != NULL, err);
}
