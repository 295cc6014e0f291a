#include "format/pgp/message/envelope.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/ui.h"
#include "format/pgp/key/session.h"
#include "format/pgp/message/limits.h"
#include "format/pgp/message/passphrase.h"

#define HIDDEN_DOUBT "the message hides its recipients, and is for another key or damaged"

static ru_span next_body(ru_cursor *bodies)
{
    return ru_cursor_take(bodies, ru_cursor_be16(bodies));
}

rsautl_status ru_pgp_envelope_add(ru_pgp_envelope *envelope, ru_pgp_body *body, rsautl_error *err)
{
    const bool is_public = body->part.tag == RU_PGP_TAG_PUBLIC_SESSION;
    ru_pgp_packets *packets = is_public ? &envelope->recipients : &envelope->passphrases;
    if (is_public && packets->count == RU_PGP_RECIPIENTS_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the message has more than %d recipients",
                       RU_PGP_RECIPIENTS_MAX);
    }
    if (!is_public && envelope->passphrases_seen++ == RU_PGP_PASSPHRASES_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the message has more than %d passphrases",
                       RU_PGP_PASSPHRASES_MAX);
    }
    packets->count++;
    envelope->has_recipient |= is_public;
    ru_buffer_put_be(&packets->bodies, body->part.length, 2);
    return ru_pgp_body_slurp(body, RU_PGP_SESSION_PACKET_MAX, &packets->bodies, err);
}

