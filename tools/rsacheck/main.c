/* rsacheck: checks and mends encrypted files, without a key. */
#include <stdlib.h>

#include "common/compute.h"
#include "common/json.h"
#include "common/message.h"
#include "common/program.h"
#include "common/progress.h"
#include "common/report.h"
#include "rsacheck.h"

#define FIELD(name) offsetof(request, name)

static const cli_option action_options[] = {
    {0, "create", NULL, cli_set_flag, FIELD(create), "make FILE.rec"},
    {0, "repair", NULL, cli_set_flag, FIELD(repair),
     "mend FILE in place, and renew a damaged FILE.rec"},
    {0, "info", NULL, cli_set_flag, FIELD(info), "print the format, mode and recipients"},
    {0}};

static const cli_option file_options[] = {
    {0, "recovery", "[=PERCENT]", cli_set_recovery_percent, FIELD(percent),
     "the size for --create, 1 to 30% (default: 5)"},
    {0, "recovery-file", "PATH", cli_set_text, FIELD(recovery_path),
     "use this in place of FILE.rec"},
    {'o', "output", "FILE", cli_set_text, FIELD(output_path),
     "with --repair: write the mended file here, and\nleave the original alone"},
    {0, "force", NULL, cli_set_flag, FIELD(force),
     "let --create replace a recovery file, and --repair\ncut off what follows the end"},
    {0}};

static const char usage[] =
    "Usage: rsacheck [--create | --repair | --info] [OPTION...] FILE...\n"
    "Checks each FILE against its recovery file, FILE.rec, and needs no key.\n"
    "It prints nothing and exits with 0 if all are whole, and with 1 if one is not.\n"
    "Without a recovery file it checks only the framing, and says so.\n";

static const char examples[] = "  rsacheck /var/backups/*.gpg\n"
                               "  rsacheck --create --recovery=10 db.gpg\n"
                               "  rsacheck --repair -o mended.gpg /media/disc/db.gpg\n";

static rsautl_status check_request(const request *asked, const cli_operands *files,
                                   rsautl_error *err)
{
    if (files->count == 0) {
        return CLI_FAIL_USAGE(err, "name the files to check");
    }
    if (asked->create + asked->repair + asked->info > 1) {
        return CLI_FAIL_USAGE(err, "give only one of --create, --repair and --info");
    }
    if (asked->percent != 0 && !asked->create) {
        return CLI_FAIL_USAGE(err, "--recovery goes with --create");
    }
    if (asked->output_path != NULL && !asked->repair) {
        return CLI_FAIL_USAGE(err, "-o goes with --repair");
    }
    if (asked->force && !asked->create && !asked->repair) {
        return CLI_FAIL_USAGE(err, "--force goes with --create or --repair");
    }
    if (files->count > 1 && (asked->output_path != NULL || asked->recovery_path != NULL)) {
        return CLI_FAIL_USAGE(err, "-o and --recovery-file are for one file");
    }
    return RSAUTL_OK;
}

typedef struct run {
    request asked;
    cli_operands files;
    rsautl_pool *pool;
    cli_memory_text reported; /* the objects of the report's list of files */
    size_t examined;
    cli_facts facts;
    examination file;
    cli_recovery_name beside;
} run;

static rsautl_status parse(run *self, int argc, char **argv, rsautl_error *err)
{
    request *asked = &self->asked;
    const cli_group groups[] = {{"In place of checking", action_options, asked},
                                {"Files", file_options, asked},
                                {NULL, cli_report_options, &asked->report_path},
                                {"Speed", cli_jobs_options, &asked->threads},
                                {0}};
    const cli_syntax syntax = {.usage = usage, .groups = groups, .examples = examples};
    RSAUTL_TRY(cli_report_start(&syntax, argc, argv, err));
    RSAUTL_TRY(cli_parse(&syntax, argc, argv, &self->files, err));
    return check_request(asked, &self->files, err);
}

/*
 * Whether the name is FILE.rec and FILE is named too. The search goes backwards and wraps around,
 * since a shell sorts FILE just before it.
 */
