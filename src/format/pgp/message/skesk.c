#include "format/pgp/message/skesk.h"

#include "base/memory.h"
#include "base/random.h"

rsautl_status ru_pgp_skesk_derive(const rsautl_passphrase *passphrase, const ru_pgp_suite *suite,
                                  ru_pgp_derived *out, rsautl_error *err)
{
    RU_TRY(suite->mode->skesk_version == 6 ? ru_pgp_s2k_new_argon2(&out->s2k, err)
                                           : ru_pgp_s2k_new(&out->s2k, err));
    return ru_pgp_s2k_derive(&out->s2k, (ru_span){passphrase->bytes, passphrase->length}, out->key,
                             suite->cipher->key_size, err);
}

/* The result points to `derived` and to `ad`, which it fills. */
static ru_pgp_aead_key aead_key(const ru_pgp_skesk *packet, const uint8_t *derived, uint8_t ad[4])
{
    ad[0] = RU_PGP_NEW_HEADER | RU_PGP_TAG_SYMMETRIC_SESSION;
    ad[1] = packet->version;
    ad[2] = (uint8_t)packet->cipher->id;
    ad[3] = packet->aead->id;
    return (ru_pgp_aead_key){.cipher = packet->cipher,
                             .aead = packet->aead,
                             .key = derived,
                             .info = {ad, packet->version == 6 ? 4 : 0},
                             .nonce = packet->wrapped,
                             .ad = {ad, 4}};
}

static rsautl_status put_aead(const ru_pgp_derived *derived, const ru_pgp_layer *layer,
                              ru_buffer *body, rsautl_error *err)
{
    ru_pgp_skesk packet = {.version = layer->suite.mode->skesk_version,
                           .cipher = layer->suite.cipher,
                           .aead = ru_pgp_aead_by_id(layer->suite.mode->aead)};
    const size_t nonce_size = packet.aead->nonce_size;
    const ru_span session_key = {layer->key, packet.cipher->key_size};
    uint8_t ad[4];
    const ru_pgp_aead_key key = aead_key(&packet, derived->key, ad);
    RU_TRY(ru_random(packet.wrapped, nonce_size, err));
    RU_TRY(ru_pgp_aead_encrypt(&key, packet.wrapped + nonce_size, session_key, err));

    const size_t s2k_size = ru_pgp_s2k_size(&derived->s2k);
    ru_buffer_put_be(body, packet.version, 1);
    if (packet.version == 6) {
        ru_buffer_put_be(body, 3 + s2k_size + nonce_size, 1);
    }
    ru_buffer_put(body, ad + 2, 2);
    if (packet.version == 6) {
        ru_buffer_put_be(body, s2k_size, 1);
    }
    ru_pgp_s2k_put(body, &derived->s2k);
    ru_buffer_put(body, packet.wrapped, nonce_size + session_key.length + RU_CIPHER_TAG_SIZE);
    return RSAUTL_OK;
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

/* Version 6 states two lengths, and allows no weak hash (RFC 9580, 9.5). */
static rsautl_status check_version6(const ru_pgp_skesk *packet, size_t fields_size, size_t s2k_size,
                                    rsautl_error *err)
{
    const ru_pgp_s2k *s2k = &packet->s2k;
    if (s2k_size != ru_pgp_s2k_size(s2k) || packet->length == 0 ||
        fields_size != 3 + s2k_size + packet->aead->nonce_size) {
        return RU_PGP_FAIL_MALFORMED(err, "its passphrase packet has the wrong length");
    }
    if (s2k->kind != RU_PGP_S2K_ARGON2 && s2k->hash < RU_PGP_SHA256) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the passphrase goes through %s, which RFC 9580 forbids",
                       ru_pgp_hash_name(s2k->hash));
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_skesk_read(ru_span body, ru_pgp_skesk *out, rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(body);
    *out = (ru_pgp_skesk){.version = ru_cursor_u8(&in)};
    const size_t fields_size = out->version == 6 ? ru_cursor_u8(&in) : 0;
    out->cipher = ru_cipher_by_id(ru_cursor_u8(&in));
    out->aead = out->version != 4 ? ru_pgp_aead_by_id(ru_cursor_u8(&in)) : NULL;
    if (out->cipher == NULL ||
        (out->version != 4 &&
         (out->aead == NULL || out->cipher->block_size != RU_PGP_AEAD_BLOCK_SIZE))) {
        return RU_PGP_FAIL_MALFORMED(err, "its passphrase packet is of an unknown kind");
    }
    const size_t s2k_size = out->version == 6 ? ru_cursor_u8(&in) : 0;
    RU_TRY(ru_pgp_s2k_read(&in, &out->s2k, err));
    const size_t overhead = out->aead != NULL ? out->aead->nonce_size + RU_CIPHER_TAG_SIZE : 1;
    out->length = in.rest.length;
    if (out->length > 0 && (out->length < overhead || out->length > overhead + RU_CIPHER_KEY_MAX)) {
        return RU_PGP_FAIL_MALFORMED(err, "its passphrase packet has the wrong length");
    }
    memcpy(out->wrapped, in.rest.data, out->length);
    return out->version == 6 && out->aead != NULL ? check_version6(out, fields_size, s2k_size, err)
                                                  : RSAUTL_OK;
}

/* The tag vouches for the key, which is for the cipher that the layer names, if it names one. */
static rsautl_status open_tagged(const ru_pgp_skesk *packet, const uint8_t *derived,
                                 ru_pgp_layer *layer, bool *opened, rsautl_error *err)
{
    const ru_span wrapped =
        ru_span_after((ru_span){packet->wrapped, packet->length}, packet->aead->nonce_size);
    if (!layer->suite.mode->is_aead) {
        layer->suite.cipher = packet->cipher;
    }
    if (wrapped.length != layer->suite.cipher->key_size + RU_CIPHER_TAG_SIZE) {
        return RSAUTL_OK;
    }
    uint8_t ad[4];
    const ru_pgp_aead_key key = aead_key(packet, derived, ad);
    return ru_pgp_aead_decrypt(&key, layer->key, wrapped, opened, err);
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
    if (packet->s2k.kind == RU_PGP_S2K_ARGON2 && passphrase.length == 0) {
        return RSAUTL_OK;
    }
    rsautl_status status =
        ru_pgp_s2k_derive(&packet->s2k, passphrase, derived, packet->cipher->key_size, err);
    if (status == RSAUTL_OK) {
        status = packet->aead != NULL && packet->length > 0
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
