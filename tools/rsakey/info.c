/* Describes keys, as lines of "name: value". */
#include "rsakey.h"

#include <ctype.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <time.h>

#include "common/keys.h"
#include "common/message.h"
#include "format/pgp/key/choose.h"
#include "format/pgp/key/secret.h"
#include "key/openssh/openssh.h"

void show_field(const char *name, const char *value)
{
    printf("%s:%*s", name, (int)(14 - strlen(name)), "");
    cli_put_escaped(stdout, value);
    putchar('\n');
}

static void show_uses(unsigned uses)
{
    static const struct {
        unsigned use;
        const char *name;
    } names[] = {{RU_PGP_USE_ENCRYPT, ", encrypt"},
                 {RU_PGP_USE_ADSK, ", additional decryption (ADSK)"},
                 {RU_PGP_USE_SIGN, ", sign"},
                 {RU_PGP_USE_CERTIFY, ", certify"},
                 {RU_PGP_USE_AUTHENTICATE, ", authenticate"}};
    char text[80] = "";
    for (size_t i = 0; i < RU_COUNT(names); i++) {
        const size_t at = strlen(text);
        snprintf(text + at, sizeof text - at, "%s",
                 (uses & names[i].use) != 0 ? names[i].name : "");
    }
    show_field("  uses", text[0] != '\0' ? text + 2 : "none");
}

static const char *status_of(const ru_pgp_key *key)
{
    if (key->kind == NULL || key->cert->primary->kind == NULL) {
        return "not supported";
    }
    if (!ru_pgp_key_is_supported(key) || !ru_pgp_key_is_supported(key->cert->primary)) {
        return key->mlkem != NULL ? "post-quantum; --pq needs OpenSSL 3.5" : "needs OpenSSL 3.5";
    }
    if (key->standing.revoked_from != RU_PGP_NEVER) {
        return "revoked";
    }
    if (!key->standing.bound) {
        return "no valid self-signature";
    }
    if (key->standing.expires <= (uint64_t)time(NULL)) {
        return "expired";
    }
    if (ru_pgp_key_is_from_future(key)) {
        return "dated in the future";
    }
    return ru_pgp_key_is_active_adsk(key) ? "valid, gets a copy of every message" : "valid";
}

/* The programs that could restore a backup which is made to this key. */
static void show_readers(const ru_pgp_key *key, const ru_key *bare)
{
    static const char *const others[] = {[RU_PGP_READ_BY_ALL] = "gpg, Sequoia",
                                         [RU_PGP_READ_BY_GPG] = "gpg",
                                         [RU_PGP_READ_BY_GPG_2_2] = "gpg 2.2; not gpg 2.5.18",
                                         [RU_PGP_READ_BY_GPG_2_5] = "gpg 2.5; not Sequoia",
                                         [RU_PGP_READ_BY_SEQUOIA_2] = "Sequoia 2; not gpg",
                                         [RU_PGP_READ_BY_SEQUOIA_PQ] =
                                             "Sequoia with post-quantum support; not gpg"};
    const ru_pgp_readers readers = ru_pgp_key_readers(key);
    const char *ours = key->post_quantum != NULL     ? " (this release or later, with OpenSSL 3.5)"
                       : ru_pgp_key_is_baseline(key) ? ""
                                                     : " (this release or later)";
    char text[160];
    if (bare != NULL) {
        show_field("  restored by",
                   bare->primes > 2 ? "rsadec only"
                                    : "rsadec; with -f pgp also gpg, after rsakey export --secret");
        return;
    }
    snprintf(text, sizeof text, "rsadec%s, %s%s", ours, others[readers],
             readers == RU_PGP_READ_BY_ALL && key->cert->preferences.ocb ? " with --mode cfb" : "");
    show_field("  restored by", text);
}

static void show_user_id(ru_span user_id)
{
    char text[RU_PGP_USER_ID_MAX + 1];
    snprintf(text, sizeof text, "%.*s", (int)user_id.length, (const char *)user_id.data);
    show_field("  user ID", text);
}

static void show_bare(const ru_key *bare)
{
    char text[2 * RU_KEY_DIGEST_SIZE + 1] = "";
    if (bare->primes > 0) {
        snprintf(text, sizeof text, "%zu", bare->primes);
        show_field("  primes", text);
    }
    OPENSSL_buf2hexstr_ex(text, sizeof text, NULL, bare->digest, sizeof bare->digest, '\0');
    for (char *digit = text; *digit != '\0'; digit++) {
        *digit = (char)tolower((unsigned char)*digit);
    }
    show_field("  SHA-256", text);
}

