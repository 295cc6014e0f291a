/* Decrypts, and encrypts again: a whole stream, each member of an archive, or files in place. */
#include <archive.h>
#include <stdio.h>

#include "common/files.h"
#include "common/program.h"
#include "jobs.h"

static rsautl_status work(session *self, rsautl_error *err)
{
    RU_TRY(session_start(self, err));
    const rsautl_status status = self->list             ? list_members(self, err)
                                 : self->folder != NULL ? recrypt_members(self, err)
                                                        : recrypt_whole(self, err);
    RU_TRY(ru_about(cli_input_name(self->input_path), status, err));
    session_summarize(self);
    return RSAUTL_OK;
}

static rsautl_status run(int argc, char **argv, rsautl_error *err)
{
    session self = {0};
    cli_progress_on_signal();
    rsautl_status status = parse_options(&self, argc, argv, err);
    if (status == RSAUTL_OK && self.rotate) {
        status = rotate_files(&self, err);
        session_clear(&self);
        return status;
    }
    if (status == RSAUTL_OK) {
        status = work(&self, err);
    }
    const cli_facts facts = session_facts(&self);
    session_clear(&self);
    return cli_report_finish(&facts, status, err);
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
