#include "format/pgp/key/choose.h"

#include <time.h>

#include "base/ui.h"
#include "format/pgp/key/pkey.h"
#include "format/pgp/key/secret.h"

#define WARNING_PERIOD (UINT64_C(30) * 24 * 60 * 60)
/* How far ahead of ours the clock may be on the machine that made a key, in seconds. */
#define CLOCK_SKEW_MAX (UINT64_C(30) * 60)

/* In rising order. When no key of a certificate is usable, the error is about the fittest. */
typedef enum key_fitness {
    OTHER_USE,
    UNBOUND,
    UNSUPPORTED,
    REVOKED,
    NO_SECRET,
    FUTURE,
    EXPIRED,
    USABLE
} key_fitness;

static uint32_t valid_from(const ru_pgp_key *key)
{
    return (uint32_t)ru_max(key->created, key->cert->primary->created);
}

bool ru_pgp_key_is_from_future(const ru_pgp_key *key)
{
    return valid_from(key) > (uint64_t)time(NULL) + CLOCK_SKEW_MAX;
}

static key_fitness judge(const ru_pgp_key *key, unsigned use, uint64_t now)
{
    const ru_pgp_standing *standing = &key->standing;
    const bool signs = use == RU_PGP_USE_SIGN;
    if (((standing->bound ? standing->uses : ru_pgp_algorithm_uses(key->algorithm)) & use) == 0) {
        return OTHER_USE;
    }
    if (key->kind == NULL || (signs && key->kind->sign == NULL)) {
        return UNSUPPORTED;
    }
    if (!standing->bound) {
        return UNBOUND;
    }
    if (standing->revoked_from != RU_PGP_NEVER) {
        return REVOKED;
    }
    if (standing->expires <= now) {
        return EXPIRED;
    }
    if (ru_pgp_key_is_from_future(key)) {
        return FUTURE;
    }
    return signs && !ru_pgp_key_has_secret(key) ? NO_SECRET : USABLE;
}

static rsautl_status explain(const ru_pgp_key *key, key_fitness fitness, unsigned use,
                             rsautl_error *err)
{
    const bool signs = use == RU_PGP_USE_SIGN;
    switch (fitness) {
    case OTHER_USE:
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            key->cert->is_bare
                                ? "rsakey generate ed25519 --format pgp makes a key that can"
                                : "its owner can add a subkey with gpg --quick-add-key",
                            "key %s cannot %s", key->description, signs ? "sign" : "encrypt");
    case UNBOUND:
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "the file is damaged or forged; export it again",
                            "key %s has no valid self-signature", key->description);
    case UNSUPPORTED:
        RU_TRY(ru_pgp_key_check_supported(key, err));
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "sign with an RSA or Ed25519 key",
                            "signing with %s keys is not supported", key->kind_name);
    case REVOKED:
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "get a current key from its owner",
                            "key %s is revoked", key->description);
    case EXPIRED:
        return RU_FAIL_HINT(
            err, RSAUTL_ERR_KEY, "its owner can extend it with gpg --quick-set-expire",
            "key %s expired on %s", key->description, ru_pgp_date(key->standing.expires).text);
    case FUTURE:
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "check the clocks of both machines",
                            "key %s is dated %s, which is in the future", key->description,
                            ru_pgp_date(valid_from(key)).text);
    default:
        return RSAUTL_OK; /* Unlocking explains a missing secret. */
    }
}

static rsautl_status choose(ru_pgp_cert *cert, unsigned use, const rsautl_ui *ui,
                            ru_pgp_key **chosen, rsautl_error *err)
{
    const uint64_t now = (uint64_t)time(NULL);
    ru_pgp_key *best = cert->primary;
    RU_TRY(ru_pgp_key_check_supported(best, err));
    RU_TRY(ru_pgp_cert_validate(cert, err));
    if (!best->standing.bound) {
        const bool is_revoked = best->standing.revoked_from != RU_PGP_NEVER;
        return explain(best, is_revoked ? REVOKED : UNBOUND, use, err);
    }
    key_fitness best_fitness = judge(best, use, now);
    for (ru_pgp_key *key = best->next; key != NULL; key = key->next) {
        const key_fitness fitness = judge(key, use, now);
        const bool preferred = best == cert->primary || key->created >= best->created;
        if (fitness > best_fitness || (fitness == best_fitness && preferred)) {
            best = key;
            best_fitness = fitness;
        }
    }
    RU_TRY(explain(best_fitness == OTHER_USE ? cert->primary : best, best_fitness, use, err));
    if (best->standing.expires - now <= WARNING_PERIOD) {
        ru_warn(ui, cert->file, "key %s expires on %s", best->description,
                ru_pgp_date(best->standing.expires).text);
    }
    if (cert->has_unchecked_revocation) {
        ru_warn(ui, cert->file,
                "key %s may be revoked: it carries a revocation that cannot be checked without "
                "the revoker's key or hash",
                cert->primary->description);
    }
    *chosen = best;
    return RSAUTL_OK;
}

