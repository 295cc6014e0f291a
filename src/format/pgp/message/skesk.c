#include "format/pgp/message/skesk.h"

#include "base/memory.h"
#include "base/random.h"

#define OCB_OVERHEAD (RU_PGP_OCB_NONCE_SIZE + RU_CIPHER_TAG_SIZE)

rsautl_status ru_pgp_skesk_derive(const rsautl_passphrase *passphrase, const ru_pgp_suite *suite,
                                  ru_pgp_derived *out, rsautl_error *err)
{
    RU_TRY(ru_pgp_s2k_new(&out->s2k, err));
    return ru_pgp_s2k_derive(&out->s2k, (ru_span){passphrase->bytes, passphrase->length}, out->key,
                             suite->cipher->key_size, err);
}

/* The caller frees *cipher, also after a failure. */
static rsautl_status start_ocb(const ru_cipher_info *info, const uint8_t *key,
                               ru_direction direction, const uint8_t *nonce, ru_cipher **cipher,
                               rsautl_error *err)
{
    const uint8_t ad[] = {RU_PGP_NEW_HEADER | RU_PGP_TAG_SYMMETRIC_SESSION, 5, (uint8_t)info->id,
                          RU_PGP_AEAD_OCB};
    RU_TRY(ru_cipher_new(info, RU_CIPHER_OCB, direction, key, cipher, err));
    return ru_cipher_start(*cipher, (ru_span){nonce, RU_PGP_OCB_NONCE_SIZE},
                           (ru_span){ad, sizeof ad}, err);
}

static rsautl_status put_aead(const ru_pgp_derived *derived, const ru_pgp_layer *layer,
                              ru_buffer *body, rsautl_error *err)
{
    const ru_cipher_info *info = layer->suite.cipher;
    ru_buffer_put(body, (uint8_t[]){5, (uint8_t)info->id, RU_PGP_AEAD_OCB}, 3);
    ru_pgp_s2k_put(body, &derived->s2k);
    uint8_t *nonce = ru_buffer_extend(body, OCB_OVERHEAD + info->key_size);
    RU_TRY(ru_buffer_check(body, err));
    RU_TRY(ru_random(nonce, RU_PGP_OCB_NONCE_SIZE, err));
    uint8_t *wrapped = nonce + RU_PGP_OCB_NONCE_SIZE;
    ru_cipher *cipher = NULL;
    rsautl_status status = start_ocb(info, derived->key, RU_ENCRYPT, nonce, &cipher, err);
    if (status == RSAUTL_OK) {
        status = ru_cipher_seal(cipher, wrapped, (ru_span){layer->key, info->key_size},
                                wrapped + info->key_size, err);
    }
    ru_cipher_free(cipher);
    return status;
}

static rsautl_status put_cfb(const ru_pgp_derived *derived, const ru_pgp_layer *layer,
                             ru_buffer *body, rsautl_error *err)
{
    const ru_cipher_info *info = layer->suite.cipher;
    ru_buffer_put(body, (uint8_t[]){4, (uint8_t)info->id}, 2);
    ru_pgp_s2k_put(body, &derived->s2k);
    const size_t begin = body->length;
    ru_buffer_put_be(body, info->id, 1);
    ru_buffer_put(body, layer->key, info->key_size);
    RU_TRY(ru_buffer_check(body, err));
    return ru_cipher_cfb(info, derived->key, NULL, RU_ENCRYPT, body->data + begin,
                         ru_span_after(ru_buffer_span(body), begin), err);
}

rsautl_status ru_pgp_skesk_put(const ru_pgp_derived *derived, const ru_pgp_layer *layer,
                               ru_buffer *out, rsautl_error *err)
{
    ru_buffer body = {0};
    const rsautl_status status = layer->suite.mode->is_aead ? put_aead(derived, layer, &body, err)
                                                            : put_cfb(derived, layer, &body, err);
    if (status == RSAUTL_OK) {
        ru_pgp_packet_put(out, RU_PGP_TAG_SYMMETRIC_SESSION, &body);
    }
    ru_buffer_free(&body);
    return status == RSAUTL_OK ? ru_buffer_check(out, err) : status;
}

