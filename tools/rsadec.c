#include "common/commands.h"
#include "common/program.h"

static rsautl_status run(int argc, char **argv, rsautl_error *err)
{
    return cli_decrypt_command(false, argc, argv, err);
}

int main(int argc, char **argv)
{
    static const cli_program program = {.name = "rsadec", .run = run};
    return cli_main(&program, argc, argv);
}
