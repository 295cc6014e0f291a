#include "format/pgp/key/choose.h"

#include <time.h>

#include "base/ui.h"
#include "format/pgp/key/curve.h"
#include "format/pgp/key/secret.h"
#include "key/import.h"

#define WARNING_PERIOD (UINT64_C(30) * 24 * 60 * 60)
/* How far ahead of ours the clock may be on the machine that made a key, in seconds. */
#define CLOCK_SKEW_MAX (UINT64_C(30) * 60)

/* From worst to best. When no key of a certificate is usable, the error is about the best one. */
typedef enum key_fitness {
    OTHER_USE,
    UNBOUND,
    UNSUPPORTED,
    REVOKED,
    NO_SECRET,
    FUTURE,
    EXPIRED,
    UNAVAILABLE, /* only for want of a newer OpenSSL */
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
    if (((standing->bound ? standing->uses : ru_pgp_algorithm_uses(key->algorithm)) & use) == 0 ||
        ((use & RU_PGP_USE_POST_QUANTUM) != 0 && key->mlkem == NULL)) {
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
    if (signs && !ru_pgp_key_has_secret(key)) {
        return NO_SECRET;
    }
    return ru_pgp_key_is_supported(key) ? USABLE : UNAVAILABLE;
}

static bool is_baseline_alone(const ru_pgp_key *key)
{
    return key->version == 4 && key->kind != NULL && key->kind->is_baseline &&
           (key->curve == NULL || key->curve->is_baseline);
}

bool ru_pgp_key_is_baseline(const ru_pgp_key *key)
{
    return is_baseline_alone(key) && is_baseline_alone(key->cert->primary);
}

ru_pgp_readers ru_pgp_key_readers(const ru_pgp_key *key)
{
    const ru_pgp_key *primary = key->cert->primary;
    const ru_pgp_readers of_kind = key->kind->readers;
    if (key->version == 6) {
        return key->post_quantum != NULL || primary->post_quantum != NULL
                   ? RU_PGP_READ_BY_SEQUOIA_PQ
                   : RU_PGP_READ_BY_SEQUOIA_2;
    }
    if (key->version == 5 || primary->version == 5) {
        return RU_PGP_READ_BY_GPG_2_5;
    }
    if (of_kind != RU_PGP_READ_BY_ALL) {
        return of_kind;
    }
    const ru_pgp_curve *curve = key->curve != NULL ? key->curve : primary->curve;
    return curve != NULL ? curve->readers : RU_PGP_READ_BY_ALL;
}

/* Decides between two keys that are equally fit. `key` stands later in the certificate. */
static bool is_preferred(const ru_pgp_key *key, const ru_pgp_key *to)
{
    if (ru_pgp_key_is_baseline(key) != ru_pgp_key_is_baseline(to)) {
        return ru_pgp_key_is_baseline(key);
    }
    if ((key->mlkem != NULL) != (to->mlkem != NULL)) {
        return key->mlkem != NULL;
    }
    return to->is_primary || key->created >= to->created;
}

const ru_pgp_key *ru_pgp_unused_post_quantum(const ru_pgp_key *chosen)
{
    const uint64_t now = (uint64_t)time(NULL);
    const ru_pgp_key *key = chosen->mlkem == NULL ? chosen->cert->primary : NULL;
    while (key != NULL &&
           judge(key, RU_PGP_USE_ENCRYPT | RU_PGP_USE_POST_QUANTUM, now) < UNAVAILABLE) {
        key = key->next;
    }
    return key;
}

static rsautl_status explain(const ru_pgp_key *key, key_fitness fitness, unsigned use,
                             rsautl_error *err)
{
    const bool signs = use == RU_PGP_USE_SIGN;
    switch (fitness) {
    case OTHER_USE:
        if ((use & RU_PGP_USE_POST_QUANTUM) != 0) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                                "rsakey generate ed25519 --format pgp6 --pq makes a key that has",
                                "key %s has no post-quantum subkey", key->description);
        }
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            key->cert->is_bare
                                ? "use -f age, or rsakey generate ed25519 --format pgp"
                                : "its owner can add a subkey with gpg --quick-add-key",
                            "key %s cannot %s", key->description, signs ? "sign" : "encrypt");
    case UNBOUND:
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "the file is damaged or forged; export it again",
                            "key %s has no valid self-signature", key->description);
    case UNSUPPORTED:
        RU_TRY(key->kind == NULL ? ru_pgp_key_check_supported(key, err) : RSAUTL_OK);
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "sign with an RSA, Ed25519 or Ed448 key",
                            "signing with %s keys is not supported", key->kind_name);
    case UNAVAILABLE:
        return ru_pgp_key_check_supported(key, err);
    case REVOKED:
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "get a current key from its owner",
                            "key %s is revoked", key->description);
    case EXPIRED:
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "its owner can extend it with rsakey extend, or gpg --quick-set-expire",
                            "key %s expired on %s", key->description,
                            ru_pgp_date(key->standing.expires).text);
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
        if (fitness > best_fitness || (fitness == best_fitness && is_preferred(key, best))) {
            best = key;
            best_fitness = fitness;
        }
    }
    RU_TRY(explain(best_fitness == OTHER_USE ? cert->primary : best, best_fitness, use, err));
    if (best->standing.expires - now <= WARNING_PERIOD) {
        ru_warn(ui, cert->file, "key %s expires on %s", best->description,
                ru_pgp_date(best->standing.expires).text);
    }
    ru_pgp_cert_warn_if_maybe_revoked(cert, ui);
    *chosen = best;
    return RSAUTL_OK;
}

