/*
 * The keys of RFC 9580, RFC 9980 and LibrePGP, and their rules. With the argument "post-quantum",
 * which cli/pgp_post_quantum gives under OpenSSL 3.5, it takes the post-quantum keys instead.
 */
#include <stdio.h>

#include "format/pgp/key/create.h"
#include "format/pgp/key/secret.h"
#include "format/pgp/key/session.h"
#include "format/pgp/key/sign.h"
#include "format/pgp/key/verify.h"
#include "format/pgp/message/choice.h"
#include "support/pgp.h"

#define DATA RU_SPAN_LITERAL("what is signed")

static const char *const classical[] = {"v6-25519",        "v6-448",    "v6-p384",
                                        "v6-rsa",          "v5-448",    "v5-25519",
                                        "brainpoolP256r1", "secp256k1", NULL};
static const char *const post_quantum[] = {"mlkem-768",   "mlkem-1024", "kyber-25519",
                                           "kyber-bp256", "kyber-448",  NULL};
static const char *const *names = classical;

static ru_buffer fixture(const char *name, const char *suffix)
{
    char path[64];
    snprintf(path, sizeof path, "pgp-modern/%s.%s", name, suffix);
    return test_fixture(path);
}

static ru_pgp_ring *ring_of(const char *name)
{
    ru_buffer file = fixture(name, "sec");
    ru_pgp_ring *ring = test_pgp_ring_of(ru_buffer_span(&file));
    ru_buffer_free(&file);
    return ring;
}

/* Frees `cert`. */
static rsautl_status choose(ru_buffer cert, char kind_name[32])
{
    ru_pgp_ring *ring = test_pgp_ring_of(ru_buffer_span(&cert));
    ru_pgp_recipient recipient;
    const rsautl_status status = ru_pgp_ring_recipient(ring, 0, NULL, &recipient, &err);
    if (status == RSAUTL_OK && kind_name != NULL) {
        memcpy(kind_name, recipient.key->kind_name, sizeof recipient.key->kind_name);
    }
    ru_pgp_ring_free(ring);
    ru_buffer_free(&cert);
    return status;
}

static bool opens(const ru_pgp_ring *ring, ru_span body, const ru_pgp_session_key *session)
{
    const unsigned version = body.data[0];
    ru_pgp_unwrapped out;
    assert_ok(ru_pgp_session_unwrap(ring, version, &body, 1, version == 6 ? session->cipher : 0,
                                    &out, &err));
    return out.session.cipher == session->cipher &&
           memcmp(out.session.bytes, session->bytes, ru_cipher_by_id(session->cipher)->key_size) ==
               0;
}

static void check_session(const ru_pgp_ring *ring, const ru_pgp_recipient *recipient,
                          unsigned version, const ru_pgp_session_key *session, test_rng *rng)
{
    ru_buffer packet = {0};
    ru_buffer body = {0};
    assert_ok(ru_pgp_session_wrap(recipient, version, session, &packet, &err));
    ru_buffer_put_span(&body, test_pgp_body(&packet, 0));
    const ru_span whole = ru_buffer_span(&body);
    ru_pgp_unwrapped out;
    require(opens(ring, whole, session));
    assert_fails(ru_pgp_session_unwrap(ring, 9 - version, &whole, 1, session->cipher, &out, &err),
                 RSAUTL_ERR_DATA, "is not of the version");

    /* Damage anywhere behind the count of the first integer gives a stand-in, and no error. */
    const size_t name_end = version == 6 ? 2U + body.data[1] : 1 + RU_PGP_KEY_ID_SIZE;
    for (size_t at = body.length - 1; at > name_end + 3; at -= 1 + test_random_below(rng, at / 8)) {
        body.data[at] ^= 2;
        require(!opens(ring, whole, session));
        body.data[at] ^= 2;
    }

    packet.length = 0;
    ru_buffer_put_be(&packet, version, 1);
    ru_buffer_put_be(&packet, 0, version == 6 ? 1 : RU_PGP_KEY_ID_SIZE);
    ru_buffer_put_span(&packet, ru_span_after(whole, name_end));
    require(opens(ring, ru_buffer_span(&packet), session)); /* as a hidden recipient */
    ru_buffer_free(&packet);
    ru_buffer_free(&body);
}

