/*
 * Works out the standing of a certificate's keys from its self-signatures (RFC 9580, 5.2.3.10 and
 * 10.1). The packets are read twice: first for the bindings, of which the newest valid one on each
 * component counts, and then for the revocations, which count wherever they stand. Anyone can
 * append packets to a certificate, so a signature that does not verify is passed over.
 */
#include "format/pgp/key/cert.h"

#include <stdlib.h>
#include <time.h>

#include "format/pgp/key/key_packet.h"
#include "rsautl/format.h"

enum {
    REASON_SUPERSEDED = 1,
    REASON_RETIRED = 3,
    FLAG_ADSK = 0x04, /* in the second byte of the key flags */
    REVOKER_SIZE = 22 /* class | algorithm | version 4 fingerprint */
};

/* What a signature covers beside the primary key: a subkey, a user ID, or neither. */
typedef struct component {
    ru_pgp_key *subkey;
    ru_span user_id;
} component;

/* A user ID with its newest self-signature, which is {0} if there is none or it is revoked. */
typedef struct identity {
    ru_span user_id;
    ru_pgp_signature signature;
} identity;

typedef struct walk {
    ru_pgp_cert *cert;
    size_t checks;
    component current;                     /* the one that the packet at hand follows */
    ru_span revokers[RU_PGP_REVOKERS_MAX]; /* the key IDs of the designated revokers */
    size_t revoker_count;
    /* The first has no user ID and holds the direct-key signature. Each other one cost a check. */
    size_t identity_count;
    identity identities[1 + RU_PGP_CHECKS_MAX];
} walk;

static const uint8_t default_ciphers[] = {
    RSAUTL_CIPHER_AES256,      RSAUTL_CIPHER_AES192,      RSAUTL_CIPHER_AES128,
    RSAUTL_CIPHER_TWOFISH,     RSAUTL_CIPHER_CAMELLIA256, RSAUTL_CIPHER_CAMELLIA192,
    RSAUTL_CIPHER_CAMELLIA128, RSAUTL_CIPHER_3DES,        RSAUTL_CIPHER_CAST5,
    RSAUTL_CIPHER_BLOWFISH,    RSAUTL_CIPHER_IDEA};
static const uint8_t default_hashes[] = {RU_PGP_SHA256, RU_PGP_SHA512, RU_PGP_SHA384,
                                         RU_PGP_SHA224};
static const uint8_t default_compressions[] = {RU_PGP_ZLIB, RU_PGP_ZIP, RU_PGP_BZIP2,
                                               RU_PGP_UNCOMPRESSED};

const ru_pgp_preferences ru_pgp_default_preferences = {
    .ciphers = {default_ciphers, sizeof default_ciphers},
    .hashes = {default_hashes, sizeof default_hashes},
    .compressions = {default_compressions, sizeof default_compressions},
    .ocb = true};

static const component primary_alone = {0};

ru_pgp_cert *ru_pgp_cert_issuer(ru_pgp_cert *cert, ru_span issuer)
{
    while (cert != NULL && !ru_pgp_may_be_issuer(cert->primary, issuer)) {
        cert = cert->next;
    }
    return cert;
}

static bool exists(const ru_pgp_signature *signature)
{
    return signature->version != 0;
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

/* Checks the mathematics only, which is all that a revocation has to pass. */
static rsautl_status verify(walk *w, const ru_pgp_signature *signature, const ru_pgp_key *signer,
                            component over, bool *good, rsautl_error *err)
{
    *good = false;
    if (ru_pgp_hash_md(signature->hash) == NULL ||
        !ru_pgp_may_be_issuer(signer, signature->issuer)) {
        return RSAUTL_OK;
    }
    if (++w->checks > RU_PGP_CHECKS_MAX) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "export it with gpg --export-options export-minimal --export",
                            "key %s has more than %d self-signatures to check",
                            w->cert->primary->description, RU_PGP_CHECKS_MAX);
    }
    EVP_MD_CTX *data = NULL;
    RU_TRY(
        ru_pgp_hash_component(signature, w->cert->primary, over.subkey, over.user_id, &data, err));
    const rsautl_status status =
        ru_pgp_signature_check(signature, signer, data, (ru_span){0}, good, err);
    EVP_MD_CTX_free(data);
    return status;
}

