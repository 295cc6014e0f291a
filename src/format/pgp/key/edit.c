#include "format/pgp/key/edit.h"

#include <stdlib.h>
#include <time.h>

#include "format/pgp/key/create.h"
#include "format/pgp/key/key_packet.h"
#include "format/pgp/key/secret.h"
#include "format/pgp/key/walk.h"

#define ELSEWHERE "change it with the program that made it"

typedef struct edit {
    ru_buffer *out;
    ru_pgp_cert *cert;
    /* Appends a packet of the certificate, changed or not. */
    rsautl_status (*put)(struct edit *self, ru_pgp_tag tag, ru_span body, rsautl_error *err);
    ru_buffer packet;
    /* For a new lock. */
    const rsautl_ui *ui;
    const rsautl_passphrase *passphrase;
    ru_buffer fields;
    /* For a new expiry. */
    uint64_t expires;
    ru_pgp_walk *walk;
    ru_pgp_statement statement;
} edit;

static rsautl_status put_cert(edit *self, rsautl_error *err)
{
    for (const ru_pgp_copy *copy = self->cert->copies; copy != NULL; copy = copy->next) {
        ru_cursor in = ru_cursor_over(copy->packets);
        ru_pgp_tag tag;
        ru_span body;
        while (ru_pgp_certificate_next(&in, &tag, &body)) {
            RU_TRY(self->put(self, tag, body, err));
        }
    }
    return ru_buffer_check(self->out, err);
}

/* The oldest locks have a check of 16 bits, which a wrong passphrase can pass. */
static bool is_well_formed(const ru_pgp_key *key, const ru_buffer *fields)
{
    ru_cursor in = ru_cursor_over(ru_buffer_span(fields));
    ru_span secrets[RU_PGP_FIELDS_MAX];
    ru_pgp_fields_read(&in, key->kind->secret_layout, key->version == 6, secrets);
    return ru_cursor_done(&in);
}

static rsautl_status relock(edit *self, ru_pgp_key *key, rsautl_error *err)
{
    if (key->version == 5 || (key->version == 4 && key->algorithm == RU_PGP_KYBER)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, ELSEWHERE,
                            "key %s is in a form that is read here, but not written",
                            key->description);
    }
    self->fields.length = self->packet.length = 0;
    RU_TRY(ru_pgp_lock_open(key, &self->fields, err));
    if (key->kind->load_secret != NULL && !is_well_formed(key, &self->fields)) {
        return RU_PGP_FAIL_DAMAGED_SECRET(err, key);
    }
    ru_buffer_put_span(&self->packet, key->body);
    return ru_pgp_lock_put(&self->packet, key, &self->fields, self->passphrase, err);
}

/* Each packet is read anew, since two copies of a key may be locked differently. */
static rsautl_status put_relocked(edit *self, ru_pgp_tag tag, ru_span body, rsautl_error *err)
{
    ru_pgp_key key = {0};
    if (ru_pgp_tag_is_secret(tag)) {
        RU_TRY(ru_pgp_key_read(tag, body, &key, err));
        /* To pass over a secret that we cannot read would leave it under the old passphrase. */
        RU_TRY(key.kind == NULL ? ru_pgp_key_check_supported(&key, err) : RSAUTL_OK);
    }
    if (key.kind == NULL || !ru_pgp_key_has_secret(&key)) {
        ru_pgp_packet_put_span(self->out, tag, body);
        return RSAUTL_OK;
    }
    const ru_pgp_key *known = ru_pgp_cert_subkey(self->cert, body);
    memcpy(key.description, (known != NULL ? known : self->cert->primary)->description,
           sizeof key.description);
    key.origin = (ru_pgp_origin){self->cert->file, self->ui};
    RU_TRY(relock(self, &key, err));
    ru_pgp_packet_put(self->out, tag, &self->packet);
    return RSAUTL_OK;
}