static void session_keys_go_through_both_versions(void **state)
{
    (void)state;
    test_rng rng = {16};
    for (size_t n = 0; names[n] != NULL; n++) {
        ru_pgp_ring *ring = ring_of(names[n]);
        ru_pgp_recipient recipient;
        ru_buffer packet = {0};
        assert_ok(ru_pgp_ring_recipient(ring, 0, NULL, &recipient, &err));
        ru_pgp_session_key session = {.cipher = (rsautl_cipher)(RSAUTL_CIPHER_AES128 + n % 3)};
        test_random_fill(&rng, session.bytes, sizeof session.bytes);
        check_session(ring, &recipient, 3, &session, &rng);
        if (recipient.key->version == 5) {
            assert_fails(ru_pgp_session_wrap(&recipient, 6, &session, &packet, &err),
                         RSAUTL_ERR_USAGE, "does not go with version 2 data");
        } else {
            check_session(ring, &recipient, 6, &session, &rng);
        }
        require(recipient.preferences.seipd2 == (recipient.key->version == 6));
        session.cipher = RSAUTL_CIPHER_TWOFISH;
        if (recipient.key->kind->padding == RU_PGP_PADDING_NONE) {
            assert_fails(ru_pgp_session_wrap(&recipient, 3, &session, &packet, &err),
                         RSAUTL_ERR_USAGE, "only AES");
        }
        ru_buffer_free(&packet);
        ru_pgp_ring_free(ring);
    }
}

/* One ephemeral point in 256 starts with a zero byte, which LibrePGP keeps. */
static void points_keep_their_leading_zeros(void **state)
{
    (void)state;
    const ru_pgp_session_key session = {RSAUTL_CIPHER_AES256, "any key"};
    ru_pgp_ring *ring = ring_of(names == classical ? "v5-448" : "kyber-25519");
    ru_pgp_recipient recipient;
    ru_buffer packet = {0};
    assert_ok(ru_pgp_ring_recipient(ring, 0, NULL, &recipient, &err));
    const size_t point_at = 1 + RU_PGP_KEY_ID_SIZE + 1 + 2;
    size_t tries = 0;
    do {
        require(++tries < 20000);
        packet.length = 0;
        assert_ok(ru_pgp_session_wrap(&recipient, 3, &session, &packet, &err));
    } while (test_pgp_body(&packet, 0).data[point_at] != 0);
    const ru_span body = test_pgp_body(&packet, 0);
    assert_int_equal(ru_load_be(body.data + point_at - 2, 2), names == classical ? 448 : 256);
    require(opens(ring, body, &session));
    ru_buffer_free(&packet);
    ru_pgp_ring_free(ring);
}

/* For a composite signature this reaches both the EdDSA half and the ML-DSA half. */
static void every_field_of_a_binding_counts(void **state)
{
    (void)state;
    for (size_t n = 0; names[n] != NULL; n++) {
        for (size_t field = 0; field < 2; field++) {
            ru_buffer cert = fixture(names[n], "pub");
            ru_cursor in = ru_cursor_over(ru_buffer_span(&cert));
            ru_pgp_tag tag;
            ru_span body;
            ru_pgp_signature signature;
            while (ru_pgp_packet_read(&in, &tag, &body)) {
                if (tag == RU_PGP_TAG_SIGNATURE && ru_pgp_signature_read(body, &signature) &&
                    signature.type == RU_PGP_SIGNS_SUBKEY) {
                    const ru_span value =
                        signature.values[signature.values[1].length > 0 ? field : 0];
                    cert.data[value.data - cert.data + 5] ^= 1;
                }
            }
            assert_fails(choose(cert, NULL), RSAUTL_ERR_KEY, "no valid self-signature");
        }
    }
}

