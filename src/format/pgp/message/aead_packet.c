/*
 * The two packets that hold AEAD data. Their bodies start alike, and so does the associated data:
 *
 *     body   = version | cipher | AEAD algorithm | chunk code | IV or salt | chunks and tags
 *     header = C0 + tag | the first 4 bytes of the body
 *     nonce  = the first nonce, with be64 index XORed into its last 8 bytes
 *
 * In LibrePGP's packet (tag 20, version 1) the session key encrypts the data:
 *
 *     first nonce = IV
 *     AD          = header | be64 index [| be64 total, for the final tag]
 *
 * In RFC 9580's SEIPD packet (tag 18, version 2; section 5.13.2) a derived key does:
 *
 *     key | start of the first nonce = HKDF-SHA-256(session key, salt of 32 bytes, info = header)
 *     first nonce = its start | 8 zeros
 *     AD          = header [| be64 total, for the final tag]
 */
#include "base/memory.h"
#include "base/random.h"
#include "cipher/kdf.h"
#include "format/pgp/message/aead_data.h"
#include "format/pgp/message/layout.h"
#include "format/pgp/message/limits.h"

#define HEADER_SIZE 5

static size_t nonce_size(const ru_pgp_layer *layer)
{
    return ru_pgp_aead_by_id(layer->suite.mode->aead)->nonce_size;
}

static size_t iv_size(const ru_pgp_layer *layer)
{
    return layer->suite.mode->derives_key ? RU_PGP_SALT_SIZE : nonce_size(layer);
}

static void store_header(const ru_pgp_layer *layer, uint8_t out[HEADER_SIZE])
{
    const ru_pgp_mode *mode = layer->suite.mode;
    out[0] = (uint8_t)(RU_PGP_NEW_HEADER | mode->tag);
    out[1] = mode->version;
    out[2] = (uint8_t)layer->suite.cipher->id;
    out[3] = mode->aead;
    out[4] = layer->chunk_code;
}

static rsautl_status read_header(ru_pgp_sealed *sealed, rsautl_error *err)
{
    ru_pgp_layer *layer = &sealed->layer;
    uint8_t bytes[3];
    RU_TRY(ru_pgp_sealed_fill(sealed, bytes, sizeof bytes, err));
    const ru_cipher_info *cipher = layer->suite.cipher = ru_cipher_by_id(bytes[0]);
    layer->chunk_code = bytes[2];
    if (cipher == NULL || cipher->block_size != RU_PGP_AEAD_BLOCK_SIZE) {
        return RU_PGP_FAIL_MALFORMED(err, "its cipher is unknown");
    }
    if (layer->chunk_code >= 32 || (UINT64_C(64) << layer->chunk_code) > RU_PGP_CHUNK_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the message has chunks of 2^%u bytes, and the limit is %zu MiB",
                       layer->chunk_code + 6U, RU_PGP_CHUNK_MAX / RU_MIB);
    }
    RU_TRY(ru_pgp_sealed_fill(sealed, layer->iv, iv_size(layer), err));
    layer->marked = ru_span_starts_with((ru_span){layer->iv, iv_size(layer)}, RU_PGP_MARK);
    layer->literal_offset = layer->iv[RU_PGP_MARK.length];
    return RSAUTL_OK;
}

static rsautl_status open_sink(ru_pgp_layer *layer, rsautl_pool *pool, size_t memory,
                               rsautl_sink *out, rsautl_sink **sink, rsautl_error *err)
{
    uint8_t header[HEADER_SIZE];
    layer->chunk_code = RU_PGP_CHUNK_CODE;
    store_header(layer, header);
    RU_TRY(ru_random(layer->iv, iv_size(layer), err));
    if (layer->marked) {
        memcpy(layer->iv, RU_PGP_MARK.data, RU_PGP_MARK.length);
        layer->iv[RU_PGP_MARK.length] = layer->literal_offset;
    }
    RU_TRY(rsautl_sink_write(out, header + 1, sizeof header - 1, err));
    RU_TRY(rsautl_sink_write(out, layer->iv, iv_size(layer), err));
    return ru_pgp_aead_sink(layer, pool, memory, out, sink, err);
}

