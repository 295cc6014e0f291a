#include <openssl/crypto.h>

#include "base/cursor.h"
#include "format/wholesale/opener.h"
#include "format/wholesale/version1.h"

typedef struct reader {
    ru_opener opener;
    EVP_MD_CTX *digest;
    uint64_t left; /* of the message, header included */
    bool may_idle; /* the message has just filled its last block exactly */
} reader;

/* The length of the message, or 0 if `payload` does not start one. */
static uint64_t message_length(ru_span payload)
{
    ru_cursor cursor = ru_cursor_over(payload);
    const uint32_t version = ru_wholesale_version(ru_cursor_take(&cursor, RU_WHOLESALE_MAGIC_SIZE));
    const uint64_t length = ru_cursor_be(&cursor, 8);
    return version == 1 && length >= RU_WHOLESALE1_HEADER_SIZE ? length : 0;
}

static rsautl_status accept_trailer(reader *self, ru_valid_block *block, rsautl_error *err)
{
    uint8_t expected[RU_WHOLESALE1_TRAILER_SIZE];
    if (EVP_DigestFinal_ex(self->digest, expected, NULL) != 1) {
        return RU_FAIL_OPENSSL(err, "cannot hash");
    }
    if (block->payload.length != sizeof expected ||
        CRYPTO_memcmp(block->payload.data, expected, sizeof expected) != 0) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "damaged or forged: the checksum at the end does not match");
    }
    block->payload.length = 0;
    self->opener.complete = true;
    return RSAUTL_OK;
}

static rsautl_status accept(ru_opener *opener, ru_valid_block *block, rsautl_error *err)
{
    reader *self = (reader *)opener;
    const size_t payload_size = ru_rsa_payload_size(opener->rsa);
    const size_t length = block->payload.length;
    if (block->index == 0) {
        self->left = message_length(block->payload);
        if (self->left == 0) {
            return RU_FAIL_BLOCK(err, block->index);
        }
        block->payload = ru_span_after(block->payload, RU_WHOLESALE1_HEADER_SIZE);
    }
    /* The serial encoder of 2014 put an empty block after a message that ended on a full one. */
    if (self->left == 0 && !(self->may_idle && length == 0)) {
        return accept_trailer(self, block, err);
    }
    if (length != ru_clamp(payload_size, self->left)) {
        return RU_FAIL_BLOCK(err, block->index);
    }
    self->left -= length;
    self->may_idle = length == payload_size;
    if (EVP_DigestUpdate(self->digest, block->ciphertext.data, block->ciphertext.length) != 1) {
        return RU_FAIL_OPENSSL(err, "cannot hash");
    }
    return RSAUTL_OK;
}

static void clear(ru_opener *opener)
{
    EVP_MD_CTX_free(((reader *)opener)->digest);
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

static rsautl_status start(reader *self, rsautl_pool *pool, rsautl_source *in, rsautl_error *err)
{
    self->digest = EVP_MD_CTX_new();
    if (self->digest == NULL || EVP_DigestInit_ex(self->digest, EVP_sha256(), NULL) != 1) {
        return RU_FAIL_OPENSSL(err, "cannot hash");
    }
    return ru_opener_start(&self->opener, NULL, pool, in, err);
}

rsautl_status ru_wholesale1_source(const ru_wholesale_reading *reading, rsautl_source *in,
                                   ru_wholesale_facts *facts, rsautl_source **source,
                                   rsautl_error *err)
{
    static const ru_opener_rules rules = {RU_RSA_SHA1, sizeof(reader), accept, clear};
    if (reading->verifier.verify != NULL) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "not signed: the rsa1 format has no signatures");
    }
    ru_opener *opener = NULL;
    RU_TRY(ru_opener_new(&rules, reading, &opener, err));
    *facts = (ru_wholesale_facts){.backend = ru_rsa_backend(opener->rsa)};
    return ru_source_deliver(&opener->source, start((reader *)opener, reading->pool, in, err),
                             source);
}
