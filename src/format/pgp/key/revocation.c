#include "format/pgp/key/revocation.h"

enum {
    REASON_SUPERSEDED = 1,
    REASON_RETIRED = 3
};

/* Tries the user ID that the revocation follows, and then the others. */
static rsautl_status revoke_identity(ru_pgp_walk *w, const ru_pgp_signature *signature,
                                     rsautl_error *err)
{
    const size_t first = ru_pgp_walk_find_identity(w, w->current.user_id);
    bool good = false;
    for (size_t i = 0; !good && i < w->identity_count; i++) {
        ru_pgp_identity *target = &w->identities[(first + i) % w->identity_count];
        if (ru_pgp_signature_exists(&target->signature) &&
            signature->created >= target->signature.created) {
            RU_TRY(ru_pgp_walk_verify(w, signature, w->cert->primary,
                                      (ru_pgp_component){NULL, target->user_id}, &good, err));
        }
        if (good) {
            target->signature = (ru_pgp_signature){0};
        }
    }
    return RSAUTL_OK;
}

static rsautl_status try_to_revoke(ru_pgp_walk *w, const ru_pgp_signature *signature,
                                   const ru_pgp_key *revoker, ru_pgp_key *key, bool *good,
                                   rsautl_error *err)
{
    const unsigned reason = ru_pgp_first_byte(ru_pgp_signature_field(signature, RU_PGP_SUB_REASON));
    const bool retires = reason == REASON_SUPERSEDED || reason == REASON_RETIRED;
    const uint64_t from = retires ? signature->created : 0;
    const bool is_primary = key == w->cert->primary;
    /* A repeated revocation of a subkey is verified all the same, as that ends the search. */
    if (!is_primary || from < key->standing.revoked_from) {
        RU_TRY(ru_pgp_walk_verify(w, signature, revoker,
                                  (ru_pgp_component){.subkey = is_primary ? NULL : key}, good,
                                  err));
    }
    if (*good && from < key->standing.revoked_from) {
        key->standing.revoked_from = from;
    }
    return RSAUTL_OK;
}

/* Of subkeys it tries the one that the revocation follows, and then the others. */
static rsautl_status revoke_key(ru_pgp_walk *w, const ru_pgp_signature *signature,
                                const ru_pgp_key *revoker, rsautl_error *err)
{
    ru_pgp_key *primary = w->cert->primary;
    bool good = false;
    if (revoker == NULL || !ru_pgp_key_is_supported(revoker) ||
        ru_pgp_hash_md(signature->hash) == NULL) {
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

rsautl_status ru_pgp_apply_revocation(ru_pgp_walk *w, const ru_pgp_signature *signature,
                                      rsautl_error *err)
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
