#include "crypt/rotate.h"

#include <stdlib.h>

#include "crypt/decrypt.h"
#include "crypt/encrypt.h"

/* The new recipients, prepared for one format. A failure is kept, so that nobody is asked twice. */
typedef struct ru_rotation_target {
    rsautl_encrypt_options options;
    rsautl_encryptor *encryptor;
    rsautl_error failure;
    struct ru_rotation_target *next;
} target;

typedef struct job {
    ru_rotator *rotator;
    rsautl_sink *out; /* NULL to examine the file */
    bool *answer;
    const target *target;
} job;

rsautl_status ru_verify_file(const rsautl_decrypt_options *options, rsautl_source *in,
                             rsautl_error *err)
{
    rsautl_source *plain = NULL;
    RU_TRY(rsautl_decrypt_open(options, in, &plain, err));
    const rsautl_status status = ru_source_drain(plain, err);
    rsautl_source_free(plain);
    return status;
}

/*
 * Encrypts and decrypts an empty file, so that a new key that is locked or unusable is found before
 * a large file has been written.
 */
static rsautl_status try_round_trip(rsautl_encryptor *encryptor,
                                    const rsautl_decrypt_options *proof, rsautl_error *err)
{
    ru_buffer file = {0};
    rsautl_source *in = NULL;
    rsautl_status status = ru_encrypt_span(encryptor, (ru_span){0}, &file, err);
    if (status == RSAUTL_OK) {
        status = rsautl_memory_source(file.data, file.length, &in, err);
    }
    if (status == RSAUTL_OK) {
        status = ru_verify_file(proof, in, err);
    }
    rsautl_source_free(in);
    ru_buffer_free(&file);
    return status;
}

static rsautl_status prepare(const ru_rotator *rotator, target *made, rsautl_error *err)
{
    const rsautl_status status = rsautl_encryptor_new(&made->options, &made->encryptor, err);
    if (status != RSAUTL_OK && strstr(err->hint, "-f ") != NULL) {
        rsautl_error_hint(err, "a rotated file keeps its format, so give recipients of that one");
    }
    RU_TRY(status);
    return rotator->proof != NULL ? try_round_trip(made->encryptor, rotator->proof, err)
                                  : RSAUTL_OK;
}

static rsautl_status find_target(job *self, rsautl_format format, rsautl_error *err)
{
    target **link = &self->rotator->targets;
    while (*link != NULL && (*link)->options.format != format) {
        link = &(*link)->next;
    }
    if (*link == NULL) {
        target *made = *link = calloc(1, sizeof *made);
        if (made == NULL) {
            return RU_FAIL_MEMORY(err);
        }
        made->options = *self->rotator->to;
        made->options.format = format;
        made->failure.status = prepare(self->rotator, made, &made->failure);
    }
    self->target = *link;
    *err = self->target->failure;
    return err->status;
}

static rsautl_status run_job(const ru_format *format, const rsautl_decrypt_options *options,
                             rsautl_source *in, void *context, rsautl_error *err)
{
    job *self = context;
    if (format->rotate == NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA,
                            "convert it with rsarecrypt -k OLD -r NEW -i FILE -o FILE.gpg",
                            "is in the wholesale format %s, which has no session key to replace",
                            format->info.name);
    }
    RU_TRY(find_target(self, format->info.id, err));
    void *encryptor = ru_encryptor_state(self->target->encryptor);
    if (self->out != NULL) {
        return format->rotate(encryptor, options, in, self->out, self->answer, err);
    }
    /* A file does not show which passphrase it has, so it never counts as rotated to one. */
    return self->rotator->to->passphrase == NULL
               ? format->is_rotated(encryptor, options, in, self->answer, err)
               : RSAUTL_OK;
}

rsautl_status ru_is_rotated(ru_rotator *rotator, rsautl_source *in, bool *is_rotated,
                            rsautl_error *err)
{
    *is_rotated = false;
    job self = {.rotator = rotator, .answer = is_rotated};
    const bool can_rewind = ru_source_can_rewind(in);
    const rsautl_status status =
        ru_decrypt_detect_by_header(rotator->from, in, run_job, &self, err);
    /*
     * An rsa1 file cannot be rotated, but try the keys on it so that the error can name its format.
     */
    if (status == RSAUTL_OK || status == RSAUTL_ERR_SYSTEM || !can_rewind ||
        ru_source_rewind(in, &(rsautl_error){0}) != RSAUTL_OK) {
        return status;
    }
    return ru_decrypt_detect(rotator->from, in, run_job, &self, err);
}

rsautl_status ru_rotate(ru_rotator *rotator, rsautl_source *in, rsautl_sink *out, bool *again,
                        rsautl_error *err)
{
    job self = {.rotator = rotator, .out = out};
    self.answer = again;
    return ru_decrypt_detect_by_header(rotator->from, in, run_job, &self, err);
}

void ru_rotator_clear(ru_rotator *rotator)
{
    while (rotator->targets != NULL) {
        target *gone = rotator->targets;
        rotator->targets = gone->next;
        rsautl_encryptor_free(gone->encryptor);
        free(gone);
    }
}