/* A signature that grants something must also keep the rules. SHA-1 passes, as old keys have it. */
static rsautl_status verify_binding(walk *w, const ru_pgp_signature *signature,
                                    const ru_pgp_key *signer, component over, bool *good,
                                    rsautl_error *err)
{
    *good = false;
    if (signature->unknown_critical != 0 || signature->hash == RU_PGP_MD5 ||
        signature->created < signer->created ||
        ru_pgp_signature_misfit(signature, signer) != NULL) {
        return RSAUTL_OK;
    }
    return verify(w, signature, signer, over, good, err);
}

static ru_span field_or(const ru_pgp_signature *signature, const ru_pgp_signature *fallback,
                        ru_pgp_subpacket type)
{
    const ru_span field = ru_pgp_signature_field(signature, type);
    return field.data != NULL ? field : ru_pgp_signature_field(fallback, type);
}

/* `fallback` gives what `signature` leaves out. */
static void apply_binding(ru_pgp_key *key, const ru_pgp_signature *signature,
                          const ru_pgp_signature *fallback)
{
    const ru_span flags = field_or(signature, fallback, RU_PGP_SUB_KEY_FLAGS);
    const ru_span key_lifetime = field_or(signature, fallback, RU_PGP_SUB_KEY_LIFETIME);
    ru_pgp_standing *standing = &key->standing;
    standing->bound = true;
    standing->bound_at = signature->created;
    standing->uses = ru_pgp_algorithm_uses(key->algorithm);
    const bool is_adsk = (standing->uses & RU_PGP_USE_ENCRYPT) != 0 && key != key->cert->primary &&
                         flags.length > 1 && (flags.data[1] & FLAG_ADSK) != 0;
    if (flags.data != NULL) {
        standing->uses = (standing->uses & first_byte(flags)) | (is_adsk ? RU_PGP_USE_ADSK : 0);
    }
    standing->expires =
        earlier(ru_pgp_end_of(key->created, key_lifetime), ru_pgp_signature_end(signature));
}

/* A signing subkey must sign back, or anyone could claim it and its signatures as their own. */
static rsautl_status check_signs_back(walk *w, ru_span subpackets, bool *good, rsautl_error *err)
{
    ru_cursor area = ru_cursor_over(subpackets);
    ru_span body;
    while (!*good && ru_pgp_subpacket_next(&area, RU_PGP_SUB_EMBEDDED, &body)) {
        ru_pgp_signature back;
        if (ru_pgp_signature_read(body, &back) && back.type == RU_PGP_SIGNS_BACK) {
            RU_TRY(verify_binding(w, &back, w->current.subkey, w->current, good, err));
        }
    }
    return RSAUTL_OK;
}

