/*
 * The OCB packet (tag 20), as LibrePGP defines it.
 *
 *     body  = 01 | cipher | 02 | chunk code | IV (15) | chunks and tags
 *     nonce = IV, with be64 index XORed into its last 8 bytes
 *     AD    = D4 | the first 4 bytes of the body | be64 index [| be64 total, for the final tag]
 */
#include "format/pgp/message/aead_data.h"
#include "format/pgp/message/limits.h"

#define AEAD_EAX 1
#define PARAMETERS_SIZE 4

static void store_parameters(const ru_pgp_layer *layer, uint8_t out[PARAMETERS_SIZE])
{
    out[0] = ru_pgp_ocb.version;
    out[1] = (uint8_t)layer->suite.cipher->id;
    out[2] = RU_PGP_AEAD_OCB;
    out[3] = layer->chunk_code;
}

static rsautl_status read_header(ru_pgp_sealed *sealed, rsautl_error *err)
{
    ru_pgp_layer *layer = &sealed->layer;
    uint8_t bytes[PARAMETERS_SIZE - 1];
    RU_TRY(ru_pgp_sealed_fill(sealed, bytes, sizeof bytes, err));
    const ru_cipher_info *cipher = layer->suite.cipher = ru_cipher_by_id(bytes[0]);
    const unsigned aead = bytes[1];
    layer->chunk_code = bytes[2];
    layer->aead = RU_CIPHER_OCB;
    if (aead == AEAD_EAX) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "decrypt it with gpg",
                            "the message is in EAX mode, which is not supported");
    }
    if (aead != RU_PGP_AEAD_OCB || cipher == NULL || cipher->block_size != RU_PGP_OCB_BLOCK_SIZE) {
        return RU_PGP_FAIL_MALFORMED(err, "its mode or cipher is unknown");
    }
    if (layer->chunk_code >= 32 || (UINT64_C(64) << layer->chunk_code) > RU_PGP_CHUNK_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the message has chunks of 2^%u bytes, and the limit is %zu MiB",
                       layer->chunk_code + 6U, RU_PGP_CHUNK_MAX / RU_MIB);
    }
    return ru_pgp_aead_read_iv(sealed, RU_PGP_OCB_NONCE_SIZE, err);
}

static rsautl_status start_chunk(const ru_pgp_layer *layer, ru_cipher *cipher, uint64_t index,
                                 const uint64_t *total, rsautl_error *err)
{
    uint8_t ad[21] = {RU_PGP_NEW_HEADER | RU_PGP_TAG_OCB};
    store_parameters(layer, ad + 1);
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

static rsautl_status open_sink(ru_pgp_layer *layer, rsautl_pool *pool, size_t memory,
                               rsautl_sink *out, rsautl_sink **sink, rsautl_error *err)
{
    uint8_t parameters[PARAMETERS_SIZE];
    layer->aead = RU_CIPHER_OCB;
    layer->chunk_code = RU_PGP_CHUNK_CODE;
    store_parameters(layer, parameters);
    RU_TRY(ru_pgp_aead_new_iv(layer, RU_PGP_OCB_NONCE_SIZE, err));
    RU_TRY(rsautl_sink_write(out, parameters, sizeof parameters, err));
    RU_TRY(rsautl_sink_write(out, layer->iv, RU_PGP_OCB_NONCE_SIZE, err));
    return ru_pgp_aead_sink(layer, pool, memory, out, sink, err);
}

const ru_pgp_mode ru_pgp_ocb = {.id = RSAUTL_MODE_OCB,
                                .name = "ocb",
                                .title = "OCB",
                                .tag = RU_PGP_TAG_OCB,
                                .version = 1,
                                .is_aead = true,
                                .read_header = read_header,
                                .try_key = ru_pgp_aead_try_key,
                                .source = ru_pgp_aead_source,
                                .view = ru_pgp_aead_view,
                                .sink = open_sink,
                                .start_chunk = start_chunk};
