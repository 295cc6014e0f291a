/* Decrypts, and encrypts again: the whole stream, or each member of the archive in it. */
#include <archive.h>
#include <stdio.h>

#include "common/files.h"
#include "common/program.h"
#include "jobs.h"
#include "options.h"

static rsautl_status work(session *self, int argc, char **argv, rsautl_error *err)
{
    RU_TRY(parse_options(self, argc, argv, err));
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
    const rsautl_status status = work(&self, argc, argv, err);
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
