#include "symbench/process.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <openssl/pem.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rsautl/file.h"
#include "stream/source.h"
#include "symbench/workload.h"

#define STARTS 8
#define PLAIN_SIZE 32
#define SEALED_ROOM (16 * RU_KIB)

typedef struct command_line {
    char program[PATH_MAX];
    char backend[32];
    char jobs[32];
    char key[32];
    char input[32];
} command_line;

static rsautl_status find_program(ru_direction direction, command_line *line, rsautl_error *err)
{
    char own[PATH_MAX];
    if (realpath("/proc/self/exe", own) == NULL) {
        return RU_FAIL_ERRNO(err, NULL, "cannot find the folder of symbench");
    }
    snprintf(line->program, sizeof line->program, "%s/%s", dirname(own),
             direction == RU_ENCRYPT ? "rsaencmt" : "rsadecmt");
    return RSAUTL_OK;
}

/* The files have no names, and the program inherits them. */
static rsautl_status fill_files(FILE *const files[2], EVP_PKEY *pkey, ru_direction direction,
                                ru_span input, command_line *line, rsautl_error *err)
{
    if (files[0] == NULL || files[1] == NULL ||
        (direction == RU_ENCRYPT
             ? PEM_write_PUBKEY(files[0], pkey)
             : PEM_write_PrivateKey(files[0], pkey, NULL, NULL, 0, NULL, NULL)) != 1 ||
        fwrite(input.data, input.length, 1, files[1]) != 1 || fflush(files[0]) != 0 ||
        fflush(files[1]) != 0) {
        return RU_FAIL_ERRNO(err, NULL, "cannot write a temporary file");
    }
    snprintf(line->key, sizeof line->key, "--key=/dev/fd/%d", fileno(files[0]));
    snprintf(line->input, sizeof line->input, "--input=/dev/fd/%d", fileno(files[1]));
    return RSAUTL_OK;
}

/* Gives 0 or the number of the error. */
static int spawn(char *const argv[], int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int code = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (code == 0) {
        code = posix_spawn(child, argv[0], &actions, NULL, argv, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

/*
 * Runs the program and keeps its output. rsautl_command_source would start a supervisor as well,
 * which adds a tenth to the time that is being measured.
 */
static rsautl_status run_once(char *const argv[], ru_buffer *out, rsautl_error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return RU_FAIL_ERRNO(err, NULL, "cannot make a pipe");
    }
    pid_t child = 0;
    const int code = spawn(argv, ends[1], &child);
    close(ends[1]);
    if (code != 0) {
        close(ends[0]);
        errno = code;
        return RU_FAIL_ERRNO(err, NULL, "cannot run");
    }
    rsautl_source *output = NULL;
    out->length = 0;
    rsautl_status status = rsautl_fd_source(ends[0], argv[0], &output, err);
    if (status == RSAUTL_OK) {
        status = ru_source_slurp(output, SEALED_ROOM, out, err);
    }
    rsautl_source_free(output);
    close(ends[0]);
    int ending = 0;
    const bool succeeded = TEMP_FAILURE_RETRY(waitpid(child, &ending, 0)) == child && ending == 0;
    RU_TRY(status);
    return succeeded ? RSAUTL_OK : RU_FAIL(err, RSAUTL_ERR_SYSTEM, "it failed");
}

/* Leaves the last one's output in `out`. */
static rsautl_status time_starts(command_line *line, ru_buffer *out, bench_trial *trial,
                                 rsautl_error *err)
{
    char *const argv[] = {line->program, (char[]){"-s"}, line->backend, line->jobs,
                          line->key,     line->input,    NULL};
    rsautl_status status = RSAUTL_OK;
    bench_start(trial);
    for (size_t i = 0; i < STARTS && status == RSAUTL_OK; i++) {
        status = run_once(argv, out, err);
    }
    bench_stop(trial, 0);
    trial->nanoseconds[0] /= STARTS;
    return status == RSAUTL_OK
               ? RSAUTL_OK
               : RU_FAIL(err, RSAUTL_ERR_SYSTEM, "%s: %s", line->program, err->message);
}

rsautl_status bench_process(bench *b, const bench_job *job, EVP_PKEY *pkey, const bench_keys *keys,
                            rsautl_backend backend, ru_direction direction, bench_trial *trial,
                            rsautl_error *err)
{
    command_line line;
    RU_TRY(rsautl_backend_check(backend, err));
    RU_TRY(find_program(direction, &line, err));
    snprintf(line.backend, sizeof line.backend, "--backend=%s", rsautl_backend_name(backend));
    snprintf(line.jobs, sizeof line.jobs, "--jobs=%zu", job->threads);
    const bool encrypts = direction == RU_ENCRYPT;
    ru_span plain;
    RU_TRY(bench_prepare(b, PLAIN_SIZE, SEALED_ROOM, &plain, err));
    if (!encrypts) {
        RU_TRY(bench_encrypt(b, &(rsautl_encrypt_options){.recipients = keys->public_part}, plain,
                             err));
    }
    FILE *const files[] = {tmpfile(), tmpfile()};
    rsautl_status status = fill_files(files, pkey, direction,
                                      encrypts ? plain : ru_buffer_span(&b->sealed), &line, err);
    if (status == RSAUTL_OK) {
        status = time_starts(&line, encrypts ? &b->sealed : &b->opened, trial, err);
    }
    for (size_t i = 0; i < RU_COUNT(files); i++) {
        if (files[i] != NULL) {
            fclose(files[i]);
        }
    }
    RU_TRY(status);
    if (encrypts) {
        RU_TRY(bench_decrypt(b, &(rsautl_decrypt_options){.keys = keys->private_part}, PLAIN_SIZE,
                             err));
    }
    return bench_check_same(plain, ru_buffer_span(&b->opened), err);
}
