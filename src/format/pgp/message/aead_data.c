#include "format/pgp/message/aead_data.h"

#include "chunk/chunk.h"

#define TAG_SIZE ((size_t)RU_CIPHER_TAG_SIZE)

static void clear_cipher(void *state)
{
    ru_cipher_free(((ru_pgp_aead_state *)state)->cipher);
}

static bool is_fast(const ru_pgp_layer *layer)
{
    return ru_cipher_is_aes(layer->suite.cipher->id) && layer->suite.mode != &ru_pgp_eax &&
           layer->suite.mode != &ru_pgp_seipd2_eax;
}

static rsautl_status encrypt_chunk(const void *context, void *state, ru_chunk *chunk,
                                   rsautl_error *err)
{
    const ru_pgp_layer *layer = context;
    ru_pgp_aead_state *worker = state;
    const size_t length = chunk->input.length;
    if (length > 0) {
        RU_TRY(layer->suite.mode->start_chunk(layer, RU_ENCRYPT, worker, chunk->index, NULL, err));
        RU_TRY(ru_cipher_seal(worker->cipher, chunk->output, chunk->input, chunk->output + length,
                              err));
        chunk->output_length = length + TAG_SIZE;
    }
    if (!chunk->last) {
        return RSAUTL_OK;
    }
    const uint64_t total = chunk->index * ru_pgp_chunk_size(layer) + length;
    uint8_t *tag = chunk->output + chunk->output_length;
    chunk->output_length += TAG_SIZE;
    RU_TRY(layer->suite.mode->start_chunk(layer, RU_ENCRYPT, worker, chunk->index + (length > 0),
                                          &total, err));
    return ru_cipher_seal(worker->cipher, tag, (ru_span){0}, tag, err);
}

rsautl_status ru_pgp_aead_sink(const ru_pgp_layer *layer, rsautl_pool *pool, size_t memory,
                               rsautl_sink *out, rsautl_sink **sink, rsautl_error *err)
{
    const size_t size = ru_pgp_chunk_size(layer);
    const ru_chunk_format format = {.chunk_size = size,
                                    .batch_chunks = ru_div_up(RU_PGP_BATCH_SIZE, size),
                                    .expansion = 2 * TAG_SIZE,
                                    .memory = memory,
                                    .fast = is_fast(layer),
                                    .process_chunk = encrypt_chunk,
                                    .context_size = sizeof *layer,
                                    .state_size = sizeof(ru_pgp_aead_state),
                                    .clear_state = clear_cipher};
    ru_pgp_layer context = *layer;
    return ru_chunk_writer(&format, &context, pool, out, sink, err);
}

static rsautl_status start_decrypting(const ru_pgp_layer *layer, ru_pgp_aead_state *worker,
                                      const ru_chunk *chunk, rsautl_error *err)
{
    return chunk->done > 0
               ? RSAUTL_OK
               : layer->suite.mode->start_chunk(layer, RU_DECRYPT, worker, chunk->index, NULL, err);
}

/* The plaintext counts as output only once decrypt_chunk has checked the tag. */
static rsautl_status decrypt_piece(const void *context, void *state, const ru_chunk *chunk,
                                   rsautl_error *err)
{
    ru_pgp_aead_state *worker = state;
    RU_TRY(start_decrypting(&((const ru_pgp_sealed *)context)->layer, worker, chunk, err));
    return ru_cipher_update(worker->cipher, chunk->output + chunk->done, chunk->input, err);
}