/* Calls `put_one` for each certificate of the ring, and then frees what the edit holds. */
static rsautl_status put_ring(edit *self, const ru_pgp_ring *ring,
                              rsautl_status (*put_one)(edit *self, rsautl_error *err),
                              rsautl_error *err)
{
    rsautl_status status = RSAUTL_OK;
    for (self->cert = ru_pgp_ring_cert(ring, 0); self->cert != NULL && status == RSAUTL_OK;
         self->cert = self->cert->next) {
        status = ru_about(self->cert->file, put_one(self, err), err);
    }
    ru_buffer_free(&self->packet);
    ru_buffer_free(&self->fields);
    ru_buffer_free(&self->statement.subpackets);
    free(self->walk);
    return status;
}

rsautl_status ru_pgp_ring_put_relocked(ru_buffer *out, const ru_pgp_ring *ring, const rsautl_ui *ui,
                                       const rsautl_passphrase *passphrase, rsautl_error *err)
{
    edit self = {.out = out, .put = put_relocked, .ui = ui, .passphrase = passphrase};
    return put_ring(&self, ring, put_cert, err);
}

/* Only a later date supersedes a signature, and some programs refuse a date in the future. */
static rsautl_status date_after(const ru_pgp_signature *old, uint32_t *date, rsautl_error *err)
{
    if (old->created > (int64_t)time(NULL) + 1) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "check this machine's clock",
                            "has a self-signature from the future, dated %s",
                            ru_pgp_date(old->created).text);
    }
    while (old->created >= (int64_t)time(NULL)) {
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    }
    *date = (uint32_t)time(NULL);
    return RSAUTL_OK;
}

static bool is_renewed(ru_pgp_subpacket type)
{
    return type == RU_PGP_SUB_CREATED || type == RU_PGP_SUB_LIFETIME ||
           type == RU_PGP_SUB_KEY_LIFETIME || type == RU_PGP_SUB_ISSUER ||
           type == RU_PGP_SUB_ISSUER_ID;
}

/*
 * Copies the hashed subpackets that are not renewed. The back-signature of a signing subkey is
 * verified by itself, so it may come from the unhashed area too.
 */
static void keep_subpackets(const ru_pgp_signature *old, ru_buffer *out)
{
    ru_pgp_subpacket type;
    ru_span whole;
    for (ru_cursor area = ru_cursor_over(old->hashed);
         ru_pgp_subpacket_take(&area, &type, &whole);) {
        ru_buffer_put_span(out, is_renewed(type) ? (ru_span){0} : whole);
    }
    for (ru_cursor area = ru_cursor_over(old->unhashed);
         ru_pgp_subpacket_take(&area, &type, &whole);) {
        ru_buffer_put_span(out, type == RU_PGP_SUB_EMBEDDED ? whole : (ru_span){0});
    }
}

static rsautl_status put_renewed(edit *self, const ru_pgp_signature *old, ru_pgp_component over,
                                 rsautl_error *err)
{
    const ru_pgp_key *primary = self->cert->primary;
    ru_pgp_statement *statement = &self->statement;
    statement->key = primary;
    statement->type = old->type;
    statement->hash = old->hash >= RU_PGP_SHA256 ? old->hash : RU_PGP_SHA512;
    statement->subpackets.length = 0;
    keep_subpackets(old, &statement->subpackets);
    RU_TRY(ru_pgp_lifetime_put(&statement->subpackets, over.subkey != NULL ? over.subkey : primary,
                               self->expires, err));
    /*
     * A user ID that was primary only by having the newest signature must now be marked as such,
     * since all the renewed signatures have the same date.
     */
    if (over.user_id.data != NULL && self->walk->identity_count > 2 &&
        ru_span_equal(over.user_id, self->cert->user_id) &&
        ru_pgp_signature_field(old, RU_PGP_SUB_PRIMARY_USER_ID).data == NULL) {
        ru_pgp_subpacket_put(&statement->subpackets, RU_PGP_SUB_PRIMARY_USER_ID,
                             RU_SPAN_LITERAL("\1"));
    }
    RU_TRY(date_after(old, &statement->created, err));
    return ru_pgp_self_signature_put(self->out, statement, over.subkey, over.user_id, err);
}