rsautl_status ru_pgp_skesk_read(ru_span body, ru_pgp_skesk *out, rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(body);
    *out = (ru_pgp_skesk){.version = ru_cursor_u8(&in)};
    out->cipher = ru_cipher_by_id(ru_cursor_u8(&in));
    const bool tagged = out->version == 5;
    if (out->cipher == NULL || (tagged ? ru_cursor_u8(&in) != RU_PGP_AEAD_OCB ||
                                             out->cipher->block_size != RU_PGP_OCB_BLOCK_SIZE
                                       : out->version != 4)) {
        return RU_PGP_FAIL_MALFORMED(err, "its passphrase packet is of an unknown kind");
    }
    RU_TRY(ru_pgp_s2k_read(&in, &out->s2k, err));
    const size_t overhead = tagged ? OCB_OVERHEAD : 1;
    out->length = in.rest.length;
    if (out->length > 0 && (out->length < overhead || out->length > overhead + RU_CIPHER_KEY_MAX)) {
        return RU_PGP_FAIL_MALFORMED(err, "its passphrase packet has the wrong length");
    }
    memcpy(out->wrapped, in.rest.data, out->length);
    return RSAUTL_OK;
}

/* The tag vouches for the key, which is for the cipher that the layer names, if it names one. */
static rsautl_status open_tagged(const ru_pgp_skesk *packet, const uint8_t *derived,
                                 ru_pgp_layer *layer, bool *opened, rsautl_error *err)
{
    const ru_span key = {packet->wrapped + RU_PGP_OCB_NONCE_SIZE, packet->length - OCB_OVERHEAD};
    if (!layer->suite.mode->is_aead) {
        layer->suite.cipher = packet->cipher;
    }
    ru_cipher *ocb = NULL;
    rsautl_status status =
        start_ocb(packet->cipher, derived, RU_DECRYPT, packet->wrapped, &ocb, err);
    if (status == RSAUTL_OK && key.length == layer->suite.cipher->key_size) {
        status = ru_cipher_unseal(ocb, layer->key, key, key.data + key.length, opened, err);
    }
    ru_cipher_free(ocb);
    return status;
}

/* Without a tag, only the data can tell whether the key is right. */
static rsautl_status open_untagged(const ru_pgp_skesk *packet, const uint8_t *derived,
                                   ru_pgp_sealed *sealed, bool *opened, rsautl_error *err)
{
    ru_pgp_layer *layer = &sealed->layer;
    const ru_cipher_info *info = packet->cipher;
    memcpy(layer->key, derived, info->key_size);
    if (packet->length > 0) {
        uint8_t plain[1 + RU_CIPHER_KEY_MAX] = {0};
        RU_TRY(ru_cipher_cfb(info, derived, NULL, RU_DECRYPT, plain,
                             (ru_span){packet->wrapped, packet->length}, err));
        info = ru_cipher_by_id(plain[0]);
        memcpy(layer->key, plain + 1, sizeof layer->key);
        ru_wipe(plain, sizeof plain);
        if (!ru_cipher_available(info) || 1 + info->key_size != packet->length) {
            return RSAUTL_OK;
        }
    }
    if (layer->suite.mode->is_aead && info != layer->suite.cipher) {
        return RSAUTL_OK;
    }
    layer->suite.cipher = info;
    return layer->suite.mode->try_key(sealed, opened, err);
}

rsautl_status ru_pgp_skesk_open(const ru_pgp_skesk *packet, ru_span passphrase,
                                ru_pgp_sealed *sealed, bool *opened, rsautl_error *err)
{
    uint8_t derived[RU_CIPHER_KEY_MAX];
    ru_pgp_sealed trial = {.layer = sealed->layer, .data = sealed->data};
    *opened = false;
    rsautl_status status =
        ru_pgp_s2k_derive(&packet->s2k, passphrase, derived, packet->cipher->key_size, err);
    if (status == RSAUTL_OK) {
        status = packet->version != 4 && packet->length > 0
                     ? open_tagged(packet, derived, &trial.layer, opened, err)
                     : open_untagged(packet, derived, &trial, opened, err);
    }
    if (*opened) {
        *sealed = trial;
    }
    ru_wipe(derived, sizeof derived);
    ru_wipe(&trial, sizeof trial);
    return status;
}
