/*
 * The CFB packet with its modification detection code (tag 18, version 1; RFC 4880, 5.13).
 *
 *     body   = 01 | CFB with an IV of zeros over (prefix | data | code)
 *     prefix = a random block | its last two bytes again
 *     code   = D3 14 | SHA-1 of all that comes before the digest
 *
 * The hash is serial, and so is encryption, but they run beside each other. Decryption is parallel.
 */
#include "base/ct.h"
#include "base/memory.h"
#include "base/random.h"
#include "chunk/chunk.h"
#include "format/pgp/message/layer.h"

#define CODE_HEADER RU_SPAN_LITERAL("\xD3\x14")
#define CODE_SIZE 22
#define PREFIX_MAX (RU_CIPHER_BLOCK_MAX + 2)

typedef struct cfb_stream {
    ru_pgp_layer layer;
    const char *doubt;
    ru_cipher *cipher; /* for encrypting; decrypting workers have their own */
    EVP_MD_CTX *hash;
} cfb_stream;

static void clear_stream(void *context)
{
    const cfb_stream *self = context;
    ru_cipher_free(self->cipher);
    EVP_MD_CTX_free(self->hash);
}

static void clear_cipher(void *state)
{
    ru_cipher_free(*(ru_cipher **)state);
}

/* Resumes after the block `previous`, or starts afresh if that is empty. */
static rsautl_status start(const ru_pgp_layer *layer, ru_direction direction, ru_cipher **cipher,
                           ru_span previous, rsautl_error *err)
{
    static const uint8_t zeros[RU_CIPHER_BLOCK_MAX];
    const ru_cipher_info *info = layer->suite.cipher;
    if (*cipher == NULL) {
        RU_TRY(ru_cipher_new(info, RU_CIPHER_CFB, direction, layer->key, cipher, err));
    }
    const ru_span iv = previous.length > 0 ? previous : (ru_span){zeros, info->block_size};
    return ru_cipher_start(*cipher, iv, (ru_span){0}, err);
}

static rsautl_status run_cipher(ru_cipher *cipher, ru_batch *batch, rsautl_error *err)
{
    RU_TRY(ru_buffer_reserve(&batch->output, batch->input.length + CODE_SIZE, err));
    batch->output.length = batch->input.length;
    return ru_cipher_update(cipher, batch->output.data, batch->input, err);
}

/* Hashes a batch's plaintext, and after the last one writes the CODE_SIZE bytes of the code. */
static rsautl_status hash(cfb_stream *self, const ru_batch *batch, ru_span plain, uint8_t *code,
                          rsautl_error *err)
{
    if (self->hash == NULL) {
        RU_TRY(ru_hash_start(EVP_sha1(), &self->hash, err));
    }
    RU_TRY(ru_hash_add(self->hash, plain, err));
    if (!batch->last) {
        return RSAUTL_OK;
    }
    memcpy(code, CODE_HEADER.data, CODE_HEADER.length);
    RU_TRY(ru_hash_add(self->hash, CODE_HEADER, err));
    return ru_hash_end(self->hash, code + CODE_HEADER.length, err);
}

/* Leaves the code in the `scratch` of the last batch. */
static rsautl_status hash_input(void *context, ru_batch *batch, rsautl_error *err)
{
    uint8_t *code = batch->last ? ru_buffer_extend(&batch->scratch, CODE_SIZE) : NULL;
    RU_TRY(ru_buffer_check(&batch->scratch, err));
    return hash(context, batch, batch->input, code, err);
}

static rsautl_status encrypt_batch(void *context, ru_batch *batch, rsautl_error *err)
{
    cfb_stream *self = context;
    if (self->cipher == NULL) {
        RU_TRY(start(&self->layer, RU_ENCRYPT, &self->cipher, (ru_span){0}, err));
    }
    RU_TRY(run_cipher(self->cipher, batch, err));
    const ru_span code = ru_buffer_span(&batch->scratch);
    batch->output.length += code.length;
    return ru_cipher_update(self->cipher, batch->output.data + batch->input.length, code, err);
}

static rsautl_status open_sink(ru_pgp_layer *layer, rsautl_pool *pool, size_t memory,
                               rsautl_sink *out, rsautl_sink **sink, rsautl_error *err)
{
    const size_t block_size = layer->suite.cipher->block_size;
    uint8_t prefix[PREFIX_MAX];
    RU_TRY(ru_random(prefix, block_size, err));
    memcpy(prefix + block_size, prefix + block_size - 2, 2);
    RU_TRY(rsautl_sink_write(out, &ru_pgp_cfb.version, 1, err));
    const ru_chunk_format format = {.chunk_size = 1,
                                    .batch_chunks = RU_PGP_BATCH_SIZE,
                                    .memory = memory,
                                    .preview = hash_input,
                                    .process_in_order = encrypt_batch,
                                    .context_size = sizeof(cfb_stream),
                                    .clear_context = clear_stream};
    rsautl_sink *made = NULL;
    RU_TRY(ru_chunk_writer(&format, &(cfb_stream){.layer = *layer}, pool, out, &made, err));
    return ru_sink_deliver(made, rsautl_sink_write(made, prefix, block_size + 2, err), sink);
}