/* Copies the packets, leaving out the signatures of one type. */
static ru_buffer without(const char *name, ru_pgp_signature_type type)
{
    ru_buffer whole = fixture(name, "pub");
    ru_buffer rest = {0};
    ru_cursor in = ru_cursor_over(ru_buffer_span(&whole));
    ru_pgp_tag tag;
    ru_span body;
    while (ru_pgp_packet_read(&in, &tag, &body)) {
        if (tag != RU_PGP_TAG_SIGNATURE || body.data[1] != type) {
            ru_pgp_packet_put_span(&rest, tag, body);
        }
    }
    ru_buffer_free(&whole);
    return rest;
}

static void version_6_needs_its_direct_key_signature_and_no_user_id(void **state)
{
    (void)state;
    assert_ok(choose(without("v6-25519", RU_PGP_SIGNS_USER_ID), NULL));
    assert_fails(choose(without("v6-25519", RU_PGP_SIGNS_KEY), NULL), RSAUTL_ERR_KEY,
                 "no valid self");
}

static ru_buffer with_subkey(ru_buffer cert, ru_pgp_ring *owner, const ru_pgp_key *subkey)
{
    ru_pgp_key *primary = test_pgp_key(owner, 0);
    assert_ok(ru_pgp_key_unlock(primary, &err));
    ru_pgp_packet_put_span(&cert, RU_PGP_TAG_PUBLIC_SUBKEY, subkey->body);
    test_pgp_certify(
        &cert,
        (ru_pgp_statement){.key = primary, .type = RU_PGP_SIGNS_SUBKEY, .hash = RU_PGP_SHA512},
        (ru_span){0}, primary, subkey, (ru_span){0});
    return cert;
}

static void a_newer_kind_of_subkey_displaces_none_that_every_release_has(void **state)
{
    (void)state;
    ru_pgp_ring *old = test_pgp_add(NULL, "single.sec", NULL);
    ru_pgp_ring *signing = test_pgp_add(NULL, "signonly.sec", NULL);
    ru_pgp_ring *modern = ring_of(names == classical ? "v5-448" : "kyber-bp256");
    const ru_pgp_key *subkey = test_pgp_key(modern, 1);
    char kind[32];
    assert_ok(choose(with_subkey(test_pgp_packets("single.pub"), old, subkey), kind));
    assert_string_equal(kind, "rsa2048");
    assert_ok(choose(with_subkey(test_pgp_packets("signonly.pub"), signing, subkey), kind));
    assert_string_equal(kind, subkey->kind_name);

    /* Where no release could use any, a post-quantum subkey beats a newer classical one. */
    ru_pgp_ring *brainpool = ring_of("brainpoolP256r1");
    const ru_buffer first = with_subkey(test_pgp_packets("signonly.pub"), signing, subkey);
    assert_ok(choose(with_subkey(first, signing, test_pgp_key(brainpool, 1)), kind));
    assert_string_equal(kind, names == classical ? "brainpoolP256r1" : subkey->kind_name);
    ru_pgp_ring_free(brainpool);
    ru_pgp_ring_free(modern);
    ru_pgp_ring_free(signing);
    ru_pgp_ring_free(old);
}

/* RFC 9580, 12.2, and RFC 9980, 7.1. */
static void only_a_post_quantum_key_implies_aes256(void **state)
{
    (void)state;
    static const uint8_t aes128_ocb[] = {RSAUTL_CIPHER_AES128, RU_PGP_AEAD_OCB};
    static const rsautl_mode modes[] = {RSAUTL_MODE_CFB, RSAUTL_MODE_SEIPD2};
    ru_pgp_ring *ring = ring_of(names == classical ? "v6-25519" : "mlkem-768");
    ru_pgp_cert *cert = ru_pgp_ring_cert(ring, 0);
    ru_pgp_recipient recipient;
    assert_ok(ru_pgp_cert_validate(cert, &err));
    cert->preferences = (ru_pgp_preferences){.aead_suites = {aes128_ocb, sizeof aes128_ocb}};
    assert_ok(ru_pgp_ring_recipient(ring, 0, NULL, &recipient, &err));
    for (size_t i = 0; i < RU_COUNT(modes); i++) {
        const rsautl_encrypt_options options = {.mode = modes[i]};
        ru_pgp_choice choice;
        assert_ok(ru_pgp_choose(&options, &recipient, 1, &choice, &err));
        assert_int_equal(choice.suites[0].cipher->id,
                         names == classical ? RSAUTL_CIPHER_AES128 : RSAUTL_CIPHER_AES256);
    }
    ru_pgp_ring_free(ring);
}

