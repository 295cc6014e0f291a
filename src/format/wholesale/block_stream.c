#include "format/wholesale/block_stream.h"

#include "chunk/chunk.h"

/* Each worker's state is its own ru_rsa_worker, which it makes on first use. */
static rsautl_status prepare_worker(ru_rsa_worker **worker, const ru_rsa *rsa, rsautl_error *err)
{
    return *worker != NULL ? RSAUTL_OK : ru_rsa_worker_new(rsa, worker, err);
}

static void clear_worker(void *state)
{
    ru_rsa_worker_free(*(ru_rsa_worker **)state);
}

/* Version 2 has its header in block 0, before the stream. */
static uint64_t block_index(const ru_block_context *context, const ru_batch *batch, size_t i)
{
    return batch->index + i + context->labelled;
}

static rsautl_status encrypt_batch(const void *shared, void *state, ru_batch *batch,
                                   rsautl_error *err)
{
    const ru_block_context *context = shared;
    ru_rsa_worker **worker = state;
    ru_span rest = batch->input;
    if (rest.length == 0 && !context->labelled) {
        return RSAUTL_OK;
    }
    const size_t size = batch->count * ru_rsa_block_size(context->rsa);
    RU_TRY(prepare_worker(worker, context->rsa, err));
    RU_TRY(ru_buffer_reserve(&batch->scratch, batch->count * sizeof(ru_rsa_message), err));
    RU_TRY(ru_buffer_reserve(&batch->output, size, err));

    ru_rsa_message *messages = (void *)batch->scratch.data;
    for (size_t i = 0; i < batch->count; i++) {
        messages[i].data =
            (ru_span){rest.data, ru_min(rest.length, ru_rsa_payload_size(context->rsa))};
        rest = ru_span_after(rest, messages[i].data.length);
        ru_block_label(context, block_index(context, batch, i),
                       batch->last && i + 1 == batch->count, &messages[i].label);
    }
    batch->output.length = size;
    return ru_rsa_encrypt(*worker, messages, batch->count, batch->output.data, err);
}

rsautl_status ru_block_sink(const ru_rsa *rsa, const uint8_t *secret, rsautl_pool *pool,
                            rsautl_sink *out, rsautl_sink **sink, rsautl_error *err)
{
    ru_block_context context;
    ru_block_context_init(&context, rsa, secret);
    const ru_chunk_format format = {.chunk_size = ru_rsa_payload_size(rsa),
                                    .batch_chunks = ru_rsa_batch_size(rsa),
                                    .lookahead = 1,
                                    .process_batch = encrypt_batch,
                                    .context_size = sizeof context,
                                    .state_size = sizeof(ru_rsa_worker *),
                                    .clear_state = clear_worker};
    return ru_chunk_writer(&format, &context, pool, out, sink, err);
}

/* The input may end within a block, which does not count. */
static size_t whole_blocks(const ru_block_reader *reader, const ru_batch *batch)
{
    return batch->input.length / ru_rsa_block_size(reader->rsa);
}

/* Whether the first label to try says "last". The other is tried too; this only saves time. */
static bool expects_last(const ru_block_reader *reader, const ru_batch *batch, size_t i)
{
    return batch->last && i + 1 == whole_blocks(reader, batch);
}

/* Leaves the payloads in the output's room, and a ru_rsa_opening for each in the scratch buffer. */
static rsautl_status decrypt_batch(const void *shared, void *state, ru_batch *batch,
                                   rsautl_error *err)
{
    const ru_block_reader *reader = shared;
    const ru_block_context *context = &reader->context;
    ru_rsa_worker **worker = state;
    const size_t count = whole_blocks(reader, batch);
    if (count == 0) {
        return RSAUTL_OK;
    }
    RU_TRY(prepare_worker(worker, context->rsa, err));
    RU_TRY(ru_buffer_reserve(&batch->scratch, count * sizeof(ru_rsa_opening), err));
    RU_TRY(ru_buffer_reserve(&batch->output, count * ru_rsa_payload_size(context->rsa), err));

    ru_rsa_opening *openings = (void *)batch->scratch.data;
    for (size_t i = 0; i < count; i++) {
        const bool last = expects_last(reader, batch, i);
        ru_block_label(context, block_index(context, batch, i), last, &openings[i].labels[0]);
        ru_block_label(context, block_index(context, batch, i), !last, &openings[i].labels[1]);
        openings[i].label_count = context->labelled ? 2 : 1;
    }
    return ru_rsa_decrypt(*worker, batch->input.data, count, openings, batch->output.data, err);
}

