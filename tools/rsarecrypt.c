/* Decrypts, and encrypts again: the whole stream, or each member of the archive in it. */
#include <archive.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "common/compute.h"
#include "common/decrypting.h"
#include "common/encrypting.h"
#include "common/files.h"
#include "common/formats.h"
#include "common/guard.h"
#include "common/message.h"
#include "common/program.h"
#include "common/progress.h"
#include "common/values.h"
#include "crypt/recrypt.h"

typedef struct session {
    const char *input_path;
    const char *output_path;
    const char *folder;
    bool list;
    bool force;
    size_t threads;
    rsautl_backend backend;
    cli_decrypting decrypting;
    cli_encrypting encrypting;
    ru_recrypt job;

    rsautl_pool *pool;
    rsautl_source *input;
    rsautl_source *plain;
    cli_progress progress;
    cli_output output;
    ru_archive *archive;
    ru_staging *staging;
    cli_litter litter;
} session;

static rsautl_status set_size(void *field, const char *text, rsautl_error *err)
{
    return cli_parse_size(text, 1, UINT64_MAX, field, err);
}

static const cli_option file_options[] = {
    {'i', "input", "FILE", cli_set_text, offsetof(session, input_path),
     "the encrypted file (default: standard input)"},
    {'d', "directory", "DIR", cli_set_text, offsetof(session, folder),
     "encrypt each member of the ZIP or tar in it to\nDIR/NAME.gpg"},
    {'o', "output", "FILE", cli_set_text, offsetof(session, output_path),
     "encrypt it as a whole (default: standard output)"},
    {0, "list", NULL, cli_set_flag, offsetof(session, list),
     "verify it, and print each member's size and name"},
    {0, "force", NULL, cli_set_flag, offsetof(session, force), "replace files in DIR"},
    {0, "max-size", "SIZE", set_size, offsetof(session, job.max_size),
     "refuse more plaintext than this in all, such as 20G"},
    {0}};

static const cli_option recipient_options[] = {
    {'r', "recipient", "FILE", cli_set_list, offsetof(cli_encrypting, key_files),
     "a public key or certificate; repeatable"},
    {0, "new-pass", "SPEC", cli_set_pass, offsetof(cli_encrypting, pass),
     "the passphrase for --symmetric"},
    {0}};

static rsautl_status parse(session *self, int argc, char **argv, rsautl_error *err)
{
    const cli_group groups[] = {{"Files", file_options, self},
                                {"Decrypting", cli_decrypting_options, &self->decrypting},
                                {"Encrypting (the format is pgp unless -f says otherwise)",
                                 recipient_options, &self->encrypting},
                                {NULL, cli_encrypting_options, &self->encrypting},
                                {"Speed", cli_jobs_options, &self->threads},
                                {NULL, cli_backend_options, &self->backend},
                                {0}};
    const cli_syntax syntax = {
        .usage = "Usage: rsarecrypt -k KEY -r RECIPIENT [-i FILE] -d DIR\n"
                 "       rsarecrypt -k KEY -r RECIPIENT [-i FILE] [-o FILE]\n"
                 "       rsarecrypt -k KEY [-i FILE] --list\n"
                 "Decrypt a file and encrypt it again, with no plaintext on disk.\n",
        .groups = groups,
        .examples = "  rsarecrypt -k private.pem -r partner.asc -i delivery.zip.gpg -d out\n"
                    "  rsarecrypt -k old.pem -r new.pem -i backup.enc -o backup.gpg\n"
                    "  rsarecrypt -k private.pem -i delivery.zip.gpg --list\n",
        .stray_hint = "name the input with -i"};
    RU_TRY(cli_parse(&syntax, argc, argv, NULL, err));
    if ((self->folder != NULL) + (self->output_path != NULL) + self->list > 1) {
        return CLI_FAIL_USAGE(err, "give only one of -d, -o and --list");
    }
    if (self->folder == NULL && self->output_path == NULL && !self->list && isatty(STDOUT_FILENO) &&
        !self->encrypting.options.armor) {
        return CLI_FAIL_USAGE(err, "the output is a terminal: give -d DIR, -o FILE or --list");
    }
    return RSAUTL_OK;
}

static rsautl_status start_encrypting(session *self, rsautl_error *err)
{
    rsautl_encrypt_options *options = &self->encrypting.options;
    options->pool = self->pool;
    options->backend = self->backend;
    if (options->format == RSAUTL_FORMAT_AUTO) {
        options->format = RSAUTL_FORMAT_PGP;
    }
    RU_TRY(cli_encrypting_start(&self->encrypting, "-r", "--new-pass", err));
    self->job.encryptor = self->encrypting.encryptor;
    self->job.suffix = options->format != RSAUTL_FORMAT_PGP ? ".enc"
                       : options->armor                     ? ".asc"
                                                            : ".gpg";
    return RSAUTL_OK;
}

