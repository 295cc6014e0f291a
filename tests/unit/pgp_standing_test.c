/* Which key of a certificate is chosen, however its revocations and self-signatures are laid out.
 */
#include <stdio.h>

#include "format/pgp/key/edit.h"
#include "format/pgp/key/key_packet.h"
#include "format/pgp/key/secret.h"
#include "support/pgp.h"

/* Subpackets. The owner's key is dated 2020-01-01. */
#define IN_2019 "\5\2\135\0\0\0"
#define IN_2021 "\5\2\140\0\0\0"
#define IN_2022 "\5\2\142\0\0\0"
#define KEY_LASTS_A_DAY "\5\11\0\1\x51\x80"
#define KEY_LASTS_FOREVER "\5\11\0\0\0\0"
#define SIGNATURE_LASTS_A_DAY "\5\3\0\1\x51\x80"
#define PRIMARY_USER_ID "\2\31\1"
#define ADSK "\3\33\0\4"
#define CRITICAL_UNKNOWN "\2\344?"
#define TEXT(literal) RU_SPAN_LITERAL(literal)

enum {
    PACKETS_MAX = 64
};

static ru_pgp_ring *secrets;
static ru_pgp_key *owner;
static ru_pgp_key *stranger;
static ru_pgp_key *older; /* two subkeys; the one that stands later wins */
static ru_pgp_key *newer;

static int load_secrets(void **state)
{
    (void)state;
    secrets = test_pgp_add(test_pgp_add(NULL, "cv25519.sec", NULL), "rsa.sec", NULL);
    owner = test_pgp_key(secrets, 0);
    older = test_pgp_key(secrets, 1);
    stranger = test_pgp_key(secrets, 2);
    newer = test_pgp_key(secrets, 3);
    assert_ok(ru_pgp_key_unlock(owner, &err));
    assert_ok(ru_pgp_key_unlock(stranger, &err));
    return 0;
}

static int free_secrets(void **state)
{
    (void)state;
    ru_pgp_ring_free(secrets);
    return 0;
}

static void put_own(ru_buffer *out, ru_pgp_signature_type type, const ru_pgp_key *subkey,
                    ru_span user_id, ru_span subpackets)
{
    test_pgp_certify(out, (ru_pgp_statement){.key = owner, .type = type, .hash = RU_PGP_SHA256},
                     subpackets, owner, subkey, user_id);
}

static void put_user_id(ru_buffer *out, ru_span user_id, ru_span subpackets)
{
    ru_pgp_packet_put_span(out, RU_PGP_TAG_USER_ID, user_id);
    put_own(out, RU_PGP_SIGNS_USER_ID, NULL, user_id, subpackets);
}

static void put_subkey(ru_buffer *out, const ru_pgp_key *subkey)
{
    ru_pgp_packet_put_span(out, RU_PGP_TAG_PUBLIC_SUBKEY, subkey->body);
    put_own(out, RU_PGP_SIGNS_SUBKEY, subkey, (ru_span){0}, (ru_span){0});
}

/* The owner's key with two user IDs and two subkeys. */
static ru_buffer certificate(ru_span on_first, ru_span on_second)
{
    ru_buffer cert = {0};
    ru_pgp_packet_put_span(&cert, RU_PGP_TAG_PUBLIC_KEY, owner->body);
    put_user_id(&cert, TEXT("first"), on_first);
    put_user_id(&cert, TEXT("second"), on_second);
    put_subkey(&cert, older);
    put_subkey(&cert, newer);
    return cert;
}

static void note_warning(void *context, const char *subject, const char *message)
{
    (void)subject;
    snprintf(context, sizeof err.message, "%s", message);
}

/* A warning, an error, or else "older" or "newer" and the owner's primary user ID. */
static void expect(const ru_buffer *file, const char *wanted)
{
    char verdict[sizeof err.message] = "";
    const rsautl_ui ui = {.warn = note_warning, .context = verdict};
    ru_pgp_ring *ring = test_pgp_ring_of(ru_buffer_span(file));
    ru_pgp_cert *cert = ru_pgp_ring_cert(ring, 0);
    ru_pgp_key *key = NULL;
    if (ru_pgp_cert_choose(cert, RU_PGP_USE_ENCRYPT, &ui, &key, &err) != RSAUTL_OK) {
        note_warning(verdict, NULL, err.message);
    } else if (verdict[0] == '\0') {
        snprintf(verdict, sizeof verdict, "%s %.*s",
                 ru_span_equal(key->body, older->body) ? "older" : "newer",
                 (int)cert->user_id.length, (const char *)cert->user_id.data);
    }
    ru_pgp_ring_free(ring);
    if (strstr(verdict, wanted) == NULL) {
        test_failed(__FILE__, __LINE__, wanted, verdict);
    }
}

