/*
 * A packet that names one of our keys is the only one decrypted, so a forger learns nothing from
 * putting a packet of their own beside it. Hidden recipients all have to be tried. Their results
 * are folded into one key without a branch, so that neither the number of attempts nor their time
 * shows which of them was well formed.
 */
#include "format/pgp/key/session.h"

#include <stdio.h>

#include "base/memory.h"
#include "format/pgp/key/secret.h"

#define NAMED_RECIPIENTS_MAX 4

typedef ru_pgp_session_packet packet;

typedef struct search {
    const ru_pgp_ring *ring;
    unsigned version;
    const ru_span *bodies;
    size_t count;
    rsautl_cipher cipher;
    size_t trials;
    bool locked_out; /* a key that might have served could not be unlocked; the error says why */
    ru_pgp_padded padded;
    ru_pgp_candidate candidate;
} search;

rsautl_status ru_pgp_session_wrap(const ru_pgp_recipient *recipient, unsigned version,
                                  const ru_pgp_session_key *session, ru_buffer *out,
                                  rsautl_error *err)
{
    const ru_pgp_key *key = recipient->key;
    if (version == 6 && !ru_pgp_key_takes_v6_session(key)) {
        return ru_about(recipient->file,
                        RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "leave out --mode",
                                     "key %s does not go with version 2 data", key->description),
                        err);
    }
    ru_pgp_padded padded;
    ru_buffer body = {0};
    ru_buffer_put_be(&body, version, 1);
    if (version == 6) {
        ru_buffer_put_be(&body, 1U + key->fingerprint.length, 1);
        ru_buffer_put_be(&body, key->version, 1);
    }
    ru_buffer_put_span(&body, version == 6 ? ru_pgp_key_fingerprint(key) : ru_pgp_key_id(key));
    ru_buffer_put_be(&body, key->algorithm, 1);
    rsautl_status status = ru_pgp_pad(key, version, session, &padded, err);
    if (status == RSAUTL_OK) {
        status = key->kind->encrypt(key, &padded, &body, err);
    }
    if (status == RSAUTL_OK) {
        ru_pgp_packet_put(out, RU_PGP_TAG_PUBLIC_SESSION, &body);
        status = ru_buffer_check(out, err);
    }
    ru_wipe(&padded, sizeof padded);
    ru_buffer_free(&body);
    return ru_about(recipient->file, status, err);
}

ru_pgp_session_packet ru_pgp_session_read(ru_span body)
{
    ru_cursor in = ru_cursor_over(body);
    packet p = {.version = ru_cursor_u8(&in)};
    if (p.version == 3) {
        p.id = ru_cursor_take(&in, RU_PGP_KEY_ID_SIZE);
    } else if (p.version == 6) {
        const ru_span name = ru_cursor_take(&in, ru_cursor_u8(&in));
        if (name.length == 0 && !in.overrun) {
            p.id = RU_SPAN_LITERAL("\0\0\0\0\0\0\0\0");
        } else if (name.length > RU_PGP_FINGERPRINT_SIZE) {
            p.fingerprint = ru_span_after(name, 1);
            p.id = ru_pgp_id_in(p.fingerprint);
        }
    }
    p.is_hidden = p.id.length > 0 && ru_load_be(p.id.data, p.id.length) == 0;
    p.algorithm = (ru_pgp_algorithm)ru_cursor_u8(&in);
    const ru_pgp_kind *kind = ru_pgp_kind_of(p.algorithm);
    if (kind != NULL && p.id.length > 0) {
        ru_pgp_fields_read(&in, kind->session_layout, p.version == 6, p.fields);
        p.whole = ru_cursor_done(&in);
    }
    return p;
}

/* A packet whose version does not go with the data counts as one that cannot be read. */
static packet packet_at(const search *s, size_t index)
{
    const packet p = ru_pgp_session_read(s->bodies[index]);
    return p.version == s->version ? p : (packet){0};
}

static bool can_decrypt(const ru_pgp_key *key)
{
    return ru_pgp_key_is_supported(key) &&
           (ru_pgp_algorithm_uses(key->algorithm) & RU_PGP_USE_ENCRYPT) != 0;
}

static bool fits(const packet *p, const ru_pgp_key *key)
{
    return p->whole && ru_pgp_key_fits(key, p->algorithm);
}

static rsautl_status try_packet(search *s, const ru_pgp_key *key, const packet *p,
                                rsautl_error *err)
{
    if (s->trials++ == 0) {
        RU_TRY(ru_pgp_stand_in(key, p->fields, s->cipher, &s->candidate, err));
    }
    s->padded.length = 0;
    if (fits(p, key)) {
        RU_TRY(key->kind->decrypt(key, p->fields, &s->padded, err));
    }
    ru_pgp_unpad(key, s->version, &s->padded, s->cipher, &s->candidate);
    return RSAUTL_OK;
}

/* A key that stays locked is no reason to give up while there are others. */
static rsautl_status try_unlock(search *s, ru_pgp_key *key, rsautl_error *err)
{
    const rsautl_status status = ru_pgp_key_unlock(key, err);
    s->locked_out |= status == RSAUTL_ERR_KEY;
    return status == RSAUTL_ERR_KEY ? RSAUTL_OK : status;
}

static bool find_named(const search *s, const ru_pgp_key *key, packet *found)
{
    for (size_t i = 0; ru_pgp_key_has_fingerprint(key) && i < s->count; i++) {
        *found = packet_at(s, i);
        if (ru_span_equal(found->id, ru_pgp_key_id(key)) &&
            ru_span_starts_with(ru_pgp_key_fingerprint(key), found->fingerprint)) {
            return true;
        }
    }
    return false;
}

