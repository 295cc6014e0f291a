#include "format/pgp/message/envelope.h"

#include "base/memory.h"
#include "base/ui.h"
#include "format/pgp/key/session.h"

#define HIDDEN_DOUBT "the message hides its recipients, and is for another key or damaged"
#define DAMAGED_ID_DOUBT "the file is for another key, or its session key is lost"

static rsautl_status add_skesk(ru_pgp_envelope *envelope, ru_pgp_body *body, rsautl_error *err)
{
    if (envelope->skesks_seen++ == RU_PGP_PASSPHRASES_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the message has more than %d passphrases",
                       RU_PGP_PASSPHRASES_MAX);
    }
    ru_buffer bytes = {0};
    const rsautl_status status = ru_pgp_body_slurp(body, RU_PGP_SESSION_PACKET_MAX, &bytes, err);
    if (status == RSAUTL_OK &&
        ru_pgp_skesk_read(ru_buffer_span(&bytes), &envelope->skesks[envelope->skesk_count],
                          &envelope->unusable) == RSAUTL_OK) {
        envelope->skesk_count++;
    }
    ru_buffer_free(&bytes);
    return status;
}

/* Describes the key that a packet names, in full if it is one of ours. */
static void note_recipient(const ru_pgp_envelope *envelope, ru_span body)
{
    const ru_pgp_session_packet packet = ru_pgp_session_read(body);
    const ru_span id = packet.id;
    if (id.length == 0 || packet.is_hidden) {
        ru_note_recipient(envelope->ui,
                          packet.is_hidden ? "a hidden recipient" : "an unreadable key");
        return;
    }
    const ru_pgp_key *key = ru_pgp_ring_next_key(envelope->ring, NULL);
    while (key != NULL && !ru_span_equal(ru_pgp_key_id(key), id)) {
        key = ru_pgp_ring_next_key(envelope->ring, key);
    }
    ru_note_recipient(envelope->ui, key != NULL ? key->description : ru_pgp_hex(id).text);
}

rsautl_status ru_pgp_envelope_add(ru_pgp_envelope *envelope, ru_pgp_body *body, rsautl_error *err)
{
    envelope->count++;
    if (body->part.tag == RU_PGP_TAG_SYMMETRIC_SESSION) {
        ru_note_recipient(envelope->ui, "a passphrase");
        return add_skesk(envelope, body, err);
    }
    if (envelope->pkesk_count++ == RU_PGP_RECIPIENTS_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the message has more than %d recipients",
                       RU_PGP_RECIPIENTS_MAX);
    }
    envelope->has_pkesk = true;
    ru_buffer_put_be(&envelope->pkesks, body->part.length, 2);
    const size_t start = envelope->pkesks.length;
    RU_TRY(ru_pgp_body_slurp(body, RU_PGP_SESSION_PACKET_MAX, &envelope->pkesks, err));
    note_recipient(envelope, ru_span_after(ru_buffer_span(&envelope->pkesks), start));
    return RSAUTL_OK;
}

/* Rewrites a packet of version 3 or 6, in the envelope's memory, as one for a hidden recipient. */
static ru_span without_key_id(ru_pgp_envelope *envelope, ru_span body)
{
    uint8_t *bytes = envelope->pkesks.data + (body.data - envelope->pkesks.data);
    if (body.length > RU_PGP_KEY_ID_SIZE && bytes[0] == 3) {
        memset(bytes + 1, 0, RU_PGP_KEY_ID_SIZE);
    } else if (body.length > 2 && bytes[0] == 6 && body.length - 2 > bytes[1]) {
        const size_t id_size = bytes[1];
        memcpy(bytes + id_size, (const uint8_t[]){6, 0}, 2);
        return ru_span_after(body, id_size);
    }
    return body;
}

static rsautl_status open_with_keys(ru_pgp_envelope *envelope, ru_pgp_sealed *sealed,
                                    rsautl_error *err)
{
    ru_span bodies[RU_PGP_RECIPIENTS_MAX];
    size_t count = 0;
    for (ru_cursor in = ru_cursor_over(ru_buffer_span(&envelope->pkesks)); in.rest.length > 0;) {
        bodies[count++] = ru_cursor_take(&in, ru_cursor_be16(&in));
    }
    ru_pgp_layer *layer = &sealed->layer;
    const rsautl_cipher named = layer->suite.mode->is_aead ? layer->suite.cipher->id : 0;
    const unsigned version = layer->suite.mode->pkesk_version;
    ru_pgp_unwrapped found;
    const rsautl_status status =
        ru_pgp_session_unwrap(envelope->ring, version, bodies, count, named, &found, err);
    const bool retries = status == RSAUTL_ERR_KEY && envelope->distrusts_key_ids;
    for (size_t i = 0; retries && i < count; i++) {
        bodies[i] = without_key_id(envelope, bodies[i]);
    }
    if (!retries || ru_pgp_session_unwrap(envelope->ring, version, bodies, count, named, &found,
                                          &(rsautl_error){0}) != RSAUTL_OK) {
        RU_TRY(status);
    }
    /* A forged packet can name any cipher. If we lack it, only the data's check may fail. */
    const ru_cipher_info *cipher = ru_cipher_by_id(found.session.cipher);
    layer->suite.cipher =
        named != 0 || ru_cipher_available(cipher) ? cipher : ru_cipher_by_id(RSAUTL_CIPHER_AES128);
    memcpy(layer->key, found.session.bytes, sizeof layer->key);
    sealed->doubt = retries ? DAMAGED_ID_DOUBT : found.hidden ? HIDDEN_DOUBT : NULL;
    envelope->keys[envelope->key_count] = found.key;
    envelope->opened_by = found.description;
    ru_wipe(&found, sizeof found);
    return RSAUTL_OK;
}