static rsautl_status decrypt_chunk(const void *context, void *state, ru_chunk *chunk,
                                   rsautl_error *err)
{
    const ru_pgp_layer *layer = &((const ru_pgp_sealed *)context)->layer;
    ru_pgp_aead_state *worker = state;
    ru_span rest = chunk->input;
    const size_t final_size = chunk->last ? TAG_SIZE : 0;
    const bool has_data = rest.length >= TAG_SIZE + final_size;
    bool authentic = true;
    if (has_data) {
        const ru_span data = {rest.data, rest.length - TAG_SIZE - final_size};
        RU_TRY(start_decrypting(layer, worker, chunk, err));
        RU_TRY(ru_cipher_unseal(worker->cipher, chunk->output + chunk->done, data,
                                data.data + data.length, &authentic, err));
        chunk->output_length = authentic ? chunk->done + data.length : 0;
        rest = ru_span_after(rest, data.length + TAG_SIZE);
    }
    authentic = authentic && rest.length == final_size;
    if (authentic && chunk->last) {
        const uint64_t total = chunk->index * ru_pgp_chunk_size(layer) + chunk->output_length;
        RU_TRY(layer->suite.mode->start_chunk(layer, RU_DECRYPT, worker, chunk->index + has_data,
                                              &total, err));
        RU_TRY(ru_cipher_unseal(worker->cipher, chunk->output, (ru_span){0}, rest.data, &authentic,
                                err));
    }
    chunk->damaged = !authentic;
    return RSAUTL_OK;
}

rsautl_status ru_pgp_aead_try_key(const ru_pgp_sealed *sealed, bool *fits, rsautl_error *err)
{
    const size_t size = ru_pgp_chunk_size(&sealed->layer) + TAG_SIZE;
    ru_chunk chunk = {0};
    RU_TRY(ru_source_peek(sealed->data, size + TAG_SIZE + 1, &chunk.input, err));
    chunk.last = chunk.input.length <= size + TAG_SIZE;
    chunk.input.length = chunk.last ? chunk.input.length : size;
    ru_buffer plain = {0};
    RU_TRY(ru_buffer_reserve(&plain, chunk.input.length + 1, err));
    chunk.output = plain.data;
    ru_pgp_aead_state state = {0};
    const rsautl_status status = decrypt_chunk(sealed, &state, &chunk, err);
    *fits = status == RSAUTL_OK && chunk.output_length > 0;
    ru_cipher_free(state.cipher);
    ru_buffer_free(&plain);
    return status;
}

/*
 * A forged session key packet leads here as damaged data does, and the two must look the same. So
 * only what is public decides between this error and the engine's.
 */
static rsautl_status blame_key(void *context, ru_batch *batch, ru_span *output, rsautl_error *err)
{
    const char *doubt = ((const ru_pgp_sealed *)context)->doubt;
    return batch->damaged && doubt != NULL && batch->index == 0 && output->length == 0
               ? RU_FAIL(err, RSAUTL_ERR_KEY, "%s", doubt)
               : RSAUTL_OK;
}

static ru_chunk_format decrypting(const ru_pgp_sealed *sealed, size_t memory)
{
    const size_t size = ru_pgp_chunk_size(&sealed->layer);
    return (ru_chunk_format){.chunk_size = size + TAG_SIZE,
                             .batch_chunks = ru_div_up(RU_PGP_BATCH_SIZE, size),
                             .lookahead = TAG_SIZE + 1,
                             .memory = memory,
                             .fast = is_fast(&sealed->layer),
                             .verified = true,
                             .process_chunk = decrypt_chunk,
                             .process_piece = decrypt_piece,
                             .collect = blame_key,
                             .context_size = sizeof *sealed,
                             .state_size = sizeof(ru_pgp_aead_state),
                             .clear_state = clear_cipher};
}

rsautl_status ru_pgp_aead_source(const ru_pgp_sealed *sealed, rsautl_pool *pool, size_t memory,
                                 rsautl_source **source, rsautl_error *err)
{
    const ru_chunk_format format = decrypting(sealed, memory);
    ru_pgp_sealed context = *sealed;
    return ru_chunk_reader(&format, &context, pool, sealed->data, source, err);
}

rsautl_status ru_pgp_aead_view(const ru_pgp_sealed *sealed, rsautl_pool *pool, ru_view **top,
                               rsautl_error *err)
{
    const ru_chunk_format format = decrypting(sealed, RU_PGP_MEMORY);
    ru_pgp_sealed context = *sealed;
    return ru_chunk_view(&format, &context, ru_pgp_chunk_size(&sealed->layer), pool,
                         rsautl_source_position(sealed->data), top, err);
}
