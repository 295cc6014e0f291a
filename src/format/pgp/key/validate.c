/*
 * Reading a certificate's self-signatures. Of those on one user ID or subkey the newest that
 * verifies counts. Anyone can append packets to a certificate, so what fails is passed over.
 */
#include "format/pgp/key/cert.h"
#include "format/pgp/key/signature.h"

enum {
    REASON_SUPERSEDED = 1,
    REASON_RETIRED = 3
};

typedef struct walk {
    ru_pgp_cert *cert;
    size_t checks;
    ru_buffer hashed; /* what the signature at hand is over */

    /* What the signatures at hand belong to: one of these, or neither. */
    ru_pgp_key *subkey;
    ru_span user_id;

    /* The signatures that count so far. One that is still missing is {0}. */
    ru_pgp_signature on_user_id; /* the one at hand */
    ru_pgp_signature on_newest;  /* across user IDs: gives the expiry and the uses */
    ru_pgp_signature on_primary; /* on the primary user ID: gives the preferences */
    ru_pgp_signature on_key;     /* gives what the two above leave out */
} walk;

static bool exists(const ru_pgp_signature *signature)
{
    return signature->head.length > 0;
}

static bool is_newer(const ru_pgp_signature *signature, const ru_pgp_signature *than)
{
    return !exists(than) || signature->created > than->created;
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static unsigned first_byte(ru_span field)
{
    return field.length > 0 ? field.data[0] : 0;
}

/* Whether `signer` made the signature, over the primary key and the subkey or user ID given. */
static rsautl_status verify(walk *w, const ru_pgp_signature *signature, const ru_pgp_key *signer,
                            const ru_pgp_key *subkey, ru_span user_id, bool *good,
                            rsautl_error *err)
{
    *good = false;
    if (signature->unknown_critical != 0 || signature->hash == RU_PGP_MD5 ||
        ru_pgp_hash_md(signature->hash) == NULL ||
        !ru_span_starts_with(ru_pgp_key_id(signer), signature->issuer)) {
        return RSAUTL_OK;
    }
    if (++w->checks > RU_PGP_CHECKS_MAX) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "export it with gpg --export-options export-minimal --export",
                            "key %s has more than %d self-signatures to check",
                            w->cert->primary->description, RU_PGP_CHECKS_MAX);
    }
    w->hashed.length = 0;
    ru_pgp_key_put_hashed(&w->hashed, w->cert->primary);
    if (subkey != NULL) {
        ru_pgp_key_put_hashed(&w->hashed, subkey);
    } else if (user_id.data != NULL) {
        ru_pgp_user_id_put_hashed(&w->hashed, user_id);
    }
    RU_TRY(ru_buffer_check(&w->hashed, err));
    const ru_span hashed = ru_buffer_span(&w->hashed);
    EVP_MD_CTX *data = NULL;
    RU_TRY(ru_pgp_hash_start_with(signature->hash, &hashed, 1, &data, err));
    const rsautl_status status = ru_pgp_signature_check(signature, signer, data, good, err);
    EVP_MD_CTX_free(data);
    return status;
}

static ru_span field_or(const ru_pgp_signature *signature, const ru_pgp_signature *fallback,
                        ru_pgp_subpacket type)
{
    const ru_span field = ru_pgp_signature_field(signature, type);
    return field.data != NULL ? field : ru_pgp_signature_field(fallback, type);
}

static void apply_binding(ru_pgp_key *key, const ru_pgp_signature *signature,
                          const ru_pgp_signature *fallback)
{
    const ru_span flags = field_or(signature, fallback, RU_PGP_SUB_KEY_FLAGS);
    const ru_span key_lifetime = field_or(signature, fallback, RU_PGP_SUB_KEY_LIFETIME);
    const ru_span lifetime = ru_pgp_signature_field(signature, RU_PGP_SUB_LIFETIME);
    ru_pgp_standing *standing = &key->standing;
    standing->bound = true;
    standing->bound_at = signature->created;
    standing->uses = ru_pgp_algorithm_uses(key->algorithm);
    if (flags.data != NULL) {
        standing->uses &= first_byte(flags);
    }
    standing->expires = earlier(ru_pgp_end_of(key->created, key_lifetime),
                                ru_pgp_end_of(signature->created, lifetime));
}