static bool accompanies_another(const cli_operands *files, size_t index)
{
    const char *name = files->words[index];
    const size_t length = cli_recovery_stem_length(name);
    for (size_t step = 1; length > 0 && step < files->count; step++) {
        const char *other = files->words[(index + files->count - step) % files->count];
        if (strncmp(other, name, length) == 0 && other[length] == '\0') {
            return true;
        }
    }
    return false;
}

static rsautl_status examine(run *self, rsautl_error *err)
{
    const request *asked = &self->asked;
    examination *file = &self->file;
    if (file->recovery_path == NULL && file->path != NULL) {
        const char *beside = cli_recovery_beside(file->path, &self->beside);
        const bool exists = cli_recovery_exists(beside);
        if (!exists && cli_recovery_stem_length(file->path) > 0) {
            return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE, "name the file that it protects",
                                    "is a recovery file, by its name");
        }
        file->recovery_path = exists || asked->create ? beside : NULL;
    }
    if (asked->info) {
        return print_info(file, err);
    }
    if (file->recovery_path == NULL && (asked->create || asked->output_path != NULL)) {
        return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE, "name one with --recovery-file",
                                "has no recovery file beside it");
    }
    if (asked->create) {
        return create_recovery_file(asked, self->pool, file, err);
    }
    if (file->path == NULL && asked->repair && asked->output_path == NULL) {
        return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE, "write a mended copy with -o",
                                "cannot be mended in place");
    }
    return file->recovery_path != NULL ? scrub_file(asked, file, err) : check_framing(file, err);
}

static void record(run *self, rsautl_status status, const rsautl_error *err)
{
    examination *file = &self->file;
    if (status != RSAUTL_OK) {
        fflush(stdout);
        cli_print_error(err);
    } else if (file->outcome == OUTCOME_WHOLE) {
        cli_note("%s: is whole", file->name);
    }
    if (self->asked.report_path != NULL) {
        note_format(file);
        fputs(self->examined > 0 ? ", " : "", self->reported.stream);
        report_file(self->reported.stream, file, status != RSAUTL_OK ? err : NULL);
    }
    const bool same_format = self->examined++ == 0 || self->facts.summary.format == file->format;
    self->facts.summary.format = same_format ? file->format : RSAUTL_FORMAT_AUTO;
    self->facts.encrypted_bytes += file->found.length;
}

/* Prints each failure. It returns the first that is damage, or else the first of any kind. */
static rsautl_status examine_all(run *self, rsautl_error *err)
{
    rsautl_status worst = RSAUTL_OK;
    for (size_t i = 0; i < self->files.count; i++) {
        const char *path = self->files.words[i];
        if (accompanies_another(&self->files, i)) {
            continue;
        }
        self->file = (examination){.path = cli_is_standard(path) ? NULL : path,
                                   .name = cli_input_name(path),
                                   .recovery_path = self->asked.recovery_path};
        rsautl_error failure = {0};
        const rsautl_status status =
            rsautl_about(self->file.name, examine(self, &failure), &failure);
        record(self, status, &failure);
        if (worst == RSAUTL_OK || (status == RSAUTL_ERR_DATA && worst != RSAUTL_ERR_DATA)) {
            worst = status;
            *err = failure;
        }
    }
    return worst;
}

static void write_files(FILE *json, const void *objects)
{
    fprintf(json, ", \"files\": [%s]", (const char *)objects);
}

static rsautl_status run_program(int argc, char **argv, rsautl_error *err)
{
    static run self;
    cli_progress_on_signal();
    cli_memory_text_open(&self.reported);
    rsautl_status status = parse(&self, argc, argv, err);
    if (status == RSAUTL_OK && self.asked.create) {
        status = cli_pool_new(self.asked.threads, &self.pool, err);
    }
    bool is_printed = false;
    if (status == RSAUTL_OK) {
        status = examine_all(&self, err);
        is_printed = status != RSAUTL_OK;
    }
    rsautl_pool_free(self.pool);
    cli_memory_text_close(&self.reported);
    self.facts.write_more = write_files;
    self.facts.context = self.reported.text;
    status = cli_report_finish(&self.facts, status, err);
    free(self.reported.text);
    if (is_printed) {
        err->message[0] = '\0';
    }
    return status;
}

int main(int argc, char **argv)
{
    static const cli_program program = {
        .name = "rsacheck", .run = run_program, .inspectable = true};
    return cli_main(&program, argc, argv);
}
