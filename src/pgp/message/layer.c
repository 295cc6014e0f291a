#include "pgp/message/layer.h"

#include <stdio.h>

static void clear_batch(void *slot)
{
    ru_buffer_free(&((ru_pgp_batch *)slot)->bytes);
}

static void clear_cipher(void *state)
{
    ru_cipher_free(*(ru_cipher **)state);
}

rsautl_status ru_pgp_layer_pipeline(ru_pgp_layer *layer, ru_pgp_work *work, bool serial,
                                    size_t batch_size, size_t memory, rsautl_pool *pool,
                                    ru_pipeline **pipeline, rsautl_error *err)
{
    const ru_stage stage = {
        .context = layer,
        .slot_count = ru_min(ru_pipeline_depth(pool), ru_max(memory / batch_size, 1)),
        .slot_size = sizeof(ru_pgp_batch),
        .state_size = sizeof(ru_cipher *),
        .serial = serial,
        .work = work,
        .clear_slot = clear_batch,
        .clear_state = clear_cipher,
    };
    return ru_pipeline_new(pool, &stage, pipeline, err);
}

rsautl_status ru_pgp_layer_cipher(const ru_pgp_layer *layer, ru_direction direction,
                                  ru_cipher **cipher, rsautl_error *err)
{
    if (*cipher != NULL) {
        return RSAUTL_OK;
    }
    const ru_cipher_mode mode =
        layer->suite.mode == RSAUTL_MODE_OCB ? RU_CIPHER_OCB : RU_CIPHER_CFB;
    return ru_cipher_new(layer->suite.cipher, mode, direction, layer->key, cipher, err);
}

rsautl_status ru_pgp_batch_reserve(ru_pgp_batch *batch, size_t size, size_t full, rsautl_error *err)
{
    if (size <= batch->bytes.capacity) {
        return RSAUTL_OK;
    }
    size_t capacity = full;
    while (batch->position == 0 && capacity / 8 >= ru_max(size, 4 * RU_KIB)) {
        capacity /= 8;
    }
    return ru_buffer_reserve(&batch->bytes, capacity, err);
}

rsautl_status ru_pgp_batch_load(ru_pgp_batch *batch, size_t from, size_t length, uint8_t *place,
                                rsautl_error *err)
{
    const size_t present = batch->loaded - from;
    if (present >= length) {
        return RSAUTL_OK;
    }
    batch->loaded = from + length;
    return ru_pgp_stretch_read(&batch->stretch, place + present, length - present, err);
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
