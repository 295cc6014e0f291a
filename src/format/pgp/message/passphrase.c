#include "format/pgp/message/passphrase.h"

#include "base/memory.h"
#include "base/random.h"

#define VERSION_CFB 4
#define VERSION_OCB 5

typedef struct packet {
    unsigned version;
    const ru_cipher_info *cipher;
    ru_pgp_s2k s2k;
    ru_span nonce;
    ru_span wrapped; /* empty where the derived key is the session key */
    ru_span tag;     /* empty then too, and in version 4 */
} packet;

typedef struct secrets {
    uint8_t derived[RU_CIPHER_KEY_MAX];
    uint8_t session[1 + RU_CIPHER_KEY_MAX]; /* the cipher's number and then the key */
} secrets;

rsautl_status ru_pgp_passphrase_derive(const rsautl_passphrase *passphrase,
                                       const ru_cipher_info *cipher, ru_pgp_derived *out,
                                       rsautl_error *err)
{
    RU_TRY(ru_pgp_s2k_new(&out->s2k, err));
    return ru_pgp_s2k_derive(&out->s2k, (ru_span){passphrase->bytes, passphrase->length}, out->key,
                             cipher->key_size, err);
}

/* The caller frees *cipher, also after a failure. */
static rsautl_status start_ocb(const ru_cipher_info *info, const uint8_t *key,
                               ru_direction direction, ru_span nonce, ru_cipher **cipher,
                               rsautl_error *err)
{
    const uint8_t ad[] = {RU_PGP_NEW_HEADER | RU_PGP_TAG_SYMMETRIC_SESSION, VERSION_OCB,
                          (uint8_t)info->id, RU_PGP_AEAD_OCB};
    RU_TRY(ru_cipher_new(info, RU_CIPHER_OCB, direction, key, cipher, err));
    return ru_cipher_start(*cipher, nonce, (ru_span){ad, sizeof ad}, err);
}

static rsautl_status put_ocb(const ru_pgp_derived *derived, const ru_pgp_layer *layer,
                             ru_buffer *body, rsautl_error *err)
{
    const ru_cipher_info *info = layer->suite.cipher;
    ru_buffer_put(body, (uint8_t[]){VERSION_OCB, (uint8_t)info->id, RU_PGP_AEAD_OCB}, 3);
    ru_pgp_s2k_put(body, &derived->s2k);
    uint8_t *nonce =
        ru_buffer_extend(body, RU_PGP_OCB_NONCE_SIZE + info->key_size + RU_CIPHER_TAG_SIZE);
    RU_TRY(ru_buffer_check(body, err));
    RU_TRY(ru_random(nonce, RU_PGP_OCB_NONCE_SIZE, err));
    uint8_t *wrapped = nonce + RU_PGP_OCB_NONCE_SIZE;
    ru_cipher *cipher = NULL;
    rsautl_status status = start_ocb(info, derived->key, RU_ENCRYPT,
                                     (ru_span){nonce, RU_PGP_OCB_NONCE_SIZE}, &cipher, err);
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
    ru_buffer_put(body, (uint8_t[]){VERSION_CFB, (uint8_t)info->id}, 2);
    ru_pgp_s2k_put(body, &derived->s2k);
    const size_t begin = body->length;
    ru_buffer_put_be(body, info->id, 1);
    ru_buffer_put(body, layer->key, info->key_size);
    RU_TRY(ru_buffer_check(body, err));
    return ru_cipher_cfb(info, derived->key, NULL, RU_ENCRYPT, body->data + begin,
                         ru_span_after(ru_buffer_span(body), begin), err);
}

rsautl_status ru_pgp_passphrase_wrap(const ru_pgp_derived *derived, const ru_pgp_layer *layer,
                                     ru_buffer *out, rsautl_error *err)
{
    ru_buffer body = {0};
    const rsautl_status status = layer->suite.mode->is_aead ? put_ocb(derived, layer, &body, err)
                                                            : put_cfb(derived, layer, &body, err);
    if (status == RSAUTL_OK) {
        ru_pgp_packet_put(out, RU_PGP_TAG_SYMMETRIC_SESSION, &body);
    }
    ru_buffer_free(&body);
    return status == RSAUTL_OK ? ru_buffer_check(out, err) : status;
}

