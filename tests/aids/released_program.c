/*
 * released_program encrypt|decrypt rsa|rsa1|pgp KEY INPUT OUTPUT
 *
 * It stands for the programs that were written against the first release, so it must not change
 * with the library. It is built twice: with today's headers, and with the released ones.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rsautl/crypt.h>
#include <rsautl/file.h>

/*
 * Structures may grow at their ends, so a real program is compiled anew for each version. The build
 * with the released headers is not, and leaves zeroed room behind each structure instead.
 */
#define WITH_ROOM(type)                                                                            \
    static union {                                                                                 \
        unsigned char room[16384];                                                                 \
        type value;                                                                                \
    }

WITH_ROOM(rsautl_error) error;
WITH_ROOM(rsautl_ui) ui;
WITH_ROOM(rsautl_summary) summary;
WITH_ROOM(rsautl_encrypt_options) encrypting;
WITH_ROOM(rsautl_decrypt_options) decrypting;

static struct {
    rsautl_pool *pool;
    rsautl_keys *keys;
    rsautl_source *in;
    rsautl_output *output;
} job;

static void release_job(void)
{
    rsautl_output_free(job.output);
    rsautl_source_free(job.in);
    rsautl_keys_free(job.keys);
    rsautl_pool_free(job.pool);
}

static void warn(void *context, const char *subject, const char *message)
{
    (void)subject;
    fprintf(context, "warning: %s\n", message);
}

static rsautl_status encrypt_input(rsautl_format format, rsautl_error *err)
{
    rsautl_encrypt_options *options = &encrypting.value;
    options->recipients = job.keys;
    options->format = format;
    options->pool = job.pool;
    options->ui = &ui.value;
    rsautl_encryptor *encryptor = NULL;
    rsautl_sink *plain = NULL;
    rsautl_status status = rsautl_encryptor_new(options, &encryptor, err);
    if (status == RSAUTL_OK) {
        status = rsautl_encryptor_open(encryptor, rsautl_output_sink(job.output),
                                       rsautl_source_length(job.in), &plain, err);
    }
    if (status == RSAUTL_OK) {
        status = rsautl_copy(job.in, plain, err);
        summary.value = *rsautl_encryptor_summary(encryptor);
    }
    if (status == RSAUTL_OK) {
        status = rsautl_sink_finish(plain, err);
    }
    rsautl_sink_free(plain);
    rsautl_encryptor_free(encryptor);
    return status;
}

static rsautl_status decrypt_input(rsautl_error *err)
{
    rsautl_decrypt_options *options = &decrypting.value;
    options->keys = job.keys;
    options->pool = job.pool;
    options->ui = &ui.value;
    options->summary = &summary.value;
    rsautl_source *plain = NULL;
    rsautl_status status = rsautl_decrypt_open(options, job.in, &plain, err);
    if (status == RSAUTL_OK) {
        status = rsautl_copy(plain, rsautl_output_sink(job.output), err);
    }
    rsautl_source_free(plain);
    return status;
}

static void check(rsautl_status status)
{
    if (status != RSAUTL_OK) {
        fprintf(stderr, "%s\n", error.value.message);
        release_job();
        exit((int)status);
    }
}

int main(int argc, char **argv)
{
    if (argc != 6) {
        return RSAUTL_ERR_USAGE;
    }
    const bool encrypts = strcmp(argv[1], "encrypt") == 0;
    const rsautl_format format = strcmp(argv[2], "rsa") == 0    ? RSAUTL_FORMAT_RSA
                                 : strcmp(argv[2], "rsa1") == 0 ? RSAUTL_FORMAT_RSA1
                                                                : RSAUTL_FORMAT_PGP;
    rsautl_error *err = &error.value;
    ui.value.warn = warn;
    ui.value.context = stderr;
    check(rsautl_pool_new(2, &job.pool, err));
    check(rsautl_keys_new(encrypts ? RSAUTL_KEY_PUBLIC : RSAUTL_KEY_PRIVATE, &job.keys, err));
    check(rsautl_keys_add_file(job.keys, argv[3], &ui.value, err));
    check(rsautl_file_source(argv[4], &job.in, err));
    check(rsautl_output_open(argv[5], RSAUTL_OUTPUT_PRIVATE, &job.output, err));
    check(encrypts ? encrypt_input(format, err) : decrypt_input(err));
    check(rsautl_output_commit(job.output, err));
    release_job();
    return summary.value.format == format ? EXIT_SUCCESS : EXIT_FAILURE;
}