/* Describes block `i` of a batch, and fails unless it is valid and the version accepts it. */
static rsautl_status accept_block(ru_block_reader *reader, const ru_batch *batch, size_t i,
                                  ru_valid_block *block, rsautl_error *err)
{
    const size_t block_size = ru_rsa_block_size(reader->rsa);
    const ru_rsa_opening *opening = (const ru_rsa_opening *)(const void *)batch->scratch.data + i;
    *block = (ru_valid_block){
        .index = block_index(&reader->context, batch, i),
        .ciphertext = {batch->input.data + i * block_size, block_size},
        .payload = {batch->output.data + i * ru_rsa_payload_size(reader->rsa), opening->length},
        .last = expects_last(reader, batch, i) == (opening->label == 0)};
    return opening->valid ? reader->accept(reader, block, err) : RU_FAIL_BLOCK(err, block->index);
}

static void describe_block(void *context, const ru_batch *batch, ru_chunk *chunk)
{
    const size_t i = (size_t)(chunk->index - batch->index);
    ru_valid_block block;
    if (i < whole_blocks(context, batch) &&
        accept_block(context, batch, i, &block, &(rsautl_error){0}) == RSAUTL_OK) {
        chunk->output = batch->output.data + (block.payload.data - batch->output.data);
        chunk->output_length = block.payload.length;
        chunk->last = block.last;
        chunk->damaged = false;
    }
}

/* Gathers the data of the good blocks in *output, up to the first bad one or the message's end. */
static rsautl_status accept_batch(void *context, ru_batch *batch, ru_span *output,
                                  rsautl_error *err)
{
    ru_block_reader *reader = context;
    while (batch->good < whole_blocks(reader, batch) && !batch->ends_message) {
        ru_valid_block block;
        RU_TRY(accept_block(reader, batch, batch->good, &block, err));
        batch->good++;
        output->data = output->length == 0 ? block.payload.data : output->data;
        output->length += block.payload.length;
        batch->ends_message = block.last;
        batch->surplus = batch->input.length - batch->good * block.ciphertext.length;
    }
    return batch->last && !batch->ends_message ? RU_FAIL_CUT_OFF(err) : RSAUTL_OK;
}

static void clear_reader(void *context)
{
    const ru_block_reader *reader = context;
    ru_rsa_free(reader->rsa);
    EVP_MD_CTX_free(reader->digest);
}

static ru_chunk_format decrypting(const ru_block_reader *reader)
{
    return (ru_chunk_format){.chunk_size = ru_rsa_block_size(reader->rsa),
                             .batch_chunks = ru_rsa_batch_size(reader->rsa),
                             .verified = reader->context.labelled,
                             .patient = true,
                             .process_batch = decrypt_batch,
                             .collect = accept_batch,
                             .describe_chunk = describe_block,
                             .context_size = sizeof *reader,
                             .state_size = sizeof(ru_rsa_worker *),
                             .clear_context = clear_reader,
                             .clear_state = clear_worker};
}

rsautl_status ru_block_source(ru_block_reader *reader, rsautl_pool *pool, rsautl_source *in,
                              rsautl_source **source, rsautl_error *err)
{
    const ru_chunk_format format = decrypting(reader);
    return ru_chunk_reader(&format, reader, pool, in, source, err);
}

rsautl_status ru_block_view(ru_block_reader *reader, rsautl_pool *pool, uint64_t start,
                            ru_view **top, rsautl_error *err)
{
    const ru_chunk_format format = decrypting(reader);
    return ru_chunk_view(&format, reader, ru_rsa_payload_size(reader->rsa), pool, start, top, err);
}