/* Makes the state's cipher and its first nonce. */
static rsautl_status set_key(const ru_pgp_layer *layer, ru_span header, ru_direction direction,
                             ru_pgp_aead_state *state, rsautl_error *err)
{
    const ru_cipher_info *info = layer->suite.cipher;
    const ru_pgp_aead *aead = ru_pgp_aead_by_id(layer->suite.mode->aead);
    if (!layer->suite.mode->derives_key) {
        memcpy(state->nonce, layer->iv, aead->nonce_size);
        return ru_cipher_new(info, aead->mode, direction, layer->key, &state->cipher, err);
    }
    uint8_t derived[RU_CIPHER_KEY_MAX + RU_PGP_AEAD_NONCE_MAX] = {0};
    rsautl_status status = ru_hkdf(EVP_sha256(), (ru_span){layer->key, info->key_size},
                                   (ru_span){layer->iv, RU_PGP_SALT_SIZE}, header, derived,
                                   info->key_size + aead->nonce_size - 8, err);
    if (status == RSAUTL_OK) {
        memcpy(state->nonce, derived + info->key_size, aead->nonce_size);
        status = ru_cipher_new(info, aead->mode, direction, derived, &state->cipher, err);
    }
    ru_wipe(derived, sizeof derived);
    return status;
}

static rsautl_status start_chunk(const ru_pgp_layer *layer, ru_direction direction,
                                 ru_pgp_aead_state *state, uint64_t index, const uint64_t *total,
                                 rsautl_error *err)
{
    uint8_t ad[HEADER_SIZE + 16];
    size_t length = HEADER_SIZE;
    store_header(layer, ad);
    if (state->cipher == NULL) {
        RU_TRY(set_key(layer, (ru_span){ad, length}, direction, state, err));
    }
    if (!layer->suite.mode->derives_key) {
        ru_store_be(ad + length, index, 8);
        length += 8;
    }
    if (total != NULL) {
        ru_store_be(ad + length, *total, 8);
        length += 8;
    }
    const size_t size = nonce_size(layer);
    uint8_t nonce[RU_PGP_AEAD_NONCE_MAX];
    memcpy(nonce, state->nonce, size);
    ru_store_be(nonce + size - 8, ru_load_be(nonce + size - 8, 8) ^ index, 8);
    return ru_cipher_start(state->cipher, (ru_span){nonce, size}, (ru_span){ad, length}, err);
}

#define OPERATIONS                                                                                 \
    .is_aead = true, .read_header = read_header, .try_key = ru_pgp_aead_try_key,                   \
    .source = ru_pgp_aead_source, .view = ru_pgp_aead_view, .sink = open_sink,                     \
    .start_chunk = start_chunk
#define LIBREPGP                                                                                   \
    .tag = RU_PGP_TAG_OCB, .version = 1, .pkesk_version = 3, .skesk_version = 5, OPERATIONS
#define SEIPD2                                                                                     \
    .id = RSAUTL_MODE_SEIPD2, .title = "SEIPD2", .tag = RU_PGP_TAG_SEIPD, .version = 2,            \
    .pkesk_version = 6, .skesk_version = 6, .derives_key = true, OPERATIONS

const ru_pgp_mode ru_pgp_ocb = {
    .id = RSAUTL_MODE_OCB, .name = "ocb", .title = "OCB", .aead = RU_PGP_AEAD_OCB, LIBREPGP};
const ru_pgp_mode ru_pgp_eax = {.name = "eax", .title = "EAX", .aead = RU_PGP_AEAD_EAX, LIBREPGP};
const ru_pgp_mode ru_pgp_seipd2 = {.name = "seipd2", .aead = RU_PGP_AEAD_OCB, SEIPD2};
const ru_pgp_mode ru_pgp_seipd2_gcm = {.name = "seipd2-gcm", .aead = RU_PGP_AEAD_GCM, SEIPD2};
const ru_pgp_mode ru_pgp_seipd2_eax = {.name = "seipd2-eax", .aead = RU_PGP_AEAD_EAX, SEIPD2};