/* Inserts whole packets at a random boundary in `file`, behind at least `after` of its packets. */
static void insert(ru_buffer *file, const ru_buffer *packets, size_t after, test_rng *rng)
{
    size_t boundaries[PACKETS_MAX] = {0};
    size_t count = 1;
    ru_cursor in = ru_cursor_over(ru_buffer_span(file));
    ru_pgp_tag tag;
    ru_span body;
    while (ru_pgp_packet_read(&in, &tag, &body)) {
        boundaries[count++] = file->length - in.rest.length;
    }
    const size_t at = boundaries[after + test_random_below(rng, count - after)];
    require(ru_buffer_extend(file, packets->length) != NULL);
    memmove(file->data + at + packets->length, file->data + at,
            file->length - packets->length - at);
    memcpy(file->data + at, packets->data, packets->length);
}

static void insert_ignorable(ru_buffer *file, test_rng *rng)
{
    static const unsigned tags[] = {RU_PGP_TAG_MARKER, RU_PGP_TAG_TRUST, RU_PGP_TAG_PADDING, 40,
                                    63};
    ru_buffer body = test_random_buffer(rng, test_random_below(rng, 300));
    ru_buffer packet = {0};
    ru_pgp_packet_put(&packet, (ru_pgp_tag)tags[test_random_below(rng, RU_COUNT(tags))], &body);
    insert(file, &packet, 0, rng);
    ru_buffer_free(&body);
    ru_buffer_free(&packet);
}

static void no_layout_changes_the_verdict(void **state)
{
    (void)state;
    enum {
        KEY = 1,
        NEWER = 2,
        OLDER = 4,
        USER_ID = 8
    };
    ru_buffer cert = certificate(TEXT(PRIMARY_USER_ID), (ru_span){0});
    ru_buffer other = test_pgp_packets("signonly.pub");
    ru_buffer revocations[4] = {{0}};
    put_own(&revocations[0], RU_PGP_REVOKES_KEY, NULL, (ru_span){0}, (ru_span){0});
    put_own(&revocations[1], RU_PGP_REVOKES_SUBKEY, newer, (ru_span){0}, TEXT(CRITICAL_UNKNOWN));
    put_own(&revocations[2], RU_PGP_REVOKES_SUBKEY, older, (ru_span){0}, TEXT(IN_2019));
    put_own(&revocations[3], RU_PGP_REVOKES_USER_ID, NULL, TEXT("first"), TEXT(IN_2021));
    test_rng rng = {11};
    for (unsigned round = 0; round < 320; round++) {
        const unsigned revoked = round % 16;
        ru_buffer file = {0};
        ru_buffer_put_span(&file, ru_buffer_span(&cert));
        if (test_random_below(&rng, 2) == 0) {
            ru_buffer_put_span(&file, ru_buffer_span(&cert));
        }
        /* A user ID's revocation must stay within the certificate, and a key's need not. */
        if ((revoked & USER_ID) != 0) {
            insert(&file, &revocations[3], 1, &rng);
        }
        if (test_random_below(&rng, 2) == 0) {
            ru_buffer_put_span(&file, ru_buffer_span(&other));
        }
        for (size_t i = 0; i < 3; i++) {
            if ((revoked >> i & 1) != 0) {
                insert(&file, &revocations[i], 0, &rng);
            }
        }
        for (size_t left = test_random_below(&rng, 8); left > 0; left--) {
            insert_ignorable(&file, &rng);
        }
        char wanted[16];
        snprintf(wanted, sizeof wanted, "%s %s", (revoked & NEWER) != 0 ? "older" : "newer",
                 (revoked & USER_ID) != 0 ? "second" : "first");
        const bool none_left =
            (revoked & KEY) != 0 || (revoked & (NEWER | OLDER)) == (NEWER | OLDER);
        require(ru_pgp_is_key_file(ru_buffer_span(&file)));
        expect(&file, none_left ? "is revoked" : wanted);
        ru_buffer_free(&file);
    }
    for (size_t i = 0; i < RU_COUNT(revocations); i++) {
        ru_buffer_free(&revocations[i]);
    }
    ru_buffer_free(&cert);
    ru_buffer_free(&other);
}