/* RFC 9580, 5.2.3.35. */
static void the_issuer_has_the_version_of_the_signature(void **state)
{
    (void)state;
    ru_pgp_ring *ring = ring_of("v6-25519");
    ru_pgp_signer signer;
    assert_ok(ru_pgp_signer_init(&signer, ring, NULL, &err));
    for (uint8_t version = 5; version <= 6; version++) {
        ru_pgp_statement statement = {.key = signer.key, .hash = signer.hash, .salt = signer.salt};
        ru_pgp_fingerprint issuer = signer.key->fingerprint;
        issuer.version = version;
        ru_pgp_subpacket_put_fingerprint(&statement.subpackets, RU_PGP_SUB_ISSUER, &issuer);
        EVP_MD_CTX *data = NULL;
        ru_buffer packet = {0};
        assert_ok(ru_pgp_hash_start_with(signer.hash, &signer.salt, &DATA, 1, &data, &err));
        test_pgp_sign(&packet, statement, (ru_span){0}, data);
        assert_int_equal(
            ru_pgp_verify_parts(ring, ru_buffer_span(&packet), &DATA, 1, NULL, NULL, &err),
            version == 6 ? RSAUTL_OK : RSAUTL_ERR_DATA);
        ru_buffer_free(&packet);
    }
    ru_pgp_ring_free(ring);
}

static void versions_4_and_6_do_not_mix(void **state)
{
    (void)state;
    ru_pgp_ring *v4 = test_pgp_add(test_pgp_add(NULL, "signonly.sec", NULL), "cv25519.pub", NULL);
    ru_pgp_ring *v6 = ring_of("v6-25519");
    ru_pgp_recipient recipient;
    assert_ok(ru_pgp_ring_recipient(v6, 0, NULL, &recipient, &err));
    assert_fails(choose(with_subkey(test_pgp_packets("signonly.pub"), v4, recipient.key), NULL),
                 RSAUTL_ERR_KEY, "no valid self");
    assert_fails(
        choose(with_subkey(without("v6-25519", RU_PGP_SIGNS_SUBKEY), v6, test_pgp_key(v4, 2)),
               NULL),
        RSAUTL_ERR_KEY, "no valid self");

    ru_pgp_signer signer;
    ru_buffer packet = {0};
    assert_ok(ru_pgp_signer_init(&signer, v6, NULL, &err));
    ru_pgp_key as_v5 = *signer.key;
    as_v5.version = 5;
    signer.key = &as_v5;
    assert_ok(ru_pgp_sign_parts(&signer, &DATA, 1, &packet, &err));
    assert_fails(ru_pgp_verify_parts(v6, ru_buffer_span(&packet), &DATA, 1, NULL, NULL, &err),
                 RSAUTL_ERR_DATA, "version is not allowed");
    ru_buffer_free(&packet);
    ru_pgp_ring_free(v4);
    ru_pgp_ring_free(v6);
}

