/* safeprime: makes and checks Diffie-Hellman and ElGamal parameters. */
#include <stdio.h>
#include <unistd.h>

#include "check.h"
#include "common/files.h"
#include "common/program.h"
#include "generate.h"
#include "prime/number.h"

static rsautl_status write_groups(const request *asked, rsautl_error *err)
{
    rsautl_group named;
    size_t smallest = RSAUTL_PRIME_BITS_MAX;
    if (asked->group != NULL) {
        RU_TRY(rsautl_group_named(asked->group, &named, err));
        smallest = ru_number_bits(&named.p);
    }
    for (size_t i = 0; i < asked->size_count; i++) {
        smallest = asked->sizes[i] < smallest ? asked->sizes[i] : smallest;
    }
    if (is_for_parameters(asked)) {
        warn_if_small(NULL, smallest);
    }
    bool is_partial = false;
    cli_output output;
    rsautl_status status = cli_output_open(asked->output, 0, &output, err);
    if (status == RSAUTL_OK) {
        status = asked->group != NULL ? rsautl_group_write(&named, asked->format, output.sink, err)
                                      : generate(asked, output.sink, &is_partial, err);
    }
    rsautl_error failure;
    if ((status == RSAUTL_OK || is_partial) && cli_output_commit(&output, &failure) != RSAUTL_OK) {
        *err = failure;
        status = failure.status;
    }
    cli_output_close(&output);
    return status;
}

static rsautl_status run(int argc, char **argv, rsautl_error *err)
{
    request asked;
    RU_TRY(parse_request(argc, argv, &asked, err));
    if (asked.list_groups) {
        for (size_t i = 0; rsautl_group_name(i) != NULL; i++) {
            puts(rsautl_group_name(i));
        }
        return RSAUTL_OK;
    }
    return asked.check != NULL ? check_file(&asked, err) : write_groups(&asked, err);
}

int main(int argc, char **argv)
{
    static const cli_program program = {.name = "safeprime", .run = run, .inspectable = true};
    const int code = cli_main(&program, argc, argv);
    if (search_was_abandoned()) {
        /* The libraries' exit handlers must not run while the search's threads still use them. */
        _exit(code);
    }
    return code;
}