static rsautl_status open_with_keys(const ru_pgp_envelope *envelope, ru_pgp_sealed *sealed,
                                    ru_pgp_opener *opener, rsautl_error *err)
{
    const size_t count = envelope->recipients.count;
    ru_span *bodies = calloc(count, sizeof *bodies);
    if (bodies == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    ru_cursor in = ru_cursor_over(ru_buffer_span(&envelope->recipients.bodies));
    for (size_t i = 0; i < count; i++) {
        bodies[i] = next_body(&in);
    }
    ru_pgp_layer *layer = &sealed->layer;
    const rsautl_cipher named = layer->suite.mode->is_aead ? layer->suite.cipher->id : 0;
    ru_pgp_unwrapped found;
    const rsautl_status status =
        ru_pgp_session_unwrap(envelope->ring, bodies, count, named, &found, err);
    if (status == RSAUTL_OK) {
        /* A forged packet names any cipher. If we lack it, only the data's check may fail. */
        const ru_cipher_info *cipher = ru_cipher_by_id(found.session.cipher);
        layer->suite.cipher = named != 0 || ru_cipher_available(cipher)
                                  ? cipher
                                  : ru_cipher_by_id(RSAUTL_CIPHER_AES128);
        memcpy(layer->key, found.session.bytes, sizeof layer->key);
        sealed->doubt = found.hidden ? HIDDEN_DOUBT : NULL;
        *opener = (ru_pgp_opener){true, found.key, found.description};
    }
    ru_wipe(&found, sizeof found);
    free(bodies);
    return status;
}

typedef struct trial {
    ru_pgp_envelope *envelope;
    ru_pgp_sealed *sealed;
} trial;

/* Packets of a kind that we lack are passed over. */
static rsautl_status try_passphrase(const trial *attempt, ru_span passphrase, bool *opened,
                                    rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(ru_buffer_span(&attempt->envelope->passphrases.bodies));
    while (!*opened && in.rest.length > 0) {
        const ru_span body = next_body(&in);
        rsautl_error unusable;
        if (ru_pgp_passphrase_check(body, &unusable) == RSAUTL_OK) {
            RU_TRY(ru_pgp_passphrase_unwrap(body, passphrase, attempt->sealed, opened, err));
        }
    }
    return RSAUTL_OK;
}

static rsautl_status try_and_remember(void *context, ru_span passphrase, bool *opened,
                                      rsautl_error *err)
{
    const trial *attempt = context;
    ru_buffer *remembered = &attempt->envelope->passphrase;
    RU_TRY(try_passphrase(attempt, passphrase, opened, err));
    if (*opened) {
        remembered->length = 0;
        ru_buffer_put_span(remembered, passphrase);
    }
    return ru_buffer_check(remembered, err);
}

/* The prompt needs a subject, but in an error the caller names the file. */
static rsautl_status ask(trial *attempt, rsautl_error *err)
{
    static const char subject[] = "the message";
    const rsautl_status status =
        ru_unlock(attempt->envelope->ui, subject, try_and_remember, attempt, err);
    if (status != RSAUTL_OK && strcmp(err->subject, subject) == 0) {
        err->subject[0] = '\0';
    }
    return status;
}

/* So that nobody is asked for a passphrase that cannot help. */
static rsautl_status check_any_usable(const ru_pgp_packets *packets, rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(ru_buffer_span(&packets->bodies));
    rsautl_error unusable;
    do {
        if (ru_pgp_passphrase_check(next_body(&in), &unusable) == RSAUTL_OK) {
            return RSAUTL_OK;
        }
    } while (in.rest.length > 0);
    *err = unusable;
    return unusable.status;
}

static rsautl_status open_with_passphrase(ru_pgp_envelope *envelope, ru_pgp_sealed *sealed,
                                          ru_pgp_opener *opener, rsautl_error *err)
{
    trial attempt = {envelope, sealed};
    bool opened = false;
    RU_TRY(check_any_usable(&envelope->passphrases, err));
    if (envelope->passphrase.length > 0) {
        RU_TRY(try_passphrase(&attempt, ru_buffer_span(&envelope->passphrase), &opened, err));
    }
    if (!opened) {
        RU_TRY(ask(&attempt, err));
    }
    *opener = (ru_pgp_opener){.description = "a passphrase"};
    return RSAUTL_OK;
}

/*
 * A key that the message names comes first, then the passphrase, which can be checked, and last a
 * hidden recipient, which cannot. The order depends on nothing secret.
 */
static rsautl_status find_key(ru_pgp_envelope *envelope, ru_pgp_sealed *sealed,
                              ru_pgp_opener *opener, rsautl_error *err)
{
    const bool has_passphrase = envelope->passphrases.count > 0;
    if (ru_pgp_envelope_empty(envelope)) {
        return RU_PGP_FAIL_MALFORMED(err, "it has no session key packet of a known version");
    }
    if (envelope->recipients.count == 0 || (has_passphrase && envelope->ring == NULL)) {
        return open_with_passphrase(envelope, sealed, opener, err);
    }
    rsautl_error of_keys;
    const rsautl_status by_keys = open_with_keys(envelope, sealed, opener, &of_keys);
    if (has_passphrase && by_keys != RSAUTL_ERR_SYSTEM &&
        (by_keys != RSAUTL_OK || sealed->doubt != NULL)) {
        rsautl_error of_passphrase;
        const rsautl_status status = open_with_passphrase(envelope, sealed, opener, &of_passphrase);
        if (status == RSAUTL_OK) {
            return RSAUTL_OK;
        }
        if (status == RSAUTL_ERR_SYSTEM) {
            *err = of_passphrase;
            return status;
        }
        if (by_keys != RSAUTL_OK) {
            rsautl_error_hint(&of_keys, "a passphrase also opens it (--pass): %s",
                              of_passphrase.message);
        }
    }
    if (by_keys != RSAUTL_OK) {
        *err = of_keys;
    }
    return by_keys;
}

static void drop_packets(ru_pgp_packets *packets)
{
    ru_buffer_free(&packets->bodies);
    packets->count = 0;
}

rsautl_status ru_pgp_envelope_open(ru_pgp_envelope *envelope, ru_pgp_sealed *sealed,
                                   ru_pgp_opener *opener, rsautl_error *err)
{
    const rsautl_status status = find_key(envelope, sealed, opener, err);
    drop_packets(&envelope->recipients);
    drop_packets(&envelope->passphrases);
    return status;
}

void ru_pgp_envelope_clear(ru_pgp_envelope *envelope)
{
    drop_packets(&envelope->recipients);
    drop_packets(&envelope->passphrases);
    ru_buffer_free(&envelope->passphrase);
}