static rsautl_status bind_subkey(walk *w, const ru_pgp_signature *signature, rsautl_error *err)
{
    ru_pgp_key *subkey = w->current.subkey;
    ru_pgp_standing *standing = &subkey->standing;
    /* RFC 9580, 10.1.1 and 10.1.3, and RFC 9980, 7.2. */
    const bool is_allowed = (subkey->version == 6) == (w->cert->primary->version == 6) &&
                            (subkey->post_quantum == NULL || signature->hash >= RU_PGP_SHA256);
    bool good = false;
    if (is_allowed && (!standing->bound || signature->created > standing->bound_at)) {
        RU_TRY(verify_binding(w, signature, w->cert->primary, w->current, &good, err));
    }
    if (!good) {
        return RSAUTL_OK;
    }
    apply_binding(subkey, signature, signature);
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

/* Gives identity_count for a user ID that has no valid self-signature so far. */
static size_t find_identity(const walk *w, ru_span user_id)
{
    size_t index = user_id.data != NULL;
    while (index > 0 && index < w->identity_count &&
           !ru_span_equal(w->identities[index].user_id, user_id)) {
        index++;
    }
    return index;
}

/* Each designated revoker is named in a self-signature of its own, so older ones count too. */
static rsautl_status bind_identity(walk *w, const ru_pgp_signature *signature, ru_span user_id,
                                   rsautl_error *err)
{
    const size_t index = find_identity(w, user_id);
    const bool is_new = index == w->identity_count;
    const bool supersedes = is_new || is_newer(signature, &w->identities[index].signature);
    bool good = false;
    if (supersedes || ru_pgp_signature_field(signature, RU_PGP_SUB_REVOKER).data != NULL) {
        RU_TRY(
            verify_binding(w, signature, w->cert->primary, (component){NULL, user_id}, &good, err));
    }
    if (good && supersedes) {
        w->identities[index] = (identity){user_id, *signature};
        w->identity_count += is_new;
    }
    ru_cursor area = ru_cursor_over(signature->hashed);
    ru_span revoker;
    while (good && ru_pgp_subpacket_next(&area, RU_PGP_SUB_REVOKER, &revoker)) {
        if (revoker.length == REVOKER_SIZE && w->revoker_count < RU_PGP_REVOKERS_MAX) {
            w->revokers[w->revoker_count++] =
                ru_span_after(revoker, REVOKER_SIZE - RU_PGP_KEY_ID_SIZE);
        }
    }
    return RSAUTL_OK;
}

static rsautl_status on_binding(walk *w, const ru_pgp_signature *signature, rsautl_error *err)
{
    const ru_pgp_signature_type type = signature->type;
    if (!ru_pgp_may_be_issuer(w->cert->primary, signature->issuer)) {
        return RSAUTL_OK;
    }
    if (type == RU_PGP_SIGNS_KEY) {
        return bind_identity(w, signature, primary_alone.user_id, err);
    }
    if (type >= RU_PGP_SIGNS_USER_ID_FIRST && type <= RU_PGP_SIGNS_USER_ID &&
        w->current.user_id.data != NULL) {
        return bind_identity(w, signature, w->current.user_id, err);
    }
    return type == RU_PGP_SIGNS_SUBKEY && w->current.subkey != NULL ? bind_subkey(w, signature, err)
                                                                    : RSAUTL_OK;
}

/* Tries the user ID that the revocation follows, and then the others. */
static rsautl_status revoke_identity(walk *w, const ru_pgp_signature *signature, rsautl_error *err)
{
    const size_t first = find_identity(w, w->current.user_id);
    bool good = false;
    for (size_t i = 0; !good && i < w->identity_count; i++) {
        identity *target = &w->identities[(first + i) % w->identity_count];
        if (exists(&target->signature) && signature->created >= target->signature.created) {
            RU_TRY(verify(w, signature, w->cert->primary, (component){NULL, target->user_id}, &good,
                          err));
        }
        if (good) {
            target->signature = (ru_pgp_signature){0};
        }
    }
    return RSAUTL_OK;
}

static rsautl_status try_to_revoke(walk *w, const ru_pgp_signature *signature,
                                   const ru_pgp_key *revoker, ru_pgp_key *key, bool *good,
                                   rsautl_error *err)
{
    const unsigned reason = first_byte(ru_pgp_signature_field(signature, RU_PGP_SUB_REASON));
    const bool retires = reason == REASON_SUPERSEDED || reason == REASON_RETIRED;
    const uint64_t from = retires ? signature->created : 0;
    const bool is_primary = key == w->cert->primary;
    /* A repeated revocation of a subkey is verified all the same, as that ends the search. */
    if (!is_primary || from < key->standing.revoked_from) {
        RU_TRY(verify(w, signature, revoker, (component){.subkey = is_primary ? NULL : key}, good,
                      err));
    }
    if (*good) {
        key->standing.revoked_from = earlier(key->standing.revoked_from, from);
    }
    return RSAUTL_OK;
}

/* Of subkeys it tries the one that the revocation follows, and then the others. */
static rsautl_status revoke_key(walk *w, const ru_pgp_signature *signature,
                                const ru_pgp_key *revoker, rsautl_error *err)
{
    ru_pgp_key *primary = w->cert->primary;
    bool good = false;
    if (revoker == NULL || ru_pgp_hash_md(signature->hash) == NULL) {
        w->cert->has_unchecked_revocation = true;
        return RSAUTL_OK;
    }
    if (signature->type == RU_PGP_REVOKES_KEY) {
        return try_to_revoke(w, signature, revoker, primary, &good, err);
    }
    if (w->current.subkey != NULL) {
        RU_TRY(try_to_revoke(w, signature, revoker, w->current.subkey, &good, err));
    }
    for (ru_pgp_key *key = primary->next; !good && key != NULL; key = key->next) {
        if (key != w->current.subkey) {
            RU_TRY(try_to_revoke(w, signature, revoker, key, &good, err));
        }
    }
    return RSAUTL_OK;
}

static rsautl_status on_revocation(walk *w, const ru_pgp_signature *signature, rsautl_error *err)
{
    const bool is_own = ru_pgp_may_be_issuer(w->cert->primary, signature->issuer);
    if (!ru_pgp_revokes_a_key(signature)) {
        return is_own && signature->type == RU_PGP_REVOKES_USER_ID
                   ? revoke_identity(w, signature, err)
                   : RSAUTL_OK;
    }
    if (is_own) {
        return revoke_key(w, signature, w->cert->primary, err);
    }
    for (size_t i = 0; i < w->revoker_count; i++) {
        if (ru_span_equal(w->revokers[i], signature->issuer)) {
            const ru_pgp_cert *revoker = ru_pgp_cert_issuer(w->cert->first, signature->issuer);
            return revoke_key(w, signature, revoker != NULL ? revoker->primary : NULL, err);
        }
    }
    return RSAUTL_OK;
}

static rsautl_status enter_component(walk *w, ru_pgp_tag tag, ru_span body, rsautl_error *err)
{
    w->current = primary_alone;
    if (!ru_pgp_tag_is_of_certificate(tag)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "export the key again",
                            "key %s has a packet of type %u, which is critical and has no place "
                            "in a certificate",
                            w->cert->primary->description, (unsigned)tag);
    }
    if (tag == RU_PGP_TAG_USER_ID && body.length <= RU_PGP_USER_ID_MAX) {
        w->current.user_id = body;
    } else if (ru_pgp_tag_is_key(tag)) {
        ru_pgp_key *key = w->cert->primary->next;
        while (key != NULL && !ru_span_starts_with(body, key->body)) {
            key = key->next;
        }
        w->current.subkey = key;
    }
    return RSAUTL_OK;
}