static rsautl_status parse(ru_span body, packet *out, rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(body);
    *out = (packet){.version = ru_cursor_u8(&in)};
    out->cipher = ru_cipher_by_id(ru_cursor_u8(&in));
    const bool tagged = out->version == VERSION_OCB;
    if (out->cipher == NULL || (tagged ? ru_cursor_u8(&in) != RU_PGP_AEAD_OCB ||
                                             out->cipher->block_size != RU_PGP_OCB_BLOCK_SIZE
                                       : out->version != VERSION_CFB)) {
        return RU_PGP_FAIL_MALFORMED(err, "its passphrase packet is of an unknown kind");
    }
    RU_TRY(ru_pgp_s2k_read(&in, &out->s2k, err));
    /* gpg -cs writes version 5 without a key, although the format has no such case. */
    if (tagged && in.rest.length > 0) {
        out->nonce = ru_cursor_take(&in, RU_PGP_OCB_NONCE_SIZE);
        out->wrapped = ru_cursor_take(&in, in.rest.length - RU_CIPHER_TAG_SIZE);
        out->tag = ru_cursor_take(&in, RU_CIPHER_TAG_SIZE);
    } else {
        out->wrapped = ru_cursor_take_rest(&in);
    }
    if (!ru_cursor_done(&in) || out->wrapped.length > RU_CIPHER_KEY_MAX + (tagged ? 0U : 1U)) {
        return RU_PGP_FAIL_MALFORMED(err, "its passphrase packet has the wrong length");
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_passphrase_check(ru_span body, rsautl_error *err)
{
    packet parsed;
    return parse(body, &parsed, err);
}

/* Leaves *cipher NULL unless the tag is right. The key is for the layer's cipher, if it has one. */
static rsautl_status open_tagged(const packet *parsed, const ru_pgp_layer *layer, secrets *secret,
                                 const ru_cipher_info **cipher, rsautl_error *err)
{
    ru_cipher *ocb = NULL;
    bool authentic = false;
    rsautl_status status =
        start_ocb(parsed->cipher, secret->derived, RU_DECRYPT, parsed->nonce, &ocb, err);
    if (status == RSAUTL_OK) {
        status = ru_cipher_unseal(ocb, secret->session + 1, parsed->wrapped, parsed->tag.data,
                                  &authentic, err);
    }
    ru_cipher_free(ocb);
    const ru_cipher_info *info = layer->suite.mode->is_aead ? layer->suite.cipher : parsed->cipher;
    *cipher = authentic && info->key_size == parsed->wrapped.length ? info : NULL;
    return status;
}

/*
 * A packet without a tag has no check of its own, so this is the one use of CFB's repeated bytes.
 * The key of a packet with a tag, or of a public-key packet, never meets them.
 */
static rsautl_status open_untagged(const packet *parsed, const ru_pgp_sealed *sealed,
                                   secrets *secret, const ru_cipher_info **cipher,
                                   rsautl_error *err)
{
    const ru_cipher_info *info = parsed->cipher;
    if (parsed->wrapped.length == 0) {
        memcpy(secret->session + 1, secret->derived, info->key_size);
    } else {
        RU_TRY(ru_cipher_cfb(info, secret->derived, NULL, RU_DECRYPT, secret->session,
                             parsed->wrapped, err));
        info = ru_cipher_by_id(secret->session[0]);
        if (!ru_cipher_available(info) || 1 + info->key_size != parsed->wrapped.length) {
            return RSAUTL_OK;
        }
    }
    if (sealed->layer.suite.mode->is_aead && info != sealed->layer.suite.cipher) {
        return RSAUTL_OK;
    }
    ru_pgp_sealed trial = *sealed;
    trial.layer.suite.cipher = info;
    memcpy(trial.layer.key, secret->session + 1, info->key_size);
    bool fits = false;
    const rsautl_status status = trial.layer.suite.mode->try_key(&trial, &fits, err);
    *cipher = fits ? info : NULL;
    ru_wipe(&trial, sizeof trial);
    return status;
}

rsautl_status ru_pgp_passphrase_unwrap(ru_span body, ru_span passphrase, ru_pgp_sealed *sealed,
                                       bool *opened, rsautl_error *err)
{
    ru_pgp_layer *layer = &sealed->layer;
    packet parsed;
    RU_TRY(parse(body, &parsed, err));
    secrets secret;
    const ru_cipher_info *cipher = NULL;
    rsautl_status status =
        ru_pgp_s2k_derive(&parsed.s2k, passphrase, secret.derived, parsed.cipher->key_size, err);
    if (status == RSAUTL_OK) {
        status = parsed.tag.length > 0 ? open_tagged(&parsed, layer, &secret, &cipher, err)
                                       : open_untagged(&parsed, sealed, &secret, &cipher, err);
    }
    *opened = cipher != NULL;
    if (*opened) {
        sealed->doubt = NULL;
        layer->suite.cipher = cipher;
        memcpy(layer->key, secret.session + 1, cipher->key_size);
    }
    ru_wipe(&secret, sizeof secret);
    return status;
}