static void expiry_comes_from_the_primary_user_id_or_a_newer_direct_signature(void **state)
{
    (void)state;
    const struct {
        ru_span first, second, direct;
        const char *verdict;
    } cases[] = {
        {TEXT(PRIMARY_USER_ID KEY_LASTS_A_DAY), TEXT(IN_2021), {0}, "expired on 2020-01-02"},
        {TEXT(PRIMARY_USER_ID), TEXT(IN_2021 KEY_LASTS_A_DAY), {0}, "newer first"},
        {TEXT(KEY_LASTS_A_DAY), TEXT(IN_2021), {0}, "newer second"},
        {TEXT(PRIMARY_USER_ID SIGNATURE_LASTS_A_DAY), {0}, {0}, "newer second"},
        {TEXT(SIGNATURE_LASTS_A_DAY), TEXT(SIGNATURE_LASTS_A_DAY), {0}, "expired"},
        {TEXT(IN_2019), TEXT(IN_2019), {0}, "no valid self-signature"},
        {TEXT(IN_2021 KEY_LASTS_FOREVER), {0}, TEXT(IN_2022 KEY_LASTS_A_DAY), "expired"},
        {TEXT(IN_2021 KEY_LASTS_A_DAY), {0}, TEXT(IN_2022 KEY_LASTS_FOREVER), "newer first"},
        {TEXT(IN_2022 KEY_LASTS_FOREVER), {0}, TEXT(IN_2021 KEY_LASTS_A_DAY), "newer first"},
        /* gpg's direct-key signatures say nothing of expiry, and must not lift it. */
        {TEXT(IN_2021 KEY_LASTS_A_DAY), {0}, TEXT(IN_2022), "expired"},
        {TEXT(IN_2021), {0}, TEXT(IN_2022 SIGNATURE_LASTS_A_DAY), "newer first"},
    };
    for (size_t i = 0; i < RU_COUNT(cases); i++) {
        ru_buffer cert = certificate(cases[i].first, cases[i].second);
        if (cases[i].direct.length > 0) {
            put_own(&cert, RU_PGP_SIGNS_KEY, NULL, (ru_span){0}, cases[i].direct);
        }
        expect(&cert, cases[i].verdict);
        ru_buffer_free(&cert);
    }
}

static void a_designated_revoker_is_heeded(void **state)
{
    (void)state;
    uint8_t designation[4 + RU_PGP_FINGERPRINT_SIZE] = {23, RU_PGP_SUB_REVOKER, 0x80, RU_PGP_RSA};
    memcpy(designation + 4, stranger->fingerprint.bytes, RU_PGP_FINGERPRINT_SIZE);
    ru_buffer cert = certificate((ru_span){0}, (ru_span){0});
    ru_buffer revoker = test_pgp_packets("rsa.pub");
    test_pgp_certify(
        &cert,
        (ru_pgp_statement){.key = stranger, .type = RU_PGP_REVOKES_KEY, .hash = RU_PGP_SHA256},
        (ru_span){0}, owner, NULL, (ru_span){0});
    expect(&cert, "newer");
    put_own(&cert, RU_PGP_SIGNS_KEY, NULL, (ru_span){0}, TEXT(IN_2022));
    put_own(&cert, RU_PGP_SIGNS_KEY, NULL, (ru_span){0},
            (ru_span){designation, sizeof designation});
    expect(&cert, "may be revoked");
    ru_buffer_put_span(&cert, ru_buffer_span(&revoker));
    expect(&cert, "is revoked");
    ru_buffer_free(&cert);
    ru_buffer_free(&revoker);
}

/* The revoker has a version 5 key of an algorithm that we lack. */
static void a_revoker_that_cannot_be_checked_gets_a_warning(void **state)
{
    (void)state;
    const ru_span body = TEXT("\5\135\0\0\0\144\0\0\0\1?");
    ru_pgp_key revoker;
    assert_ok(ru_pgp_key_read(RU_PGP_TAG_PUBLIC_KEY, body, &revoker, &err));
    uint8_t designation[4 + RU_PGP_FINGERPRINT_MAX] = {35, RU_PGP_SUB_REVOKER, 0x80, 100};
    uint8_t issuer[3 + RU_PGP_FINGERPRINT_MAX] = {34, RU_PGP_SUB_ISSUER, 5};
    memcpy(designation + 4, revoker.fingerprint.bytes, RU_PGP_FINGERPRINT_MAX);
    memcpy(issuer + 3, revoker.fingerprint.bytes, RU_PGP_FINGERPRINT_MAX);

    ru_buffer cert = certificate((ru_span){0}, (ru_span){0});
    put_own(&cert, RU_PGP_REVOKES_KEY, NULL, (ru_span){0}, (ru_span){issuer, sizeof issuer});
    expect(&cert, "newer");
    put_own(&cert, RU_PGP_SIGNS_KEY, NULL, (ru_span){0},
            (ru_span){designation, sizeof designation});
    expect(&cert, "may be revoked");
    ru_pgp_packet_put_span(&cert, RU_PGP_TAG_PUBLIC_KEY, body);
    expect(&cert, "may be revoked");
    ru_buffer_free(&cert);
}