static bool is_in_use(const ru_pgp_key *key)
{
    return key->standing.bound && key->standing.revoked_from == RU_PGP_NEVER;
}

/*
 * An expired subkey is retired if a newer one has replaced it. One of another algorithm that
 * expires at the same time does not count as that. An expired ADSK is always retired, since
 * renewing it would give its holder access again.
 */
static bool is_retired(const ru_pgp_key *subkey)
{
    const unsigned uses = subkey->standing.uses;
    bool has_successor = false;
    for (const ru_pgp_key *other = subkey->cert->primary->next; other != NULL;
         other = other->next) {
        has_successor |= is_in_use(other) && other->created > subkey->created &&
                         (other->algorithm == subkey->algorithm ||
                          other->standing.expires > subkey->standing.expires) &&
                         (other->standing.uses & uses) == uses;
    }
    const bool has_expired = subkey->standing.expires <= (uint64_t)time(NULL);
    return !is_in_use(subkey) || (has_expired && (has_successor || (uses & RU_PGP_USE_ADSK) != 0));
}

/* Whether this is the self-signature that counts for its component, which *over then names. */
static rsautl_status counts(edit *self, const ru_pgp_signature *signature, ru_pgp_component *over,
                            bool *found, rsautl_error *err)
{
    ru_pgp_walk *w = self->walk;
    for (size_t i = 0; i < w->identity_count; i++) {
        const ru_pgp_identity *identity = &w->identities[i];
        if (identity->signature.head.data == signature->head.data) {
            *over = (ru_pgp_component){NULL, identity->user_id};
            *found = ru_pgp_signature_end(signature) > (uint64_t)time(NULL) ||
                     ru_span_equal(identity->user_id, self->cert->user_id);
            return RSAUTL_OK;
        }
    }
    *over = w->current;
    *found = false;
    return signature->type == RU_PGP_SIGNS_SUBKEY && over->subkey != NULL &&
                   !is_retired(over->subkey) &&
                   signature->created == over->subkey->standing.bound_at
               ? ru_pgp_walk_verify(w, signature, self->cert->primary, *over, found, err)
               : RSAUTL_OK;
}

static rsautl_status put_extended(edit *self, ru_pgp_tag tag, ru_span body, rsautl_error *err)
{
    ru_pgp_signature signature;
    ru_pgp_component over = {0};
    bool found = false;
    if (tag != RU_PGP_TAG_SIGNATURE) {
        self->walk->current = (ru_pgp_component){.subkey = ru_pgp_cert_subkey(self->cert, body)};
    } else if (ru_pgp_signature_read(body, &signature)) {
        RU_TRY(counts(self, &signature, &over, &found, err));
    }
    /* The old one stays, since some programs judge signed data by the self-signature of its day. */
    ru_pgp_packet_put_span(self->out, tag, body);
    return found ? put_renewed(self, &signature, over, err) : RSAUTL_OK;
}

static rsautl_status extend(edit *self, rsautl_error *err)
{
    ru_pgp_key *primary = self->cert->primary;
    free(self->walk);
    self->walk = NULL;
    RU_TRY(ru_pgp_cert_walk(self->cert, &self->walk, err));
    RU_TRY(ru_pgp_key_check_supported(primary, err));
    if (!is_in_use(primary)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "make a new key", "key %s %s",
                            primary->description,
                            primary->standing.bound ? "is revoked" : "has no valid self-signature");
    }
    if (primary->kind->sign == NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, ELSEWHERE,
                            "key %s is of a kind whose signatures are checked here, but not made",
                            primary->description);
    }
    RU_TRY(ru_pgp_key_unlock(primary, err));
    return put_cert(self, err);
}

rsautl_status ru_pgp_ring_put_extended(ru_buffer *out, const ru_pgp_ring *ring, uint64_t expires,
                                       rsautl_error *err)
{
    edit self = {.out = out, .put = put_extended, .expires = expires};
    return put_ring(&self, ring, extend, err);
}
