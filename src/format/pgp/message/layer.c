#include "format/pgp/message/layer.h"

#include <stdio.h>

#define PAGE (4 * RU_KIB)

static void clear_batch(void *slot)
{
    ru_pgp_batch *batch = slot;
    ru_buffer_free(&batch->input);
    ru_buffer_free(&batch->output);
    ru_buffer_free(&batch->window);
}

static void clear_worker(void *state)
{
    ru_pgp_worker *worker = state;
    ru_cipher_free(worker->cipher);
    EVP_MD_CTX_free(worker->hash);
}

rsautl_status ru_pgp_layer_pipeline(ru_pgp_layer *layer, ru_step *work, ru_step *in_order,
                                    size_t batch_size, size_t memory, rsautl_pool *pool,
                                    ru_pipeline **pipeline, rsautl_error *err)
{
    const ru_stage stage = {
        .context = layer,
        .slot_count = ru_min(ru_pipeline_depth(pool), ru_max(memory / 2 / batch_size, 1)),
        .slot_size = sizeof(ru_pgp_batch),
        .state_size = sizeof(ru_pgp_worker),
        .work = work,
        .in_order = in_order,
        .clear_slot = clear_batch,
        .clear_state = clear_worker,
    };
    return ru_pipeline_new(pool, &stage, pipeline, err);
}

rsautl_status ru_pgp_worker_cipher(ru_pgp_worker *worker, const ru_pgp_layer *layer,
                                   ru_direction direction, ru_cipher **cipher, rsautl_error *err)
{
    if (worker->cipher == NULL) {
        const ru_cipher_mode mode =
            layer->suite.mode == RSAUTL_MODE_OCB ? RU_CIPHER_OCB : RU_CIPHER_CFB;
        RU_TRY(
            ru_cipher_new(layer->suite.cipher, mode, direction, layer->key, &worker->cipher, err));
    }
    *cipher = worker->cipher;
    return RSAUTL_OK;
}

rsautl_status ru_pgp_batch_start(ru_pgp_batch *batch, uint64_t position, ru_span carry, size_t full,
                                 rsautl_error *err)
{
    batch->position = position;
    batch->input.length = 0;
    RU_TRY(ru_pgp_batch_reserve(batch, ru_max(carry.length, 1), full, err));
    if (carry.length > 0) {
        memmove(batch->input.data, carry.data, carry.length);
    }
    batch->input.length = carry.length;
    return RSAUTL_OK;
}

rsautl_status ru_pgp_batch_reserve(ru_pgp_batch *batch, size_t more, size_t full, rsautl_error *err)
{
    const size_t size = batch->input.length + more;
    if (size <= batch->input.capacity) {
        return RSAUTL_OK;
    }
    size_t capacity = full;
    while (capacity / 8 >= ru_max(size, PAGE)) {
        capacity /= 8;
    }
    return ru_buffer_reserve(&batch->input, capacity, err);
}

rsautl_status ru_pgp_batch_reset(ru_pgp_batch *batch, size_t size, rsautl_error *err)
{
    batch->damaged = false;
    batch->output.length = 0;
    return ru_buffer_reserve(&batch->output, ru_max(size, 1), err);
}

rsautl_status ru_pgp_batch_piece(ru_pgp_batch *batch, size_t from, size_t length, ru_span *piece,
                                 rsautl_error *err)
{
    const ru_span input = ru_buffer_span(&batch->input);
    const ru_span present = ru_span_after(input, ru_min(from, input.length));
    *piece = (ru_span){present.data, length};
    if (present.length >= length) {
        return RSAUTL_OK;
    }
    RU_TRY(ru_buffer_reserve(&batch->window, RU_PGP_PIECE_SIZE + RU_CIPHER_TAG_SIZE + PAGE, err));
    /*
     * Each byte gets the place within a page that it has in the file. On Zen 3 the kernel's copy is
     * three times slower where the target lies a few bytes further in than the source.
     */
    const uint64_t offset = batch->stretch.region.offset + batch->stretch.offset - present.length;
    uint8_t *window = batch->window.data + (offset - (uintptr_t)batch->window.data) % PAGE;
    memcpy(window, present.data, present.length);
    piece->data = window;
    return ru_pgp_stretch_read(&batch->stretch, window + present.length, length - present.length,
                               err);
}

void ru_pgp_summarize(rsautl_summary *summary, const ru_pgp_suite *suites, size_t count,
                      ru_pgp_compression compression)
{
    static const char *const compressions[] = {"", ", zip", ", zlib", ", bzip2"};
    summary->format = RSAUTL_FORMAT_PGP;
    summary->backend = RSAUTL_BACKEND_AUTO;
    summary->method[0] = '\0';
    for (size_t i = 0; i < count; i++) {
        const size_t used = strlen(summary->method);
        snprintf(summary->method + used, sizeof summary->method - used, "%s, %s%s",
                 suites[i].cipher->name, suites[i].mode == RSAUTL_MODE_OCB ? "ocb" : "cfb",
                 i + 1 < count ? " + " : compressions[compression]);
    }
}