/* Whether an ADSK with these subpackets gets copies after its certificate has been extended. */
static bool adsk_is_active_after_extending(ru_span subpackets)
{
    ru_buffer cert = test_pgp_packets("cv25519.sec");
    ru_buffer extended = {0};
    ru_pgp_packet_put_span(&cert, RU_PGP_TAG_PUBLIC_SUBKEY, newer->body);
    put_own(&cert, RU_PGP_SIGNS_SUBKEY, newer, (ru_span){0}, subpackets);
    ru_pgp_ring *before = test_pgp_ring_of(ru_buffer_span(&cert));
    assert_ok(ru_pgp_ring_put_extended(&extended, before, RU_PGP_NEVER, &err));

    ru_pgp_ring *after = test_pgp_ring_of(ru_buffer_span(&extended));
    assert_ok(ru_pgp_cert_validate(ru_pgp_ring_cert(after, 0), &err));
    const bool is_active = ru_pgp_key_is_active_adsk(test_pgp_key(after, 2));
    ru_pgp_ring_free(before);
    ru_pgp_ring_free(after);
    ru_buffer_free(&cert);
    ru_buffer_free(&extended);
    return is_active;
}

static void extending_does_not_revive_an_expired_adsk(void **state)
{
    (void)state;
    require(adsk_is_active_after_extending(TEXT(ADSK)));
    require(!adsk_is_active_after_extending(TEXT(ADSK KEY_LASTS_A_DAY)));
    require(!adsk_is_active_after_extending(TEXT(ADSK SIGNATURE_LASTS_A_DAY)));
}

static void an_unknown_critical_packet_is_refused(void **state)
{
    (void)state;
    ru_buffer cert = certificate((ru_span){0}, (ru_span){0});
    ru_pgp_packet_put_span(&cert, (ru_pgp_tag)39, TEXT("?"));
    expect(&cert, "packet of type 39");
    ru_buffer_free(&cert);
}

static bool holds_secret(ru_buffer first, ru_buffer second)
{
    ru_buffer_put_span(&first, ru_buffer_span(&second));
    const bool found = ru_pgp_holds_secret_key(ru_buffer_span(&first));
    ru_buffer_free(&first);
    ru_buffer_free(&second);
    return found;
}

static void secret_keys_are_told_from_everything_else(void **state)
{
    (void)state;
    static const char *const names[] = {"locked.sec", "stub.sec", "version5.sec", "brainpool.sec"};
    const ru_buffer nothing = {0};
    for (size_t i = 0; i < RU_COUNT(names); i++) {
        require(holds_secret(nothing, test_pgp_packets(names[i])));
        require(holds_secret(test_pgp_packets("rsa.pub"), test_pgp_packets(names[i])));
        require(holds_secret(test_fixture("pgp/rsa.pub"), test_pgp_packets(names[i])));
    }
    require(holds_secret(test_fixture("pgp/rsa.pub"), test_fixture("pgp/locked.sec")));
    require(!holds_secret(test_fixture("pgp/rsa.pub"), test_pgp_packets("version5.pub")));
    require(!holds_secret(nothing, test_fixture("pgp-messages/kyber.gpg")));
    require(!holds_secret(nothing, nothing));
    /* Noise that starts like a secret key packet. */
    test_rng rng = {12};
    for (size_t i = 0; i < 2000; i++) {
        ru_buffer noise = test_random_buffer(&rng, 512);
        noise.data[0] = RU_PGP_NEW_HEADER | RU_PGP_TAG_SECRET_KEY;
        noise.data[2] = 4;
        require(!holds_secret(nothing, noise));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_layout_changes_the_verdict),
        cmocka_unit_test(expiry_comes_from_the_primary_user_id_or_a_newer_direct_signature),
        cmocka_unit_test(a_designated_revoker_is_heeded),
        cmocka_unit_test(a_revoker_that_cannot_be_checked_gets_a_warning),
        cmocka_unit_test(extending_does_not_revive_an_expired_adsk),
        cmocka_unit_test(an_unknown_critical_packet_is_refused),
        cmocka_unit_test(secret_keys_are_told_from_everything_else),
    };
    return cmocka_run_group_tests(tests, load_secrets, free_secrets);
}