rsautl_status ru_pgp_cert_choose(ru_pgp_cert *cert, unsigned use, const rsautl_ui *ui,
                                 ru_pgp_key **chosen, rsautl_error *err)
{
    return ru_about(cert->file, choose(cert, use, ui, chosen, err), err);
}

static rsautl_status make_recipient(ru_pgp_key *key, bool is_additional, const rsautl_ui *ui,
                                    ru_pgp_recipient *recipient, rsautl_error *err)
{
    const ru_pgp_cert *cert = key->cert;
    if (key->recipient_key == NULL && key->kind->public_key != NULL) {
        errno = 0;
        key->recipient_key = key->kind->public_key(key);
        if (key->recipient_key == NULL) {
            RU_TRY(ru_pgp_check_memory(err));
            return ru_about(cert->file,
                            RU_FAIL(err, RSAUTL_ERR_KEY, "key %s is malformed", key->description),
                            err);
        }
    }
    ru_pgp_key_warn_if_weak(key, cert->is_bare ? NULL : ui); /* A bare key warned when loaded. */
    /* The primary key of an ADSK's holder is unknown, so a signature names the subkey itself. */
    *recipient = (ru_pgp_recipient){.key = key,
                                    .is_additional = is_additional,
                                    .primary = (is_additional ? key : cert->primary)->fingerprint,
                                    .preferences = cert->preferences,
                                    .file = cert->file,
                                    .description = key->description};
    return RSAUTL_OK;
}

rsautl_status ru_pgp_ring_recipient(const ru_pgp_ring *ring, size_t index, const rsautl_ui *ui,
                                    ru_pgp_recipient *recipient, rsautl_error *err)
{
    ru_pgp_key *key = NULL;
    RU_TRY(ru_pgp_cert_choose(ru_pgp_ring_cert(ring, index), RU_PGP_USE_ENCRYPT, ui, &key, err));
    return make_recipient(key, false, ui, recipient, err);
}

bool ru_pgp_key_is_active_adsk(const ru_pgp_key *key)
{
    return judge(key, RU_PGP_USE_ADSK, (uint64_t)time(NULL)) == USABLE;
}

static bool is_listed(const ru_buffer *list, const ru_pgp_key *key)
{
    const ru_pgp_recipient *recipients = (const void *)list->data;
    bool found = false;
    for (size_t i = 0; i < list->length / sizeof *recipients; i++) {
        found = found || ru_span_equal(recipients[i].key->body, key->body);
    }
    return found;
}

rsautl_status ru_pgp_ring_recipients(const ru_pgp_ring *ring, const rsautl_ui *ui, ru_buffer *list,
                                     rsautl_error *err)
{
    ru_pgp_recipient recipient;
    size_t index = 0;
    for (ru_pgp_key *key = NULL; (key = ru_pgp_ring_next_key(ring, key)) != NULL;) {
        if (key == key->cert->primary) {
            RU_TRY(ru_pgp_ring_recipient(ring, index++, ui, &recipient, err));
            ru_buffer_put(list, &recipient, sizeof recipient);
        } else if (ru_pgp_key_is_active_adsk(key) && !is_listed(list, key)) {
            RU_TRY(make_recipient(key, true, ui, &recipient, err));
            ru_buffer_put(list, &recipient, sizeof recipient);
        } else if (judge(key, RU_PGP_USE_ADSK, 0) == UNSUPPORTED) {
            ru_warn(ui, key->cert->file,
                    "the additional decryption subkey %s is not supported, and is left out",
                    key->description);
        }
    }
    return ru_buffer_check(list, err);
}
