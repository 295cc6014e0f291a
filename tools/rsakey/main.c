/* rsakey: makes, changes, converts and describes keys. */
#include "rsakey.h"

#include "common/program.h"

static rsautl_status dispatch(request *asked, rsautl_error *err)
{
    switch (asked->command) {
    case PUBLIC:
    case EXPORT:
        return convert(asked, err);
    case INFO:
        return show_info(asked, err);
    case PASSWD:
    case EXTEND:
        return edit_key(asked, err);
    default:
        return generate(asked, err);
    }
}

static rsautl_status run(int argc, char **argv, rsautl_error *err)
{
    request asked = {0};
    rsautl_status status = parse_request(argc, argv, &asked, err);
    if (status == RSAUTL_OK) {
        status = dispatch(&asked, err);
    }
    cli_pass_clear(&asked.pass);
    cli_pass_clear(&asked.new_pass);
    return status;
}

int main(int argc, char **argv)
{
    static const cli_program program = {.name = "rsakey", .run = run};
    return cli_main(&program, argc, argv);
}