/* A signing subkey must sign back, or anyone could claim it and its signatures as their own. */
static rsautl_status check_signs_back(walk *w, ru_span subpackets, bool *good, rsautl_error *err)
{
    ru_cursor area = ru_cursor_over(subpackets);
    ru_span body;
    while (!*good && ru_pgp_subpacket_next(&area, RU_PGP_SUB_EMBEDDED, &body)) {
        ru_pgp_signature back;
        if (ru_pgp_signature_read(body, &back) && back.type == RU_PGP_SIGNS_BACK) {
            RU_TRY(verify(w, &back, w->subkey, w->subkey, (ru_span){0}, good, err));
        }
    }
    return RSAUTL_OK;
}

static rsautl_status on_binding(walk *w, const ru_pgp_signature *signature, rsautl_error *err)
{
    ru_pgp_standing *standing = &w->subkey->standing;
    bool good = false;
    if (!standing->bound || signature->created > standing->bound_at) {
        RU_TRY(verify(w, signature, w->cert->primary, w->subkey, (ru_span){0}, &good, err));
    }
    if (!good) {
        return RSAUTL_OK;
    }
    apply_binding(w->subkey, signature, signature);
    if ((standing->uses & RU_PGP_USE_SIGN) != 0) {
        bool signs_back = false;
        RU_TRY(check_signs_back(w, signature->hashed, &signs_back, err));
        RU_TRY(check_signs_back(w, signature->unhashed, &signs_back, err));
        if (!signs_back) {
            standing->uses &= ~(unsigned)RU_PGP_USE_SIGN;
        }
    }
    return RSAUTL_OK;
}

/* Of `subkey`, or of the primary key if that is NULL. */
static rsautl_status on_revocation(walk *w, const ru_pgp_signature *signature, ru_pgp_key *subkey,
                                   rsautl_error *err)
{
    ru_pgp_standing *standing = &(subkey != NULL ? subkey : w->cert->primary)->standing;
    const unsigned reason = first_byte(ru_pgp_signature_field(signature, RU_PGP_SUB_REASON));
    const bool retires = reason == REASON_SUPERSEDED || reason == REASON_RETIRED;
    const uint64_t from = retires ? signature->created : 0;
    bool good = false;
    if (from < standing->revoked_from) {
        RU_TRY(verify(w, signature, w->cert->primary, subkey, (ru_span){0}, &good, err));
    }
    if (good) {
        standing->revoked_from = from;
    }
    return RSAUTL_OK;
}

static rsautl_status keep_if_newer(walk *w, const ru_pgp_signature *signature, ru_span user_id,
                                   ru_pgp_signature *kept, rsautl_error *err)
{
    const bool wins_tie = signature->type == RU_PGP_REVOKES_USER_ID &&
                          kept->type != signature->type && signature->created == kept->created;
    bool good = false;
    if (is_newer(signature, kept) || wins_tie) {
        RU_TRY(verify(w, signature, w->cert->primary, NULL, user_id, &good, err));
    }
    if (good) {
        *kept = *signature;
    }
    return RSAUTL_OK;
}

static rsautl_status on_signature(walk *w, ru_span body, rsautl_error *err)
{
    ru_pgp_signature signature;
    if (!ru_pgp_signature_read(body, &signature)) {
        return RSAUTL_OK;
    }
    const ru_pgp_signature_type type = signature.type;
    /* These two count anywhere, since people append a revocation certificate to the file. */
    if (type == RU_PGP_REVOKES_KEY) {
        return on_revocation(w, &signature, NULL, err);
    }
    if (type == RU_PGP_SIGNS_KEY) {
        return keep_if_newer(w, &signature, (ru_span){0}, &w->on_key, err);
    }
    if (w->subkey != NULL && type == RU_PGP_SIGNS_SUBKEY) {
        return on_binding(w, &signature, err);
    }
    if (w->subkey != NULL && type == RU_PGP_REVOKES_SUBKEY) {
        return on_revocation(w, &signature, w->subkey, err);
    }
    const bool certifies = type >= RU_PGP_SIGNS_USER_ID_FIRST && type <= RU_PGP_SIGNS_USER_ID;
    if (w->user_id.data != NULL && (certifies || type == RU_PGP_REVOKES_USER_ID)) {
        return keep_if_newer(w, &signature, w->user_id, &w->on_user_id, err);
    }
    return RSAUTL_OK;
}