typedef rsautl_status (*signature_fn)(walk *w, const ru_pgp_signature *signature,
                                      rsautl_error *err);

static rsautl_status for_each_signature(walk *w, signature_fn act, rsautl_error *err)
{
    for (const ru_pgp_copy *copy = w->cert->copies; copy != NULL; copy = copy->next) {
        ru_cursor in = ru_cursor_over(copy->packets);
        ru_pgp_tag tag;
        ru_span body;
        ru_pgp_signature signature;
        while (ru_pgp_certificate_next(&in, &tag, &body)) {
            if (tag != RU_PGP_TAG_SIGNATURE) {
                RU_TRY(enter_component(w, tag, body, err));
            } else if (ru_pgp_signature_read(body, &signature)) {
                RU_TRY(act(w, &signature, err));
            }
        }
    }
    return RSAUTL_OK;
}

/* A current self-signature outranks an expired one, and then the mark of the primary user ID. */
static unsigned rank(const ru_pgp_signature *signature, uint64_t now)
{
    const bool is_marked =
        first_byte(ru_pgp_signature_field(signature, RU_PGP_SUB_PRIMARY_USER_ID)) != 0;
    return exists(signature) ? 1U + (ru_pgp_signature_end(signature) > now ? 2 : 0) + is_marked : 0;
}

