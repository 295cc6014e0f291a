#include "format/pgp/message/cfb.h"

#include "base/ct.h"

static const uint8_t zeros[RU_CIPHER_BLOCK_MAX];

rsautl_status ru_pgp_cfb_header_read(ru_pgp_body *body, rsautl_error *err)
{
    uint8_t version = 0;
    RU_TRY(ru_pgp_body_fill(body, &version, 1, err));
    if (version == 2) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA,
                            "decrypt it with Sequoia's sq, or have it made again for a version 4 "
                            "key that does not announce version 2 data",
                            "the message has RFC 9580's version 2 data, which is not supported");
    }
    return version == RU_PGP_CFB_VERSION ? RSAUTL_OK
                                         : RU_PGP_FAIL_MALFORMED(err, "its version is unknown");
}

static rsautl_status start(const ru_cipher_info *info, ru_cipher *cipher, const uint8_t *iv,
                           rsautl_error *err)
{
    return ru_cipher_start(cipher, (ru_span){iv, info->block_size}, (ru_span){0}, err);
}

rsautl_status ru_pgp_mdc_finish(EVP_MD_CTX *hash, uint8_t out[RU_PGP_MDC_SIZE], rsautl_error *err)
{
    const ru_span header = RU_PGP_MDC_HEADER;
    memcpy(out, header.data, header.length);
    RU_TRY(ru_pgp_hash_add(hash, header, err));
    return ru_pgp_hash_end(hash, out + header.length, err);
}

rsautl_status ru_pgp_cfb_seal(const void *context, void *state, void *slot, rsautl_error *err)
{
    const ru_pgp_layer *layer = context;
    ru_pgp_batch *batch = slot;
    ru_cipher *cipher = NULL;
    RU_TRY(ru_pgp_worker_cipher(state, layer, RU_ENCRYPT, &cipher, err));
    if (batch->position == 0) {
        RU_TRY(start(layer->suite.cipher, cipher, zeros, err));
    }
    RU_TRY(ru_pgp_batch_reset(batch, batch->length, err));
    batch->output.length = batch->length;
    return ru_cipher_update(cipher, batch->output.data, (ru_span){batch->input.data, batch->length},
                            err);
}

rsautl_status ru_pgp_cfb_unseal(const void *context, void *state, void *slot, rsautl_error *err)
{
    const ru_pgp_layer *layer = context;
    const ru_cipher_info *info = layer->suite.cipher;
    ru_pgp_batch *batch = slot;
    const bool first = batch->position == 0;
    RU_TRY(ru_pgp_batch_reset(batch, batch->length, err));
    if (first && batch->length < ru_pgp_cfb_prefix_size(info) + RU_PGP_MDC_SIZE) {
        batch->damaged = true;
        return RSAUTL_OK;
    }

    ru_cipher *cipher = NULL;
    ru_span piece;
    RU_TRY(ru_pgp_worker_cipher(state, layer, RU_DECRYPT, &cipher, err));
    RU_TRY(ru_pgp_batch_piece(batch, 0, first ? 0 : info->block_size, &piece, err));
    RU_TRY(start(info, cipher, first ? zeros : piece.data, err));
    const size_t end = batch->length - (batch->last ? 0 : RU_PGP_MDC_SIZE);
    for (size_t from = piece.length; from < end; from += piece.length) {
        RU_TRY(ru_pgp_batch_piece(batch, from, ru_min(RU_PGP_PIECE_SIZE, end - from), &piece, err));
        RU_TRY(ru_cipher_update(cipher, batch->output.data + batch->output.length, piece, err));
        batch->output.length += piece.length;
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_cfb_check(const void *context, void *state, void *slot, rsautl_error *err)
{
    (void)context;
    ru_pgp_worker *worker = state;
    ru_pgp_batch *batch = slot;
    ru_buffer *output = &batch->output;
    if (batch->damaged) {
        return RSAUTL_OK;
    }
    if (worker->hash == NULL) {
        RU_TRY(ru_pgp_hash_start(RU_PGP_SHA1, &worker->hash, err));
    }
    output->length -= batch->last ? RU_PGP_MDC_SIZE : 0;
    RU_TRY(ru_pgp_hash_add(worker->hash, ru_buffer_span(output), err));
    if (batch->last) {
        uint8_t code[RU_PGP_MDC_SIZE];
        RU_TRY(ru_pgp_mdc_finish(worker->hash, code, err));
        batch->damaged =
            !ru_ct_reveal(ru_ct_bytes_equal(code, output->data + output->length, sizeof code));
    }
    return RSAUTL_OK;
}
