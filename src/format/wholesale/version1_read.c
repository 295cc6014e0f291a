#include <openssl/crypto.h>

#include "base/cursor.h"
#include "base/hash.h"
#include "format/wholesale/block_stream.h"

/* The length of the message, or 0 if `payload` does not start one. */
static uint64_t message_length(ru_span payload)
{
    ru_cursor cursor = ru_cursor_over(payload);
    const uint32_t version = ru_wholesale_version(ru_cursor_take(&cursor, RU_WHOLESALE_MAGIC_SIZE));
    const uint64_t length = ru_cursor_be(&cursor, 8);
    return version == 1 && length >= RU_WHOLESALE1_HEADER_SIZE ? length : 0;
}

static rsautl_status accept_trailer(ru_block_reader *self, ru_valid_block *block, rsautl_error *err)
{
    uint8_t expected[RU_WHOLESALE1_TRAILER_SIZE];
    RU_TRY(ru_hash_end(self->digest, expected, err));
    if (block->payload.length != sizeof expected ||
        CRYPTO_memcmp(block->payload.data, expected, sizeof expected) != 0) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "damaged or forged: the checksum at the end does not match");
    }
    block->payload.length = 0;
    block->last = true;
    return RSAUTL_OK;
}

static rsautl_status accept(ru_block_reader *self, ru_valid_block *block, rsautl_error *err)
{
    const size_t payload_size = ru_rsa_payload_size(self->rsa);
    const size_t length = block->payload.length;
    block->last = false; /* these blocks have no labels to say so */
    if (block->index == 0) {
        RU_TRY(ru_hash_start(EVP_sha256(), &self->digest, err));
        self->left = message_length(block->payload);
        if (self->left == 0) {
            return RU_FAIL_BLOCK(err, block->index);
        }
        block->payload = ru_span_after(block->payload, RU_WHOLESALE1_HEADER_SIZE);
    }
    /* The serial encoder of 2014 put an empty block after a message that ended on a full one. */
    if (self->left == 0 && !(self->allows_empty_block && length == 0)) {
        return accept_trailer(self, block, err);
    }
    if (length != ru_clamp(payload_size, self->left)) {
        return RU_FAIL_BLOCK(err, block->index);
    }
    self->left -= length;
    self->allows_empty_block = length == payload_size;
    return ru_hash_add(self->digest, block->ciphertext, err);
}

rsautl_status ru_wholesale1_is_for(rsautl_source *in, const ru_key *key, bool *matches,
                                   rsautl_error *err)
{
    ru_rsa *rsa = NULL;
    RU_TRY(ru_rsa_new(key, RU_RSA_SHA1, RU_RSA_DECRYPT, RSAUTL_BACKEND_OPENSSL, &rsa, err));
    ru_buffer payload = {0};
    bool cut = false;
    const rsautl_status status = ru_block_peek(rsa, in, (ru_span){0}, &payload, &cut, err);
    *matches = message_length(ru_buffer_span(&payload)) != 0;
    ru_buffer_free(&payload);
    ru_rsa_free(rsa);
    return status;
}

rsautl_status ru_wholesale1_source(const rsautl_decrypt_options *options, const ru_key *key,
                                   rsautl_source *in, ru_wholesale_facts *facts,
                                   rsautl_source **source, rsautl_error *err)
{
    if (options->signers != NULL) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "not signed: the rsa1 format has no signatures");
    }
    ru_block_reader reader = {.accept = accept};
    RU_TRY(ru_rsa_new(key, RU_RSA_SHA1, RU_RSA_DECRYPT, options->backend, &reader.rsa, err));
    ru_block_context_init(&reader.context, reader.rsa, NULL);
    *facts = (ru_wholesale_facts){.backend = ru_rsa_backend(reader.rsa)};
    return ru_block_source(&reader, options->pool, in, source, err);
}