/* The primary user ID speaks for the key, unless a direct-key signature is newer. */
static void conclude_primary(const walk *w)
{
    static const ru_pgp_signature none = {0};
    const uint64_t now = (uint64_t)time(NULL);
    ru_pgp_cert *cert = w->cert;
    const ru_pgp_signature *direct = &w->identities[0].signature;
    const ru_pgp_signature *named = &none;
    for (size_t i = 1; i < w->identity_count; i++) {
        const ru_pgp_signature *other = &w->identities[i].signature;
        const bool wins_tie = exists(other) && is_newer(other, named);
        if (rank(other, now) + wins_tie > rank(named, now)) {
            named = other;
            cert->user_id = w->identities[i].user_id;
        }
    }
    /* A version 6 key needs its direct-key signature, or that could be stripped of its expiry. */
    const bool is_v6 = cert->primary->version == 6;
    const bool direct_has_expired = ru_pgp_signature_end(direct) <= now;
    if (!is_v6 && exists(named) && direct_has_expired) {
        direct = &none;
    }
    if (is_v6 && ru_pgp_signature_end(named) <= now) {
        named = &none;
    }
    if (exists(direct) || (exists(named) && !is_v6)) {
        const bool direct_leads = exists(direct) && (is_newer(direct, named) || direct_has_expired);
        apply_binding(cert->primary, direct_leads ? direct : named, direct_leads ? named : direct);
        const ru_span features = field_or(named, direct, RU_PGP_SUB_FEATURES);
        cert->preferences = (ru_pgp_preferences){
            .ciphers = field_or(named, direct, RU_PGP_SUB_CIPHERS),
            .hashes = field_or(named, direct, RU_PGP_SUB_HASHES),
            .compressions = field_or(named, direct, RU_PGP_SUB_COMPRESSIONS),
            .ocb = (first_byte(features) & RU_PGP_FEATURE_OCB) != 0,
            .seipd2 =
                features.data != NULL ? (first_byte(features) & RU_PGP_FEATURE_SEIPD2) != 0 : is_v6,
            .aead_suites = field_or(named, direct, RU_PGP_SUB_AEAD_SUITES)};
    } else if (cert->is_bare) {
        apply_binding(cert->primary, &none, &none);
        cert->primary->standing.uses &= ~(unsigned)RU_PGP_USE_AUTHENTICATE;
        cert->preferences = ru_pgp_default_preferences;
    }
}

static rsautl_status validate(walk *w, rsautl_error *err)
{
    ru_pgp_key *primary = w->cert->primary;
    w->cert->has_unchecked_revocation = false;
    for (ru_pgp_key *key = primary; key != NULL; key = key->next) {
        key->standing = (ru_pgp_standing){.expires = RU_PGP_NEVER, .revoked_from = RU_PGP_NEVER};
    }
    RU_TRY(for_each_signature(w, on_binding, err));
    RU_TRY(for_each_signature(w, on_revocation, err));
    conclude_primary(w);
    for (ru_pgp_key *key = primary->next; key != NULL; key = key->next) {
        ru_pgp_standing *standing = &key->standing;
        standing->bound = standing->bound && primary->standing.bound;
        standing->expires = earlier(standing->expires, primary->standing.expires);
        standing->revoked_from = earlier(standing->revoked_from, primary->standing.revoked_from);
    }
    w->cert->validated = true;
    return RSAUTL_OK;
}

rsautl_status ru_pgp_cert_validate(ru_pgp_cert *cert, rsautl_error *err)
{
    if (cert->validated) {
        return RSAUTL_OK;
    }
    walk *w = calloc(1, sizeof *w);
    if (w == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    w->cert = cert;
    w->identity_count = 1;
    const rsautl_status status = validate(w, err);
    free(w);
    return ru_about(cert->file, status, err);
}