/* Looks for a packet that names one of the keys whose secret is in this state, and tries it. */
static rsautl_status try_named(search *s, ru_pgp_secrecy secrecy, const ru_pgp_key **used,
                               rsautl_error *err)
{
    ru_pgp_key *key = NULL;
    while (s->trials == 0 && (key = ru_pgp_ring_next_key(s->ring, key)) != NULL) {
        packet p;
        if (ru_pgp_key_secrecy(key) != secrecy || !can_decrypt(key) || !find_named(s, key, &p)) {
            continue;
        }
        RU_TRY(try_unlock(s, key, err));
        if (key->unlocked) {
            *used = key;
            RU_TRY(try_packet(s, key, &p, err));
        }
    }
    return RSAUTL_OK;
}

static bool may_be_for(const packet *p, const ru_pgp_key *key)
{
    return p->is_hidden && fits(p, key) && ru_pgp_key_has_secret(key);
}

static size_t count_hidden(const search *s, const ru_pgp_key *key)
{
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++) {
        const packet p = packet_at(s, i);
        count += may_be_for(&p, key);
    }
    return count;
}

static rsautl_status try_hidden(search *s, rsautl_error *err)
{
    size_t trials = 0;
    ru_pgp_key *key = NULL;
    while ((key = ru_pgp_ring_next_key(s->ring, key)) != NULL) {
        trials += can_decrypt(key) ? count_hidden(s, key) : 0;
    }
    if (trials > RU_PGP_HIDDEN_TRIALS_MAX) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "give only the key that the message is for",
                            "its hidden recipients would take %zu attempts, and the limit is %d",
                            trials, RU_PGP_HIDDEN_TRIALS_MAX);
    }
    while ((key = ru_pgp_ring_next_key(s->ring, key)) != NULL) {
        packet p;
        /* A key that a packet names was tried before, and could not be unlocked. */
        if (!can_decrypt(key) || count_hidden(s, key) == 0 || find_named(s, key, &p)) {
            continue;
        }
        RU_TRY(try_unlock(s, key, err));
        for (size_t i = 0; key->unlocked && i < s->count; i++) {
            p = packet_at(s, i);
            RU_TRY(may_be_for(&p, key) ? try_packet(s, key, &p, err) : RSAUTL_OK);
        }
    }
    return RSAUTL_OK;
}

/*
 * Gives the error when no packet could be tried. It says why a key of the ring that a packet is
 * meant for cannot be used, or else lists the recipients.
 */
static rsautl_status explain(const search *s, rsautl_error *err)
{
    for (ru_pgp_key *key = NULL; (key = ru_pgp_ring_next_key(s->ring, key)) != NULL;) {
        packet p;
        if (find_named(s, key, &p) || count_hidden(s, key) > 0) {
            RU_TRY(ru_about(key->origin.name, ru_pgp_key_check_supported(key, err), err));
            RU_TRY(can_decrypt(key) ? ru_pgp_key_unlock(key, err) : RSAUTL_OK);
        }
    }
    char names[NAMED_RECIPIENTS_MAX * 32] = "";
    size_t named = 0;
    for (size_t i = 0; i < s->count; i++) {
        const packet p = packet_at(s, i);
        const size_t at = strlen(names);
        if (p.id.length > 0 && named++ < NAMED_RECIPIENTS_MAX) {
            snprintf(names + at, sizeof names - at, "%s%.18s", at > 0 ? ", " : "",
                     p.is_hidden ? "a hidden recipient" : ru_pgp_hex(p.id).text);
        }
    }
    if (named == 0) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the session key packet is damaged, or is not of the version %u that the "
                       "data needs",
                       s->version);
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "rsakey info -k KEY shows the IDs of a key file",
                        "%s: it is encrypted to %s%s",
                        ru_pgp_ring_count(s->ring) > 0 ? "the file is for another key"
                                                       : "a private key is needed",
                        names, named > NAMED_RECIPIENTS_MAX ? " and others" : "");
}

static rsautl_status run_search(search *s, ru_pgp_unwrapped *out, rsautl_error *err)
{
    RU_TRY(try_named(s, RU_PGP_SECRET_OPEN, &out->key, err));
    RU_TRY(try_named(s, RU_PGP_SECRET_LOCKED, &out->key, err));
    if (s->trials == 0) {
        out->hidden = true;
        RU_TRY(try_hidden(s, err));
    }
    if (s->trials == 0) {
        return s->locked_out ? RSAUTL_ERR_KEY : explain(s, err);
    }
    /* Genuine or not, from here on it is a key like any other. */
    RU_DECLASSIFY(&s->candidate.cipher, sizeof s->candidate.cipher);
    RU_DECLASSIFY(s->candidate.key, sizeof s->candidate.key);
    out->session.cipher = (rsautl_cipher)s->candidate.cipher;
    memcpy(out->session.bytes, s->candidate.key, sizeof out->session.bytes);
    out->description = out->hidden ? "a hidden recipient" : out->key->description;
    return RSAUTL_OK;
}

rsautl_status ru_pgp_session_unwrap(const ru_pgp_ring *ring, unsigned version,
                                    const ru_span *bodies, size_t count, rsautl_cipher cipher,
                                    ru_pgp_unwrapped *out, rsautl_error *err)
{
    search s = {
        .ring = ring, .version = version, .bodies = bodies, .count = count, .cipher = cipher};
    rsautl_error failure;
    *out = (ru_pgp_unwrapped){0};
    const rsautl_status status = run_search(&s, out, &failure);
    if (status != RSAUTL_OK) {
        *err = failure;
    }
    ru_wipe(&s, sizeof s);
    return status;
}