/* Without the check, data that starts with the salt would pass for the signed data. */
static void a_salt_is_fresh_and_must_be_the_one_announced(void **state)
{
    (void)state;
    ru_pgp_ring *ring = ring_of("v6-448");
    ru_pgp_signer signer;
    EVP_MD_CTX *data = NULL;
    ru_buffer packets = {0};
    assert_ok(ru_pgp_signer_init(&signer, ring, NULL, &err));
    assert_int_equal(signer.hash, RU_PGP_SHA512);
    ru_pgp_signer again = signer;
    assert_ok(ru_pgp_sign_start(&again, &data, &err));
    EVP_MD_CTX_free(data);
    assert_ok(ru_pgp_sign_start(&signer, &data, &err));
    require(signer.salt.length == 32 && memcmp(&signer.salt, &again.salt, sizeof signer.salt) != 0);
    ru_pgp_one_pass_put(&packets, &signer);
    assert_ok(ru_pgp_sign(&signer, data, (ru_span){0}, NULL, 0, &packets, &err));

    const ru_span body = test_pgp_body(&packets, 1);
    const ru_pgp_audience nobody = {0};
    ru_pgp_preamble preamble;
    assert_ok(ru_pgp_verify_start(ring, RU_PGP_TAG_ONE_PASS, test_pgp_body(&packets, 0), &preamble,
                                  &err));
    assert_ok(ru_pgp_verify(ring, body, &preamble, data, &nobody, NULL, NULL, &err));
    preamble.salt.length = 0;
    assert_fails(ru_pgp_verify(ring, body, &preamble, data, &nobody, NULL, NULL, &err),
                 RSAUTL_ERR_DATA, "bad sig");
    EVP_MD_CTX_free(data);
    ru_buffer_free(&packets);
    ru_pgp_ring_free(ring);
}

static void version_6_refuses_a_wrong_count_of_bits(void **state)
{
    (void)state;
    ru_buffer cert = fixture("v6-rsa", "pub");
    const ru_span body = test_pgp_body(&cert, 0);
    cert.data[body.data - cert.data + (ptrdiff_t)body.length - 4]++; /* e has 17 bits, not 18 */
    assert_fails(choose(cert, NULL), RSAUTL_ERR_KEY, "malformed");
}

static void a_lock_under_aead_covers_the_public_key(void **state)
{
    (void)state;
    rsautl_passphrase passphrase = {6, "sesame"};
    const rsautl_ui ui = TEST_UI("", "sesame");
    EVP_PKEY *pkey = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    ru_key *primary = NULL;
    ru_buffer cert = {0};
    assert_ok(ru_key_from_pkey(pkey, "bare", &primary, &err));
    const ru_pgp_blueprint blueprint = {
        .primary = primary, .is_v6 = true, .secret = true, .passphrase = &passphrase};
    assert_ok(ru_pgp_create(&blueprint, &cert, &err));
    for (size_t changed = 0; changed < 2; changed++) {
        ru_pgp_ring *ring = NULL;
        cert.data[test_pgp_body(&cert, 0).data - cert.data + 4] ^= (uint8_t)changed; /* the date */
        assert_ok(ru_pgp_ring_new(&ring, &err));
        assert_ok(
            ru_pgp_ring_add(ring, ru_buffer_span(&cert), "new", RSAUTL_KEY_PRIVATE, &ui, &err));
        assert_int_equal(ru_pgp_key_unlock(test_pgp_key(ring, 0), &err),
                         changed ? RSAUTL_ERR_KEY : RSAUTL_OK);
        ru_pgp_ring_free(ring);
    }
    ru_buffer_free(&cert);
    ru_key_free(primary);
    EVP_PKEY_free(pkey);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest for_each_kind[] = {
        cmocka_unit_test(session_keys_go_through_both_versions),
        cmocka_unit_test(points_keep_their_leading_zeros),
        cmocka_unit_test(every_field_of_a_binding_counts),
        cmocka_unit_test(a_newer_kind_of_subkey_displaces_none_that_every_release_has),
        cmocka_unit_test(only_a_post_quantum_key_implies_aes256),
    };
    const struct CMUnitTest rules[] = {
        cmocka_unit_test(version_6_needs_its_direct_key_signature_and_no_user_id),
        cmocka_unit_test(versions_4_and_6_do_not_mix),
        cmocka_unit_test(the_issuer_has_the_version_of_the_signature),
        cmocka_unit_test(a_salt_is_fresh_and_must_be_the_one_announced),
        cmocka_unit_test(version_6_refuses_a_wrong_count_of_bits),
        cmocka_unit_test(a_lock_under_aead_covers_the_public_key),
    };
    if (argc > 1 && strcmp(argv[1], "post-quantum") == 0) {
        names = post_quantum;
    }
    const int failures = cmocka_run_group_tests(for_each_kind, NULL, NULL);
    return names == classical ? failures + cmocka_run_group_tests(rules, NULL, NULL) : failures;
}
