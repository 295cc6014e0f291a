#include "format/wholesale/block.h"

#include "base/cursor.h"

_Static_assert(RU_WHOLESALE_SECRET_SIZE + 8 + 1 <= RU_RSA_LABEL_MAX, "a label must fit");

uint32_t ru_wholesale_version(ru_span bytes)
{
    ru_cursor cursor = ru_cursor_over(bytes);
    return ru_cursor_be32(&cursor) == RU_WHOLESALE_MAGIC ? ru_cursor_be32(&cursor) : 0;
}

void ru_block_context_init(ru_block_context *context, const ru_rsa *rsa, const uint8_t *secret)
{
    *context = (ru_block_context){.rsa = rsa, .labelled = secret != NULL};
    if (secret != NULL) {
        memcpy(context->secret, secret, sizeof context->secret);
    }
}

void ru_block_label(const ru_block_context *context, uint64_t index, bool last, ru_rsa_label *label)
{
    label->length = 0;
    if (context->labelled) {
        memcpy(label->bytes, context->secret, RU_WHOLESALE_SECRET_SIZE);
        ru_store_be(label->bytes + RU_WHOLESALE_SECRET_SIZE, index, 8);
        label->bytes[RU_WHOLESALE_SECRET_SIZE + 8] = last;
        label->length = RU_WHOLESALE_SECRET_SIZE + 8 + 1;
    }
}

static ru_rsa_label label_from(ru_span bytes)
{
    ru_rsa_label label = {.length = (uint8_t)bytes.length};
    if (bytes.length > 0) {
        memcpy(label.bytes, bytes.data, bytes.length);
    }
    return label;
}

rsautl_status ru_block_write(const ru_rsa *rsa, ru_span payload, ru_span label, rsautl_sink *out,
                             rsautl_error *err)
{
    const ru_rsa_message message = {payload, label_from(label)};
    uint8_t block[RU_RSA_BLOCK_MAX];
    ru_rsa_worker *worker = NULL;
    RU_TRY(ru_rsa_worker_new(rsa, &worker, err));
    const rsautl_status status = ru_rsa_encrypt(worker, &message, 1, block, err);
    ru_rsa_worker_free(worker);
    RU_TRY(status);
    return rsautl_sink_write(out, block, ru_rsa_block_size(rsa), err);
}

rsautl_status ru_block_peek(const ru_rsa *rsa, rsautl_source *in, ru_span label, ru_buffer *payload,
                            bool *cut, rsautl_error *err)
{
    ru_span block;
    RU_TRY(ru_source_peek(in, ru_rsa_block_size(rsa), &block, err));
    payload->length = 0;
    *cut = block.length < ru_rsa_block_size(rsa);
    if (*cut) {
        return RSAUTL_OK;
    }
    RU_TRY(ru_buffer_reserve(payload, ru_rsa_payload_size(rsa), err));
    ru_rsa_opening opening = {.labels = {label_from(label)}, .label_count = 1};
    ru_rsa_worker *worker = NULL;
    RU_TRY(ru_rsa_worker_new(rsa, &worker, err));
    const rsautl_status status =
        ru_rsa_decrypt(worker, block.data, 1, &opening, payload->data, err);
    ru_rsa_worker_free(worker);
    payload->length = opening.length;
    return status;
}
