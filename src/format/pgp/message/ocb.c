#include "format/pgp/message/ocb.h"

#include "format/pgp/message/limits.h"

#define VERSION 1
#define AEAD_EAX 1
#define TAG_SIZE ((size_t)RU_CIPHER_TAG_SIZE)

static void write_parameters(const ru_pgp_layer *layer, uint8_t out[4])
{
    out[0] = VERSION;
    out[1] = (uint8_t)layer->suite.cipher->id;
    out[2] = RU_PGP_AEAD_OCB;
    out[3] = layer->chunk_code;
}

void ru_pgp_ocb_header_write(const ru_pgp_layer *layer, uint8_t out[RU_PGP_OCB_HEADER_SIZE])
{
    write_parameters(layer, out);
    memcpy(out + 4, layer->iv, sizeof layer->iv);
}

rsautl_status ru_pgp_ocb_header_read(ru_pgp_body *body, ru_pgp_layer *layer, rsautl_error *err)
{
    uint8_t bytes[4];
    RU_TRY(ru_pgp_body_fill(body, bytes, sizeof bytes, err));
    ru_cursor in = ru_cursor_over((ru_span){bytes, sizeof bytes});
    const unsigned version = ru_cursor_u8(&in);
    const ru_cipher_info *cipher = ru_cipher_by_id(ru_cursor_u8(&in));
    const unsigned mode = ru_cursor_u8(&in);
    layer->chunk_code = ru_cursor_u8(&in);
    if (version == VERSION && mode == AEAD_EAX) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "decrypt it with gpg",
                            "the message is in EAX mode, which is not supported");
    }
    if (version != VERSION || mode != RU_PGP_AEAD_OCB || cipher == NULL ||
        cipher->block_size != RU_PGP_OCB_BLOCK_SIZE) {
        return RU_PGP_FAIL_MALFORMED(err, "its version, mode or cipher is unknown");
    }
    if (layer->chunk_code >= 32 || (UINT64_C(64) << layer->chunk_code) > RU_PGP_CHUNK_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the message has chunks of 2^%u bytes, and the limit is %zu MiB",
                       layer->chunk_code + 6U, RU_PGP_CHUNK_MAX / RU_MIB);
    }
    layer->suite = (ru_pgp_suite){cipher, RSAUTL_MODE_OCB};
    return ru_pgp_body_fill(body, layer->iv, sizeof layer->iv, err);
}

/* Begins chunk `index` or, given the `total` length of the plaintext, the final tag. */
static rsautl_status start(const ru_pgp_layer *layer, ru_cipher *cipher, uint64_t index,
                           const uint64_t *total, rsautl_error *err)
{
    uint8_t ad[21] = {RU_PGP_NEW_HEADER | RU_PGP_TAG_OCB};
    write_parameters(layer, ad + 1);
    ru_store_be(ad + 5, index, 8);
    if (total != NULL) {
        ru_store_be(ad + 13, *total, 8);
    }
    uint8_t nonce[RU_PGP_OCB_NONCE_SIZE];
    memcpy(nonce, layer->iv, sizeof nonce);
    ru_store_be(nonce + 7, ru_load_be(nonce + 7, 8) ^ index, 8);
    return ru_cipher_start(cipher, (ru_span){nonce, sizeof nonce},
                           (ru_span){ad, total != NULL ? 21 : 13}, err);
}

rsautl_status ru_pgp_ocb_seal(const void *context, void *state, void *slot, rsautl_error *err)
{
    const ru_pgp_layer *layer = context;
    ru_pgp_batch *batch = slot;
    ru_cipher *cipher = NULL;
    RU_TRY(ru_pgp_worker_cipher(state, layer, RU_ENCRYPT, &cipher, err));

    const size_t chunk_size = ru_pgp_ocb_chunk_size(layer);
    uint64_t index = batch->position / chunk_size;
    const size_t tags = ru_div_up(batch->length, chunk_size) + (batch->last ? 1 : 0);
    RU_TRY(ru_pgp_batch_reset(batch, batch->length + tags * TAG_SIZE, err));
    uint8_t *out = batch->output.data;
    for (size_t from = 0; from < batch->length; from += chunk_size) {
        ru_span plain;
        RU_TRY(
            ru_pgp_batch_piece(batch, from, ru_min(chunk_size, batch->length - from), &plain, err));
        RU_TRY(start(layer, cipher, index++, NULL, err));
        RU_TRY(ru_cipher_seal(cipher, out, plain, out + plain.length, err));
        out += plain.length + TAG_SIZE;
    }
    if (batch->last) {
        const uint64_t total = batch->position + batch->length;
        RU_TRY(start(layer, cipher, index, &total, err));
        RU_TRY(ru_cipher_seal(cipher, out, (ru_span){out, 0}, out, err));
    }
    batch->output.length = batch->length + tags * TAG_SIZE;
    return RSAUTL_OK;
}

/* Decrypts `length` bytes at `from`. They join the output if the tag behind them is right. */
static rsautl_status unseal_chunk(ru_cipher *cipher, ru_pgp_batch *batch, size_t from,
                                  size_t length, rsautl_error *err)
{
    uint8_t *out = batch->output.data + batch->output.length;
    ru_span piece;
    size_t done = 0;
    for (; length - done > RU_PGP_PIECE_SIZE; done += piece.length) {
        RU_TRY(ru_pgp_batch_piece(batch, from + done, RU_PGP_PIECE_SIZE, &piece, err));
        RU_TRY(ru_cipher_update(cipher, out + done, piece, err));
    }
    RU_TRY(ru_pgp_batch_piece(batch, from + done, length - done + TAG_SIZE, &piece, err));
    piece.length -= TAG_SIZE;
    bool authentic = false;
    RU_TRY(ru_cipher_unseal(cipher, out + done, piece, piece.data + piece.length, &authentic, err));
    batch->damaged = !authentic;
    batch->output.length += authentic ? length : 0;
    return RSAUTL_OK;
}

rsautl_status ru_pgp_ocb_unseal(const void *context, void *state, void *slot, rsautl_error *err)
{
    const ru_pgp_layer *layer = context;
    ru_pgp_batch *batch = slot;
    ru_cipher *cipher = NULL;
    RU_TRY(ru_pgp_worker_cipher(state, layer, RU_DECRYPT, &cipher, err));

    const size_t chunk_size = ru_pgp_ocb_chunk_size(layer);
    uint64_t index = batch->position / (chunk_size + TAG_SIZE);
    const uint64_t before = index * chunk_size;
    RU_TRY(ru_pgp_batch_reset(batch, batch->length, err));
    size_t from = 0;
    while (!batch->damaged && batch->length - from >= 2 * TAG_SIZE) {
        const size_t length = ru_min(chunk_size, batch->length - from - 2 * TAG_SIZE);
        RU_TRY(start(layer, cipher, index++, NULL, err));
        RU_TRY(unseal_chunk(cipher, batch, from, length, err));
        from += length + TAG_SIZE;
    }
    batch->damaged = batch->damaged || batch->length - from != TAG_SIZE;
    if (batch->damaged || !batch->last) {
        return RSAUTL_OK;
    }
    const uint64_t total = before + batch->output.length;
    RU_TRY(start(layer, cipher, index, &total, err));
    return unseal_chunk(cipher, batch, from, 0, err);
}
