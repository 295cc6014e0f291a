#include "format/age/payload.h"

#include "base/random.h"

#define BATCH_CHUNKS 8
#define TAG_ZEROS_MAX 8 /* one tag in 2^72 ends with more */
#define MEMORY (32 * RU_MIB)

typedef struct payload {
    uint8_t key[RU_AGE_KEY_SIZE];
} payload;

typedef struct worker {
    EVP_CIPHER_CTX *cipher;
    ru_age_cipher_key key;
} worker;

static const ru_age_cipher_key *key_for(worker *self, const payload *stream, uint64_t index,
                                        bool last)
{
    memcpy(self->key.key, stream->key, sizeof stream->key);
    ru_store_be(self->key.nonce + 3, index, 8);
    self->key.nonce[RU_AGE_NONCE_SIZE - 1] = last;
    return &self->key;
}

static void clear_worker(void *state)
{
    EVP_CIPHER_CTX_free(((worker *)state)->cipher);
}

static rsautl_status seal_chunk(const void *context, void *state, ru_chunk *chunk,
                                rsautl_error *err)
{
    worker *self = state;
    chunk->output_length = chunk->input.length + RU_AGE_TAG_SIZE;
    return ru_age_seal(&self->cipher, key_for(self, context, chunk->index, chunk->last),
                       chunk->input, chunk->output, err);
}

/* Tries the first `length` bytes as the chunk. Only the first chunk may be empty. */
static rsautl_status try_chunk(worker *self, const payload *stream, ru_chunk *chunk, size_t length,
                               bool last, bool *authentic, rsautl_error *err)
{
    if (length > RU_AGE_TAG_SIZE || (length == RU_AGE_TAG_SIZE && chunk->index == 0)) {
        RU_TRY(ru_age_open(&self->cipher, key_for(self, stream, chunk->index, last),
                           (ru_span){chunk->input.data, length}, chunk->output, authentic, err));
    }
    chunk->output_length = *authentic ? length - RU_AGE_TAG_SIZE : 0;
    return RSAUTL_OK;
}

/* A tape or a disk adds zeros after the last chunk, whose tag may end with a few of its own. */
static rsautl_status try_without_padding(worker *self, const payload *stream, ru_chunk *chunk,
                                         rsautl_error *err)
{
    size_t length = chunk->input.length;
    while (length > 0 && chunk->input.data[length - 1] == 0) {
        length--;
    }
    const size_t limit = ru_min(length + TAG_ZEROS_MAX + 1, chunk->input.length);
    for (; length < limit && !chunk->ends_message; length++) {
        RU_TRY(try_chunk(self, stream, chunk, length, true, &chunk->ends_message, err));
        chunk->surplus = chunk->input.length - length;
    }
    return RSAUTL_OK;
}

/*
 * A full chunk that opens only with the other flag is authentic, but the file is cut off after it
 * or goes on past its end. Its plaintext is given, and then the error.
 */
static rsautl_status open_chunk(const void *context, void *state, ru_chunk *chunk,
                                rsautl_error *err)
{
    const size_t length = chunk->input.length;
    bool authentic = false;
    RU_TRY(try_chunk(state, context, chunk, length, chunk->last, &authentic, err));
    if (authentic) {
        return RSAUTL_OK;
    }
    if (length == RU_AGE_SEALED_CHUNK_SIZE) {
        RU_TRY(try_chunk(state, context, chunk, length, !chunk->last, &authentic, err));
        chunk->ends_message = authentic && !chunk->last;
    }
    if (!authentic) {
        RU_TRY(try_without_padding(state, context, chunk, err));
    }
    chunk->damaged = !chunk->ends_message;
    return RSAUTL_OK;
}

/* The format has no length, so a cut shows only as a last chunk that fails. */
static rsautl_status explain_end(void *context, ru_batch *batch, ru_span *output, rsautl_error *err)
{
    (void)context, (void)output;
    return batch->damaged && batch->last && batch->good + 1 == batch->count
               ? RU_FAIL(err, RSAUTL_ERR_DATA,
                         "is cut off, or its end is damaged or followed by other data")
               : RSAUTL_OK;
}

static rsautl_status derive(const ru_age_file_key *file_key, const uint8_t *salt, payload *stream,
                            rsautl_error *err)
{
    return ru_age_hkdf(RU_SPAN_ARRAY(file_key->bytes), (ru_span){salt, RU_AGE_SALT_SIZE}, "payload",
                       stream->key, err);
}

rsautl_status ru_age_payload_sink(const ru_age_file_key *file_key, rsautl_pool *pool,
                                  rsautl_sink *out, rsautl_sink **sink, rsautl_error *err)
{
    static const ru_chunk_format format = {.chunk_size = RU_AGE_CHUNK_SIZE,
                                           .batch_chunks = BATCH_CHUNKS,
                                           .lookahead = 1,
                                           .expansion = RU_AGE_TAG_SIZE,
                                           .memory = MEMORY,
                                           .process_chunk = seal_chunk,
                                           .context_size = sizeof(payload),
                                           .state_size = sizeof(worker),
                                           .clear_state = clear_worker};
    uint8_t salt[RU_AGE_SALT_SIZE];
    payload stream;
    RU_TRY(ru_random(salt, sizeof salt, err));
    RU_TRY(rsautl_sink_write(out, salt, sizeof salt, err));
    RU_TRY(derive(file_key, salt, &stream, err));
    return ru_chunk_writer(&format, &stream, pool, out, sink, err);
}

static const ru_chunk_format reading = {.chunk_size = RU_AGE_SEALED_CHUNK_SIZE,
                                        .batch_chunks = BATCH_CHUNKS,
                                        .lookahead = 1,
                                        .memory = MEMORY,
                                        .verified = true,
                                        .process_chunk = open_chunk,
                                        .collect = explain_end,
                                        .context_size = sizeof(payload),
                                        .state_size = sizeof(worker),
                                        .clear_state = clear_worker};

static rsautl_status read_salt(const ru_age_file_key *file_key, rsautl_source *in, payload *stream,
                               rsautl_error *err)
{
    ru_span start;
    RU_TRY(ru_source_peek(in, RU_AGE_SALT_SIZE + RU_AGE_TAG_SIZE, &start, err));
    if (start.length < RU_AGE_SALT_SIZE + RU_AGE_TAG_SIZE) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "is cut off after its age header");
    }
    RU_TRY(derive(file_key, start.data, stream, err));
    ru_source_consume(in, RU_AGE_SALT_SIZE);
    return RSAUTL_OK;
}

rsautl_status ru_age_payload_source(const ru_age_file_key *file_key, rsautl_pool *pool,
                                    rsautl_source *in, rsautl_source **source, rsautl_error *err)
{
    payload stream;
    RU_TRY(read_salt(file_key, in, &stream, err));
    return ru_chunk_reader(&reading, &stream, pool, in, source, err);
}

rsautl_status ru_age_payload_view(const ru_age_file_key *file_key, rsautl_pool *pool,
                                  rsautl_source *in, ru_view **top, rsautl_error *err)
{
    payload stream;
    RU_TRY(read_salt(file_key, in, &stream, err));
    return ru_chunk_view(&reading, &stream, RU_AGE_CHUNK_SIZE, pool, rsautl_source_position(in),
                         top, err);
}
