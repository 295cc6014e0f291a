/* The kind ssh-rsa, whose body is the file key under RSA-OAEP with SHA-256. */
#include "rsa/rsa.h"

#include "base/memory.h"
#include "format/age/native.h"

#define LABEL RU_AGE_MAGIC "v1/ssh-rsa"

static const ru_rsa_label label = {LABEL, sizeof LABEL - 1};

/* One RSA operation. It uses OpenSSL, since a vector back end does not pay off for one block. */
typedef struct operation {
    ru_rsa *rsa;
    ru_rsa_worker *worker;
    uint8_t block[RU_RSA_BLOCK_MAX];
} operation;

static rsautl_status start(const ru_age_key *key, ru_rsa_direction direction, operation *op,
                           rsautl_error *err)
{
    RU_TRY(ru_rsa_new(key->bare, RU_RSA_SHA256, direction, RSAUTL_BACKEND_OPENSSL, &op->rsa, err));
    return ru_rsa_worker_new(op->rsa, &op->worker, err);
}

static void finish(operation *op)
{
    ru_rsa_worker_free(op->worker);
    ru_rsa_free(op->rsa);
    ru_wipe(op, sizeof *op);
}

static rsautl_status seal(const ru_age_key *key, const ru_age_file_key *file_key,
                          ru_age_fields *fields, ru_buffer *body, rsautl_error *err)
{
    RU_TRY(ru_age_short_hash(ru_buffer_span(&key->public_key), fields->hint, err));
    const ru_rsa_message message = {RU_SPAN_ARRAY(file_key->bytes), label};
    operation op = {0};
    rsautl_status status = start(key, RU_RSA_ENCRYPT, &op, err);
    if (status == RSAUTL_OK) {
        status = ru_rsa_encrypt(op.worker, &message, 1, op.block, err);
        ru_buffer_put(body, op.block, ru_rsa_block_size(op.rsa));
    }
    finish(&op);
    return status;
}

static rsautl_status unseal(const ru_age_key *key, const ru_age_fields *fields, ru_span body,
                            ru_age_search *search, rsautl_error *err)
{
    (void)fields;
    ru_rsa_opening opening = {.labels = {label}, .label_count = 1};
    operation op = {0};
    rsautl_status status = start(key, RU_RSA_DECRYPT, &op, err);
    if (status == RSAUTL_OK && body.length == ru_rsa_block_size(op.rsa)) {
        status = ru_rsa_decrypt(op.worker, body.data, 1, &opening, op.block, err);
    }
    search->found = opening.valid && opening.length == RU_AGE_FILE_KEY_SIZE;
    memcpy(search->file_key.bytes, op.block, RU_AGE_FILE_KEY_SIZE);
    finish(&op);
    return status;
}

const ru_age_kind ru_age_ssh_rsa = {
    .type = "ssh-rsa",
    .wrap = ru_age_native_wrap,
    .unwrap = ru_age_native_unwrap,
    .has_hint = true,
    .seal = seal,
    .open = unseal,
};
