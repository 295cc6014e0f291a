/*
 * Works out the standing of a certificate's keys from its self-signatures (RFC 9580, 5.2.3.10 and
 * 10.1). The packets are read twice: first for the bindings, of which the newest valid one on each
 * component counts, and then for the revocations, which count wherever they stand. Anyone can
 * append packets to a certificate, so a signature that does not verify is passed over.
 */
#include "format/pgp/key/validate.h"

#include <stdlib.h>
#include <time.h>

#include "format/pgp/key/revocation.h"

enum {
    FLAG_ADSK = 0x04, /* in the second byte of the key flags */
    REVOKER_START = 2 /* a revoker's class and algorithm, which stand before the fingerprint */
};

static bool is_newer(const ru_pgp_signature *signature, const ru_pgp_signature *than)
{
    return !ru_pgp_signature_exists(than) || signature->created > than->created;
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/*
 * Unlike a revocation, a binding must also keep the rules on dates, versions and hashes. SHA-1 is
 * accepted, because old keys use it.
 */
static rsautl_status verify_binding(ru_pgp_walk *w, const ru_pgp_signature *signature,
                                    const ru_pgp_key *signer, ru_pgp_component over, bool *good,
                                    rsautl_error *err)
{
    *good = false;
    if (signature->unknown_critical != 0 || signature->hash == RU_PGP_MD5 ||
        signature->created < signer->created || !ru_pgp_version_suits(signature, signer) ||
        !ru_pgp_hash_suits(signature->hash, signer)) {
        return RSAUTL_OK;
    }
    return ru_pgp_walk_verify(w, signature, signer, over, good, err);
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
        standing->uses =
            (standing->uses & ru_pgp_first_byte(flags)) | (is_adsk ? RU_PGP_USE_ADSK : 0);
    }
    standing->expires =
        earlier(ru_pgp_end_of(key->created, key_lifetime), ru_pgp_signature_end(signature));
}

/* A signing subkey must sign back, or anyone could claim it and its signatures as their own. */
static rsautl_status check_signs_back(ru_pgp_walk *w, ru_span subpackets, bool *good,
                                      rsautl_error *err)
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

static rsautl_status bind_subkey(ru_pgp_walk *w, const ru_pgp_signature *signature,
                                 rsautl_error *err)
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

/* Each designated revoker is named in a self-signature of its own, so older ones count too. */
static rsautl_status bind_identity(ru_pgp_walk *w, const ru_pgp_signature *signature,
                                   ru_span user_id, rsautl_error *err)
{
    const size_t index = ru_pgp_walk_find_identity(w, user_id);
    const bool is_new = index == w->identity_count;
    const bool supersedes = is_new || is_newer(signature, &w->identities[index].signature);
    bool good = false;
    if (supersedes || ru_pgp_signature_field(signature, RU_PGP_SUB_REVOKER).data != NULL) {
        RU_TRY(verify_binding(w, signature, w->cert->primary, (ru_pgp_component){NULL, user_id},
                              &good, err));
    }
    if (good && supersedes) {
        w->identities[index] = (ru_pgp_identity){user_id, *signature};
        w->identity_count += is_new;
    }
    ru_cursor area = ru_cursor_over(signature->hashed);
    ru_span revoker;
    while (good && ru_pgp_subpacket_next(&area, RU_PGP_SUB_REVOKER, &revoker)) {
        const bool is_whole = revoker.length == REVOKER_START + RU_PGP_FINGERPRINT_SIZE ||
                              revoker.length == REVOKER_START + RU_PGP_FINGERPRINT_MAX;
        if (is_whole && w->revoker_count < RU_PGP_REVOKERS_MAX) {
            w->revokers[w->revoker_count++] = ru_pgp_id_in(ru_span_after(revoker, REVOKER_START));
        }
    }
    return RSAUTL_OK;
}

static rsautl_status on_binding(ru_pgp_walk *w, const ru_pgp_signature *signature,
                                rsautl_error *err)
{
    const ru_pgp_signature_type type = signature->type;
    if (!ru_pgp_may_be_issuer(w->cert->primary, signature->issuer)) {
        return RSAUTL_OK;
    }
    if (type == RU_PGP_SIGNS_KEY) {
        return bind_identity(w, signature, (ru_span){0}, err);
    }
    if (type >= RU_PGP_SIGNS_USER_ID_FIRST && type <= RU_PGP_SIGNS_USER_ID &&
        w->current.user_id.data != NULL) {
        return bind_identity(w, signature, w->current.user_id, err);
    }
    return type == RU_PGP_SIGNS_SUBKEY && w->current.subkey != NULL ? bind_subkey(w, signature, err)
                                                                    : RSAUTL_OK;
}