rsautl_status ru_pgp_cert_choose(ru_pgp_cert *cert, unsigned use, const rsautl_ui *ui,
                                 ru_pgp_key **chosen, rsautl_error *err)
{
    return ru_about(cert->file, choose(cert, use, ui, chosen, err), err);
}

/*
 * A kind that sends the cipher in the clear allows only AES. Every reader has AES-128, and one with
 * a post-quantum key has AES-256, with OCB too (RFC 9980, 7.1).
 */
static ru_pgp_preferences preferences_for(const ru_pgp_key *key)
{
    static const uint8_t aes[] = {RSAUTL_CIPHER_AES256, RSAUTL_CIPHER_AES128};
    static const uint8_t aes256_ocb[] = {RSAUTL_CIPHER_AES256, RU_PGP_AEAD_OCB};
    ru_pgp_preferences preferences = key->cert->preferences;
    if (key->kind->padding == RU_PGP_PADDING_NONE) {
        const bool has_256 =
            key->mlkem != NULL || ru_pgp_lists(preferences.ciphers, RSAUTL_CIPHER_AES256);
        preferences.ciphers = ru_span_after((ru_span){aes, sizeof aes}, !has_256);
    }
    if (key->mlkem != NULL) {
        preferences.aead_suites = (ru_span){aes256_ocb, sizeof aes256_ocb};
    }
    preferences.seipd2 = preferences.seipd2 && ru_pgp_key_takes_v6_session(key);
    return preferences;
}

static rsautl_status make_recipient(ru_pgp_key *key, bool is_additional, const rsautl_ui *ui,
                                    ru_pgp_recipient *recipient, rsautl_error *err)
{
    const ru_pgp_cert *cert = key->cert;
    if (key->recipient_key == NULL && key->kind->public_key != NULL) {
        errno = 0;
        key->recipient_key = key->kind->public_key(key);
        if (key->recipient_key == NULL) {
            RU_TRY(ru_check_memory(err));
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
                                    .preferences = preferences_for(key),
                                    .file = cert->file,
                                    .description = key->description};
    return RSAUTL_OK;
}

static rsautl_status choose_recipient(ru_pgp_cert *cert, unsigned use, const rsautl_ui *ui,
                                      ru_pgp_recipient *recipient, rsautl_error *err)
{
    ru_pgp_key *key = cert->primary;
    RU_TRY(ru_pgp_cert_choose(cert, use, ui, &key, err));
    RU_TRY(make_recipient(key, false, ui, recipient, err));
    const ru_pgp_key *unused = ru_pgp_unused_post_quantum(key);
    recipient->unused_post_quantum = unused;
    if (unused != NULL && !ru_pgp_key_is_baseline(key)) {
        ru_warn(ui, cert->file, "the post-quantum subkey %s is not used: it needs OpenSSL 3.5",
                unused->description);
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_ring_recipient(const ru_pgp_ring *ring, size_t index, const rsautl_ui *ui,
                                    ru_pgp_recipient *recipient, rsautl_error *err)
{
    return choose_recipient(ru_pgp_ring_cert(ring, index), RU_PGP_USE_ENCRYPT, ui, recipient, err);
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

static rsautl_status list_adsk(ru_pgp_key *key, bool post_quantum, const rsautl_ui *ui,
                               ru_buffer *list, rsautl_error *err)
{
    const key_fitness fitness = judge(key, RU_PGP_USE_ADSK, (uint64_t)time(NULL));
    if (fitness == UNSUPPORTED || fitness == UNAVAILABLE) {
        ru_warn(ui, key->cert->file,
                "the additional decryption subkey %s is not supported here, and is left out",
                key->description);
    } else if (fitness == USABLE && !is_listed(list, key)) {
        if (post_quantum && key->mlkem == NULL) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "leave out --pq, or have the subkey replaced",
                                "the additional decryption subkey %s is not post-quantum",
                                key->description);
        }
        ru_pgp_recipient recipient;
        RU_TRY(make_recipient(key, true, ui, &recipient, err));
        ru_buffer_put(list, &recipient, sizeof recipient);
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_ring_recipients(const ru_pgp_ring *ring, bool post_quantum,
                                     const rsautl_ui *ui, ru_buffer *list, rsautl_error *err)
{
    const unsigned use = RU_PGP_USE_ENCRYPT | (post_quantum ? RU_PGP_USE_POST_QUANTUM : 0);
    for (ru_pgp_key *key = NULL; (key = ru_pgp_ring_next_key(ring, key)) != NULL;) {
        if (key->is_primary) {
            ru_pgp_recipient recipient;
            RU_TRY(choose_recipient(key->cert, use, ui, &recipient, err));
            ru_buffer_put(list, &recipient, sizeof recipient);
        } else {
            RU_TRY(ru_about(key->cert->file, list_adsk(key, post_quantum, ui, list, err), err));
        }
    }
    return ru_buffer_check(list, err);
}