static rsautl_status open_plain(session *self, rsautl_error *err)
{
    RU_TRY(rsautl_decrypt_open(&self->decrypting.options, self->input, &self->plain, err));
    cli_progress_watch(&self->progress, self->input);
    self->progress.visible &= !self->output.is_terminal;
    return RSAUTL_OK;
}

static rsautl_status recrypt_whole(session *self, rsautl_error *err)
{
    RU_TRY(cli_output_open(self->output_path, cli_encrypting_output_flags(&self->encrypting),
                           &self->output, err));
    RU_TRY(open_plain(self, err));
    RU_TRY(ru_recrypt_whole(&self->job, self->plain, self->output.sink, err));
    return cli_output_commit(&self->output, err);
}

static rsautl_status read_members(session *self, rsautl_error *err)
{
    RU_TRY(open_plain(self, err));
    RU_TRY(ru_archive_open(self->plain, &self->archive, err));
    return ru_recrypt_members(&self->job, self->archive, self->staging, err);
}

static rsautl_status list_members(session *self, rsautl_error *err)
{
    RU_TRY(read_members(self, err));
    cli_status_clear();
    const ru_members *members = ru_archive_members(self->archive);
    for (size_t i = 0; i < members->count; i++) {
        if (members->items[i].kind == RU_MEMBER_FILE) {
            printf("%" PRIu64 "\t", members->items[i].size);
            cli_put_escaped(stdout, members->items[i].name);
            putchar('\n');
        }
    }
    return RSAUTL_OK;
}

static void sweep(void *staging)
{
    ru_staging_sweep(staging);
}

static rsautl_status recrypt_members(session *self, rsautl_error *err)
{
    cli_signals_hold();
    rsautl_status status =
        ru_staging_open(self->folder, self->force ? cli_guard_check : NULL, &self->staging, err);
    if (status == RSAUTL_OK) {
        cli_litter_add(&self->litter, sweep, self->staging);
    }
    cli_signals_release();
    RU_TRY(status);
    RU_TRY(read_members(self, err));
    cli_signals_hold();
    status = ru_staging_commit(self->staging, err);
    cli_signals_release();
    return status;
}

static void summarize(const session *self)
{
    const double seconds = cli_progress_seconds(&self->progress);
    cli_note("read:");
    cli_note_summary(&self->decrypting.summary, self->pool, rsautl_source_position(self->plain),
                     seconds);
    if (self->archive != NULL) {
        cli_note("files: %zu", self->job.file_count);
    }
    if (!self->list) {
        cli_note("written:");
        cli_note_summary(rsautl_encryptor_summary(self->job.encryptor), self->pool, self->job.size,
                         seconds);
    }
}

static rsautl_status work(session *self, int argc, char **argv, rsautl_error *err)
{
    RU_TRY(parse(self, argc, argv, err));
    RU_TRY(cli_pool_new(self->threads, &self->pool, err));
    self->job.pool = self->pool;
    self->job.ui = &cli_warnings;
    self->decrypting.options.pool = self->pool;
    self->decrypting.options.backend = self->backend;
    if (!self->list) {
        RU_TRY(start_encrypting(self, err));
    }
    RU_TRY(cli_decrypting_start(&self->decrypting, err));
    RU_TRY(cli_input_open(self->input_path, &self->input, err));
    const rsautl_status status = self->list             ? list_members(self, err)
                                 : self->folder != NULL ? recrypt_members(self, err)
                                                        : recrypt_whole(self, err);
    RU_TRY(ru_about(cli_input_name(self->input_path), status, err));
    summarize(self);
    return RSAUTL_OK;
}

static rsautl_status run(int argc, char **argv, rsautl_error *err)
{
    session self = {0};
    const rsautl_status status = work(&self, argc, argv, err);
    cli_signals_hold();
    cli_litter_forget(&self.litter);
    ru_staging_free(self.staging);
    cli_signals_release();
    cli_output_close(&self.output);
    ru_archive_free(self.archive);
    rsautl_source_free(self.plain);
    rsautl_source_free(self.input);
    cli_decrypting_clear(&self.decrypting);
    cli_encrypting_clear(&self.encrypting);
    rsautl_pool_free(self.pool);
    return status;
}

static void print_libraries(void)
{
    puts(archive_version_string());
}

int main(int argc, char **argv)
{
    static const cli_program program = {
        .name = "rsarecrypt", .run = run, .print_libraries = print_libraries};
    return cli_main(&program, argc, argv);
}