/* A current self-signature outranks an expired one, and then the mark of the primary user ID. */
static unsigned rank(const ru_pgp_signature *signature, uint64_t now)
{
    const bool is_marked =
        ru_pgp_first_byte(ru_pgp_signature_field(signature, RU_PGP_SUB_PRIMARY_USER_ID)) != 0;
    return ru_pgp_signature_exists(signature)
               ? 1U + (ru_pgp_signature_end(signature) > now ? 2 : 0) + is_marked
               : 0;
}

/*
 * The primary user ID's self-signature gives the key's properties, unless a direct-key signature is
 * newer.
 */
static void conclude_primary(const ru_pgp_walk *w)
{
    static const ru_pgp_signature none = {0};
    const uint64_t now = (uint64_t)time(NULL);
    ru_pgp_cert *cert = w->cert;
    const ru_pgp_signature *direct = &w->identities[0].signature;
    const ru_pgp_signature *named = &none;
    for (size_t i = 1; i < w->identity_count; i++) {
        const ru_pgp_signature *other = &w->identities[i].signature;
        const bool wins_tie = ru_pgp_signature_exists(other) && is_newer(other, named);
        if (rank(other, now) + wins_tie > rank(named, now)) {
            named = other;
            cert->user_id = w->identities[i].user_id;
        }
    }
    /* A version 6 key needs its direct-key signature, or that could be stripped of its expiry. */
    const bool is_v6 = cert->primary->version == 6;
    const bool direct_has_expired = ru_pgp_signature_end(direct) <= now;
    if (!is_v6 && ru_pgp_signature_exists(named) && direct_has_expired) {
        direct = &none;
    }
    if (is_v6 && ru_pgp_signature_end(named) <= now) {
        named = &none;
    }
    if (ru_pgp_signature_exists(direct) || (ru_pgp_signature_exists(named) && !is_v6)) {
        const bool direct_leads =
            ru_pgp_signature_exists(direct) && (is_newer(direct, named) || direct_has_expired);
        apply_binding(cert->primary, direct_leads ? direct : named, direct_leads ? named : direct);
        const ru_span features = field_or(named, direct, RU_PGP_SUB_FEATURES);
        cert->preferences = (ru_pgp_preferences){
            .ciphers = field_or(named, direct, RU_PGP_SUB_CIPHERS),
            .hashes = field_or(named, direct, RU_PGP_SUB_HASHES),
            .compressions = field_or(named, direct, RU_PGP_SUB_COMPRESSIONS),
            .ocb = (ru_pgp_first_byte(features) & RU_PGP_FEATURE_OCB) != 0,
            .seipd2 = features.data != NULL
                          ? (ru_pgp_first_byte(features) & RU_PGP_FEATURE_SEIPD2) != 0
                          : is_v6,
            .aead_suites = field_or(named, direct, RU_PGP_SUB_AEAD_SUITES)};
    } else if (cert->is_bare) {
        apply_binding(cert->primary, &none, &none);
        cert->primary->standing.uses &= ~(unsigned)RU_PGP_USE_AUTHENTICATE;
        cert->preferences = ru_pgp_default_preferences;
    }
}

static rsautl_status validate(ru_pgp_walk *w, rsautl_error *err)
{
    ru_pgp_key *primary = w->cert->primary;
    w->cert->has_unchecked_revocation = false;
    primary->standing = (ru_pgp_standing){.expires = RU_PGP_NEVER, .revoked_from = RU_PGP_NEVER};
    for (ru_pgp_key *key = primary->next; key != NULL; key = key->next) {
        key->standing = primary->standing;
    }
    RU_TRY(ru_pgp_walk_signatures(w, on_binding, err));
    RU_TRY(ru_pgp_walk_signatures(w, ru_pgp_apply_revocation, err));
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

rsautl_status ru_pgp_cert_walk(ru_pgp_cert *cert, ru_pgp_walk **walk, rsautl_error *err)
{
    ru_pgp_walk *w = *walk = calloc(1, sizeof *w);
    if (w == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    w->cert = cert;
    w->identity_count = 1;
    return ru_about(cert->file, validate(w, err), err);
}

rsautl_status ru_pgp_cert_validate(ru_pgp_cert *cert, rsautl_error *err)
{
    ru_pgp_walk *w = NULL;
    const rsautl_status status = cert->validated ? RSAUTL_OK : ru_pgp_cert_walk(cert, &w, err);
    free(w);
    return status;
}
