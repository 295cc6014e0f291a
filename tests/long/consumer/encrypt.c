/* encrypt KEY INPUT OUTPUT: a user's program, which knows only the installed library. */
#include <rsautl/crypt.h>
#include <rsautl/file.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: encrypt KEY INPUT OUTPUT\n", stderr);
        return RSAUTL_ERR_USAGE;
    }
    rsautl_error err = {.status = RSAUTL_OK};
    rsautl_encrypt_options options = {.format = RSAUTL_FORMAT_PGP};
    rsautl_encryptor *encryptor = NULL;
    rsautl_source *input = NULL;
    rsautl_output *output = NULL;
    rsautl_sink *plain = NULL;

    /* RSAUTL_OK is 0, so this stops at the first call that fails. */
    if (rsautl_keys_new(RSAUTL_KEY_PUBLIC, &options.recipients, &err) ||
        rsautl_keys_add_file(options.recipients, argv[1], NULL, &err) ||
        rsautl_encryptor_new(&options, &encryptor, &err) ||
        rsautl_file_source(argv[2], &input, &err) ||
        rsautl_output_open(argv[3], 0, &output, &err) ||
        rsautl_encryptor_open(encryptor, rsautl_output_sink(output), rsautl_source_length(input),
                              &plain, &err) ||
        rsautl_copy(input, plain, &err) || rsautl_sink_finish(plain, &err) ||
        rsautl_output_commit(output, &err)) {
        fprintf(stderr, "encrypt: %s: %s\n", err.subject, err.message);
    }

    rsautl_sink_free(plain);
    rsautl_output_free(output);
    rsautl_source_free(input);
    rsautl_encryptor_free(encryptor);
    rsautl_keys_free(options.recipients);
    return (int)err.status;
}