static bool marks_primary(const ru_pgp_signature *signature)
{
    return first_byte(ru_pgp_signature_field(signature, RU_PGP_SUB_PRIMARY_USER_ID)) != 0;
}

static void leave_component(walk *w)
{
    const ru_pgp_signature *signature = &w->on_user_id;
    if (exists(signature) && signature->type != RU_PGP_REVOKES_USER_ID) {
        if (is_newer(signature, &w->on_newest)) {
            w->on_newest = *signature;
        }
        const bool alike = marks_primary(signature) == marks_primary(&w->on_primary);
        if (alike ? is_newer(signature, &w->on_primary) : marks_primary(signature)) {
            w->on_primary = *signature;
            w->cert->user_id = w->user_id;
        }
    }
    w->on_user_id = (ru_pgp_signature){0};
    w->user_id = (ru_span){0};
    w->subkey = NULL;
}

static ru_pgp_key *find_subkey(const ru_pgp_cert *cert, ru_span packet)
{
    ru_pgp_key *key = cert->primary->next;
    while (key != NULL && !ru_span_starts_with(packet, key->body)) {
        key = key->next;
    }
    return key;
}

static rsautl_status walk_copy(walk *w, ru_span packets, rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(packets);
    ru_pgp_tag tag;
    ru_span body;
    while (ru_pgp_packet_read(&in, &tag, &body)) {
        if (tag == RU_PGP_TAG_SIGNATURE) {
            RU_TRY(on_signature(w, body, err));
        } else if (tag != RU_PGP_TAG_TRUST) {
            leave_component(w);
        }
        if (tag == RU_PGP_TAG_USER_ID && body.length <= RU_PGP_USER_ID_MAX) {
            w->user_id = body;
        } else if (ru_pgp_tag_is_key(tag)) {
            w->subkey = find_subkey(w->cert, body);
        }
    }
    leave_component(w);
    return RSAUTL_OK;
}

static void conclude(const walk *w)
{
    ru_pgp_cert *cert = w->cert;
    ru_pgp_standing *primary = &cert->primary->standing;
    if (exists(&w->on_newest) || exists(&w->on_key)) {
        const ru_pgp_signature *preferred = &w->on_primary;
        const unsigned features = first_byte(field_or(preferred, &w->on_key, RU_PGP_SUB_FEATURES));
        apply_binding(cert->primary, exists(&w->on_newest) ? &w->on_newest : &w->on_key,
                      &w->on_key);
        cert->preferences = (ru_pgp_preferences){
            .ciphers = field_or(preferred, &w->on_key, RU_PGP_SUB_CIPHERS),
            .hashes = field_or(preferred, &w->on_key, RU_PGP_SUB_HASHES),
            .compressions = field_or(preferred, &w->on_key, RU_PGP_SUB_COMPRESSIONS),
            .ocb = (features & RU_PGP_FEATURE_OCB) != 0};
    } else if (cert->is_bare) {
        apply_binding(cert->primary, &w->on_key, &w->on_key);
        primary->uses &= ~(unsigned)RU_PGP_USE_AUTHENTICATE;
        cert->preferences = ru_pgp_default_preferences;
    }
    for (ru_pgp_key *key = cert->primary->next; key != NULL; key = key->next) {
        key->standing.bound = key->standing.bound && primary->bound;
        key->standing.expires = earlier(key->standing.expires, primary->expires);
        key->standing.revoked_from = earlier(key->standing.revoked_from, primary->revoked_from);
    }
    cert->validated = true;
}

rsautl_status ru_pgp_cert_validate(ru_pgp_cert *cert, rsautl_error *err)
{
    if (cert->validated) {
        return RSAUTL_OK;
    }
    const ru_pgp_standing unbound = {.expires = RU_PGP_NEVER, .revoked_from = RU_PGP_NEVER};
    cert->primary->standing = unbound;
    for (ru_pgp_key *key = cert->primary->next; key != NULL; key = key->next) {
        key->standing = unbound;
    }
    walk w = {.cert = cert};
    rsautl_status status = RSAUTL_OK;
    for (const ru_pgp_copy *copy = cert->copies; status == RSAUTL_OK && copy != NULL;
         copy = copy->next) {
        status = walk_copy(&w, copy->packets, err);
    }
    if (status == RSAUTL_OK) {
        conclude(&w);
    }
    ru_buffer_free(&w.hashed);
    return ru_about(cert->file, status, err);
}