static rsautl_status decrypt_batch(const void *context, void *state, ru_batch *batch,
                                   rsautl_error *err)
{
    ru_cipher **cipher = state;
    RU_TRY(start(&((const cfb_stream *)context)->layer, RU_DECRYPT, cipher, batch->history, err));
    return run_cipher(*cipher, batch, err);
}

/* The bytes of the prefix that lie in this batch or beyond it. */
static size_t prefix_left(const cfb_stream *self, const ru_batch *batch)
{
    const size_t block_size = self->layer.suite.cipher->block_size;
    return batch->index < 2 ? block_size + 2 - (size_t)batch->index * block_size : 0;
}

/* Hashes the output. The last batch loses its code, and is withheld unless that is right. */
static rsautl_status check_code(void *context, ru_batch *batch, rsautl_error *err)
{
    ru_buffer *output = &batch->output;
    uint8_t code[CODE_SIZE];
    batch->damaged = batch->last && output->length < prefix_left(context, batch) + CODE_SIZE;
    if (!batch->damaged) {
        output->length -= batch->last ? CODE_SIZE : 0;
        RU_TRY(hash(context, batch, ru_buffer_span(output), code, err));
        batch->damaged =
            batch->last &&
            !ru_ct_reveal(ru_ct_bytes_equal(code, output->data + output->length, CODE_SIZE));
    }
    output->length = batch->damaged ? 0 : output->length;
    return RSAUTL_OK;
}

static rsautl_status drop_prefix(void *context, ru_batch *batch, ru_span *output, rsautl_error *err)
{
    const cfb_stream *self = context;
    *output = ru_span_after(*output, ru_min(prefix_left(self, batch), output->length));
    return batch->damaged && self->doubt != NULL ? RU_FAIL(err, RSAUTL_ERR_KEY, "%s", self->doubt)
                                                 : RSAUTL_OK;
}

static rsautl_status peek_prefix(const ru_pgp_sealed *sealed, ru_span *prefix, rsautl_error *err)
{
    RU_TRY(ru_source_peek(sealed->data, PREFIX_MAX, prefix, err));
    if (prefix->length < PREFIX_MAX) {
        return RU_PGP_FAIL_MALFORMED(err, "a packet is too short");
    }
    prefix->length = PREFIX_MAX;
    return RSAUTL_OK;
}

static rsautl_status read_header(ru_pgp_sealed *sealed, rsautl_error *err)
{
    return peek_prefix(sealed, &(ru_span){0}, err);
}

static rsautl_status try_key(const ru_pgp_sealed *sealed, bool *fits, rsautl_error *err)
{
    const ru_cipher_info *info = sealed->layer.suite.cipher;
    ru_span prefix;
    uint8_t plain[PREFIX_MAX];
    RU_TRY(peek_prefix(sealed, &prefix, err));
    RU_TRY(ru_cipher_cfb(info, sealed->layer.key, NULL, RU_DECRYPT, plain, prefix, err));
    *fits = memcmp(plain + info->block_size - 2, plain + info->block_size, 2) == 0;
    ru_wipe(plain, sizeof plain);
    return RSAUTL_OK;
}

static rsautl_status open_source(const ru_pgp_sealed *sealed, rsautl_pool *pool, size_t memory,
                                 rsautl_source **source, rsautl_error *err)
{
    const size_t block_size = sealed->layer.suite.cipher->block_size;
    const ru_chunk_format format = {.chunk_size = block_size,
                                    .batch_chunks = RU_PGP_BATCH_SIZE / block_size,
                                    .lookahead = CODE_SIZE,
                                    .history = block_size,
                                    .memory = memory,
                                    .process_batch = decrypt_batch,
                                    .process_in_order = check_code,
                                    .collect = drop_prefix,
                                    .context_size = sizeof(cfb_stream),
                                    .state_size = sizeof(ru_cipher *),
                                    .clear_context = clear_stream,
                                    .clear_state = clear_cipher};
    cfb_stream context = {.layer = sealed->layer, .doubt = sealed->doubt};
    return ru_chunk_reader(&format, &context, pool, sealed->data, source, err);
}

const ru_pgp_mode ru_pgp_cfb = {.id = RSAUTL_MODE_CFB,
                                .name = "cfb",
                                .title = "CFB",
                                .tag = RU_PGP_TAG_SEIPD,
                                .version = 1,
                                .pkesk_version = 3,
                                .skesk_version = 4,
                                .read_header = read_header,
                                .try_key = try_key,
                                .source = open_source,
                                .sink = open_sink};