typedef struct attempt {
    ru_pgp_envelope *envelope;
    ru_pgp_sealed *sealed;
} attempt;

static rsautl_status try_passphrase(const attempt *self, ru_span passphrase, bool *opened,
                                    rsautl_error *err)
{
    for (size_t i = 0; !*opened && i < self->envelope->skesk_count; i++) {
        RU_TRY(
            ru_pgp_skesk_open(&self->envelope->skesks[i], passphrase, self->sealed, opened, err));
    }
    return RSAUTL_OK;
}

static rsautl_status try_and_remember(void *context, ru_span passphrase, bool *opened,
                                      rsautl_error *err)
{
    const attempt *self = context;
    ru_buffer *remembered = &self->envelope->passphrase;
    RU_TRY(try_passphrase(self, passphrase, opened, err));
    if (*opened) {
        remembered->length = 0;
        ru_buffer_put_span(remembered, passphrase);
    }
    return ru_buffer_check(remembered, err);
}

/*
 * Keeps the packets that may be tried. Version 6 goes with version 2 data and with nothing else
 * (RFC 9580, 10.3.2.1), and the limit on Argon2 holds for all packets of a message together.
 */
static void select_skesks(ru_pgp_envelope *envelope, const ru_pgp_mode *mode)
{
    size_t kept = 0;
    for (size_t i = 0; i < envelope->skesk_count; i++) {
        const ru_pgp_skesk *packet = &envelope->skesks[i];
        const uint64_t work = envelope->argon2_work + ru_pgp_s2k_argon2_work(&packet->s2k);
        if ((packet->version == 6) != (mode->skesk_version == 6)) {
            (void)RU_PGP_FAIL_MALFORMED(&envelope->unusable,
                                        "its passphrase packet is for another version of data");
        } else if (work > RU_PGP_ARGON2_WORK_MAX) {
            (void)RU_FAIL(&envelope->unusable, RSAUTL_ERR_DATA,
                          "Argon2 would pass over more than the limit of 16 GiB in all layers");
        } else {
            envelope->argon2_work = work;
            envelope->skesks[kept++] = *packet;
        }
    }
    envelope->skesk_count = kept;
}

/* Nobody is asked for a passphrase that cannot help. */
static rsautl_status open_with_passphrase(ru_pgp_envelope *envelope, ru_pgp_sealed *sealed,
                                          rsautl_error *err)
{
    select_skesks(envelope, sealed->layer.suite.mode);
    if (envelope->skesk_count == 0) {
        *err = envelope->unusable;
        return err->status;
    }
    attempt self = {envelope, sealed};
    bool opened = false;
    if (envelope->passphrase.length > 0) {
        RU_TRY(try_passphrase(&self, ru_buffer_span(&envelope->passphrase), &opened, err));
    }
    if (!opened) {
        RU_TRY(ru_unlock(envelope->ui, NULL, try_and_remember, &self, err));
    }
    envelope->opened_by = "a passphrase";
    return RSAUTL_OK;
}

/*
 * A key that the message names comes first, then the passphrase, which can be checked, and last a
 * hidden recipient, which cannot. The order depends on nothing secret.
 */
static rsautl_status find_key(ru_pgp_envelope *envelope, ru_pgp_sealed *sealed, rsautl_error *err)
{
    const bool has_skesk = envelope->count > envelope->pkesk_count;
    if (envelope->count == 0) {
        return RU_PGP_FAIL_MALFORMED(err, "it has no session key packet of a known version");
    }
    if (envelope->pkesk_count == 0 || (has_skesk && envelope->ring == NULL)) {
        return open_with_passphrase(envelope, sealed, err);
    }
    const rsautl_status by_keys = open_with_keys(envelope, sealed, err);
    /*
     * The passphrase is tried even after a system error, which may only mean that OpenSSL lacks the
     * algorithm of the key.
     */
    if (has_skesk && (by_keys != RSAUTL_OK || sealed->doubt != NULL)) {
        rsautl_error failure = {0};
        const rsautl_status status = open_with_passphrase(envelope, sealed, &failure);
        if (status == RSAUTL_OK || status == RSAUTL_ERR_SYSTEM) {
            *err = failure;
            return status;
        }
        if (by_keys != RSAUTL_OK) {
            rsautl_error_hint(err, "a passphrase also opens it (--pass): %s", failure.message);
        }
    }
    envelope->key_count += by_keys == RSAUTL_OK;
    return by_keys;
}

rsautl_status ru_pgp_envelope_open(ru_pgp_envelope *envelope, ru_pgp_sealed *sealed,
                                   rsautl_error *err)
{
    const rsautl_status status = find_key(envelope, sealed, err);
    envelope->count = envelope->pkesk_count = envelope->skesk_count = envelope->pkesks.length = 0;
    return status;
}

void ru_pgp_envelope_clear(ru_pgp_envelope *envelope)
{
    ru_buffer_free(&envelope->pkesks);
    ru_buffer_free(&envelope->passphrase);
}