static void show_key(const ru_pgp_key *key, const ru_key *bare, const ru_pgp_key *recipient)
{
    static const char *const secrecies[] = {[RU_PGP_SECRET_ABSENT] = "no, public key only",
                                            [RU_PGP_SECRET_STUB] = "no, kept elsewhere",
                                            [RU_PGP_SECRET_LOCKED] = "yes, locked",
                                            [RU_PGP_SECRET_OPEN] = "yes"};
    const ru_pgp_cert *cert = key->cert;
    const ru_pgp_standing *standing = &key->standing;
    /* An Ed25519 key only signs in OpenPGP, but age encrypts to it. */
    const bool is_openssh = bare != NULL && bare->is_openssh;
    show_field(key == cert->primary ? "key" : "subkey", key->kind_name);
    if (key == cert->primary) {
        show_field("  form", bare == NULL       ? "OpenPGP"
                             : bare->is_openssh ? "OpenSSH"
                             : bare->is_der     ? "DER"
                                                : "PEM");
    }
    if (key->version > 4) {
        show_field("  version", key->version == 5   ? "5 (LibrePGP)"
                                : key->version == 6 ? "6 (RFC 9580)"
                                                    : "unknown");
    }
    if (key == cert->primary && cert->user_id.length > 0) {
        show_user_id(cert->user_id);
    }
    if (ru_pgp_key_has_fingerprint(key)) {
        show_field("  private",
                   secrecies[bare != NULL && bare->stayed_locked ? RU_PGP_SECRET_LOCKED
                                                                 : ru_pgp_key_secrecy(key)]);
    }
    if (bare != NULL) {
        show_bare(bare);
    }
    if (ru_pgp_key_has_fingerprint(key)) {
        show_field("  fingerprint", ru_pgp_hex(ru_pgp_key_fingerprint(key)).text);
        show_field("  key ID", ru_pgp_hex(ru_pgp_key_id(key)).text);
    }
    if (bare == NULL) {
        show_field("  created", ru_pgp_date(key->created).text);
    }
    if (standing->bound) {
        show_field("  expires", standing->expires == RU_PGP_NEVER
                                    ? "never"
                                    : ru_pgp_date(standing->expires).text);
        show_uses(standing->uses | (is_openssh ? RU_PGP_USE_ENCRYPT : 0U));
    }
    const unsigned uses = standing->bound ? standing->uses : ru_pgp_algorithm_uses(key->algorithm);
    if (is_openssh) {
        show_field("  restored by", "rsadec, age");
    } else if (key->kind != NULL && (uses & (RU_PGP_USE_ENCRYPT | RU_PGP_USE_ADSK)) != 0) {
        show_readers(key, bare);
    }
    if (recipient != NULL && key == ru_pgp_unused_post_quantum(recipient) &&
        ru_pgp_key_is_supported(key)) {
        show_field("  status", "valid, post-quantum, used only with --pq");
    } else {
        show_field("  status",
                   key == recipient && bare == NULL ? "valid, chosen to encrypt" : status_of(key));
    }
}

static rsautl_status show_ring(const ru_pgp_ring *ring, const ru_key *bare, rsautl_error *err)
{
    for (size_t i = 0; i < ru_pgp_ring_count(ring); i++) {
        ru_pgp_cert *cert = ru_pgp_ring_cert(ring, i);
        ru_pgp_key *recipient = NULL;
        RU_TRY(ru_pgp_cert_validate(cert, err));
        /* Where none is chosen, each key's status says why. */
        const bool chosen =
            ru_pgp_cert_choose(cert, RU_PGP_USE_ENCRYPT, NULL, &recipient, err) == RSAUTL_OK;
        fputs(i > 0 ? "\n" : "", stdout);
        for (const ru_pgp_key *key = cert->primary; key != NULL; key = key->next) {
            show_key(key, bare, chosen ? recipient : NULL);
        }
    }
    return RSAUTL_OK;
}

/* Every bare key has an OpenPGP fingerprint too, so it is shown as a ring of one. */
static rsautl_status show_openssh(const ru_key *key, rsautl_error *err)
{
    char fingerprint[RU_SSH_FINGERPRINT_SIZE];
    ru_pgp_ring *ring = NULL;
    RU_TRY(ru_ssh_fingerprint(key, fingerprint, err));
    RU_TRY(ru_pgp_ring_new(&ring, err));
    rsautl_status status = ru_pgp_ring_add_bare(ring, key, err);
    if (status == RSAUTL_OK) {
        status = show_ring(ring, key, err);
    }
    ru_pgp_ring_free(ring);
    RU_TRY(status);
    show_field("  SSH", fingerprint);
    if (key->comment[0] != '\0') {
        show_field("  comment", key->comment);
    }
    return RSAUTL_OK;
}

static rsautl_status show_keys(rsautl_keys *keys, rsautl_error *err)
{
    if (keys->entries->format != RSAUTL_FORMAT_AGE) {
        const ru_pgp_ring *ring = NULL;
        RU_TRY(ru_keys_as_ring(keys, &ring, err));
        return show_ring(ring, ru_keys_bare(keys), err);
    }
    for (const ru_key_entry *entry = keys->entries; entry != NULL; entry = entry->next) {
        fputs(entry != keys->entries ? "\n" : "", stdout);
        RU_TRY(entry->type == &ru_bare_key_type ? show_openssh(entry->key, err)
                                                : show_age_key(entry->key, err));
    }
    return RSAUTL_OK;
}

rsautl_status show_info(request *asked, rsautl_error *err)
{
    rsautl_keys *keys = NULL;
    rsautl_status status = cli_keys_load(&asked->key, 1, RSAUTL_KEY_PUBLIC,
                                         cli_pass_ui(&asked->pass, "--pass"), &keys, err);
    if (status == RSAUTL_OK) {
        status = show_keys(keys, err);
    }
    rsautl_keys_free(keys);
    return status;
}
