/* Certificates and signatures that gpg would not make: forged, damaged, flooded and odd ones. */
#include <errno.h>
#include <openssl/crypto.h>

#include "format/pgp/key/create.h"
#include "format/pgp/key/secret.h"
#include "format/pgp/key/sign.h"
#include "format/pgp/key/signature.h"
#include "format/pgp/key/verify.h"
#include "support/pgp.h"

#define DATA RU_SPAN_LITERAL("what is signed")
#define FLAGS(bits) "\2\33" bits
#define IN_2021 "\5\2\140\0\0\0"
#define CRITICAL_NOTATION "\11\224\0\0\0\0\0\0\0\0"

/* Packets of a fixture with one subkey. */
enum {
    PRIMARY = 0,
    BINDING = 4
};

static ru_pgp_ring *secrets;
static ru_pgp_key *owner;    /* of signonly.pub */
static ru_pgp_key *stranger; /* of cv25519.pub; its subkey follows it */

static int load_secrets(void **state)
{
    (void)state;
    secrets = test_pgp_add(test_pgp_add(NULL, "signonly.sec", NULL), "cv25519.sec", NULL);
    owner = test_pgp_key(secrets, 0);
    stranger = test_pgp_key(secrets, 1);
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

/* A signature over the owner's key and `subkey`, or over the owner's key alone. */
static void put_on_key(ru_buffer *out, const ru_pgp_key *by, ru_pgp_signature_type type,
                       const ru_pgp_key *subkey, ru_span subpackets)
{
    test_pgp_certify(out, (ru_pgp_statement){.key = by, .type = type, .hash = RU_PGP_SHA256},
                     subpackets, owner, subkey, (ru_span){0});
}

/* The owner's certificate with a subkey, and a binding by `by` unless that is NULL. */
static ru_buffer with_subkey(const ru_pgp_key *subkey, const ru_pgp_key *by, ru_span subpackets)
{
    ru_buffer cert = test_pgp_packets("signonly.pub");
    ru_pgp_packet_put_span(&cert, RU_PGP_TAG_PUBLIC_SUBKEY, subkey->body);
    if (by != NULL) {
        put_on_key(&cert, by, RU_PGP_SIGNS_SUBKEY, subkey, subpackets);
    }
    return cert;
}

/* Gives the fingerprint of the key to encrypt to. */
static rsautl_status choose_in(ru_span cert, ru_pgp_fingerprint *chosen)
{
    ru_pgp_ring *ring = NULL;
    ru_pgp_recipient recipient;
    assert_ok(ru_pgp_ring_new(&ring, &err));
    rsautl_status status = ru_pgp_ring_add(ring, cert, "built", RSAUTL_KEY_PUBLIC, NULL, &err);
    if (status == RSAUTL_OK) {
        status = ru_pgp_ring_recipient(ring, 0, NULL, &recipient, &err);
    }
    if (status == RSAUTL_OK) {
        *chosen = recipient.key->fingerprint;
    }
    ru_pgp_ring_free(ring);
    return status;
}

/* Frees `cert`. */
static rsautl_status choose(ru_buffer cert)
{
    ru_pgp_fingerprint chosen;
    const rsautl_status status = choose_in(ru_buffer_span(&cert), &chosen);
    ru_buffer_free(&cert);
    return status;
}

static void a_subkey_needs_its_owners_binding(void **state)
{
    (void)state;
    const ru_pgp_key *subkey = stranger->next;
    const ru_span encrypts = RU_SPAN_LITERAL(FLAGS("\14"));
    ru_pgp_key impostor = *stranger;
    impostor.fingerprint = owner->fingerprint;
    assert_ok(choose(with_subkey(subkey, owner, encrypts)));
    assert_ok(choose(with_subkey(subkey, owner, (ru_span){0})));
    assert_fails(choose(with_subkey(subkey, NULL, encrypts)), RSAUTL_ERR_KEY, "no valid self-sig");
    assert_fails(choose(with_subkey(subkey, stranger, encrypts)), RSAUTL_ERR_KEY, "no valid self");
    assert_fails(choose(with_subkey(subkey, &impostor, encrypts)), RSAUTL_ERR_KEY, "no valid self");
    assert_fails(choose(with_subkey(subkey, owner, RU_SPAN_LITERAL(CRITICAL_NOTATION))),
                 RSAUTL_ERR_KEY, "no valid self-sig");
    assert_fails(choose(with_subkey(subkey, owner, RU_SPAN_LITERAL(FLAGS("\0")))), RSAUTL_ERR_KEY,
                 "cannot encrypt");
    assert_fails(choose(with_subkey(subkey, owner, RU_SPAN_LITERAL("\5\11\0\1\x51\x80"))),
                 RSAUTL_ERR_KEY, "expired on 2020-01-02");
}

static void only_the_owner_revokes(void **state)
{
    (void)state;
    ru_pgp_key impostor = *stranger;
    impostor.fingerprint = owner->fingerprint;
    for (size_t i = 0; i < 4; i++) {
        const ru_pgp_key *subkey = i % 2 == 0 ? stranger->next : NULL;
        ru_buffer cert = with_subkey(stranger->next, owner, (ru_span){0});
        put_on_key(&cert, i < 2 ? owner : &impostor,
                   subkey != NULL ? RU_PGP_REVOKES_SUBKEY : RU_PGP_REVOKES_KEY, subkey,
                   (ru_span){0});
        if (i < 2) {
            assert_fails(choose(cert), RSAUTL_ERR_KEY, "is revoked");
        } else {
            assert_ok(choose(cert));
        }
    }
}

static size_t allocations_left = SIZE_MAX;

/* Fails once, when the count runs out. */
static void *scarce_malloc(size_t size, const char *file, int line)
{
    (void)file;
    (void)line;
    if (allocations_left-- == 0) {
        errno = ENOMEM;
        return NULL;
    }
    return malloc(size);
}

static void want_of_memory_hides_no_revocation(void **state)
{
    (void)state;
    assert_fails(choose(test_pgp_packets("revoked.pub")), RSAUTL_ERR_KEY, "is revoked");
    size_t failures = 0;
    for (size_t count = 0;; count++) {
        ru_buffer cert = test_pgp_packets("revoked.pub");
        allocations_left = count;
        const rsautl_status status = choose(cert);
        const bool reached = allocations_left > count;
        allocations_left = SIZE_MAX;
        if (status != RSAUTL_ERR_SYSTEM) {
            assert_fails(status, RSAUTL_ERR_KEY, "is revoked");
        }
        failures += status == RSAUTL_ERR_SYSTEM;
        if (!reached) {
            break;
        }
    }
    require(failures > 10);
}

static void damage_never_selects_another_key(void **state)
{
    (void)state;
    test_rng rng = {1};
    ru_buffer cert = test_pgp_packets("cv25519.sec");
    size_t refusals = 0;
    for (size_t i = 0; i < 2 * cert.length; i++) {
        const size_t at = i / 2;
        const uint8_t flip = (uint8_t)(i % 2 << test_random_below(&rng, 8));
        ru_pgp_fingerprint chosen;
        cert.data[at] ^= flip;
        const rsautl_status status =
            choose_in((ru_span){cert.data, flip != 0 ? cert.length : at}, &chosen);
        cert.data[at] ^= flip;
        require(status == RSAUTL_ERR_KEY ||
                (status == RSAUTL_OK &&
                 memcmp(&chosen, &stranger->next->fingerprint, sizeof chosen) == 0));
        refusals += status != RSAUTL_OK;
    }
    require(refusals > cert.length * 3 / 2);
    ru_buffer_free(&cert);
}

static void a_damaged_secret_is_never_used(void **state)
{
    (void)state;
    static const char *const names[] = {"single.sec", "signonly.sec"};
    for (size_t n = 0; n < RU_COUNT(names); n++) {
        ru_buffer cert = test_pgp_packets(names[n]);
        const ru_span body = test_pgp_body(&cert, PRIMARY);
        /* A change to the public numbers passes the checksum, and can make a signature leak. */
        const size_t places[] = {30, body.length - 10};
        for (size_t i = 0; i < RU_COUNT(places); i++) {
            uint8_t *byte = cert.data + (body.data - cert.data) + places[i];
            *byte ^= 4;
            ru_pgp_ring *ring = test_pgp_ring_of(ru_buffer_span(&cert));
            assert_fails(ru_pgp_key_unlock(test_pgp_key(ring, 0), &err), RSAUTL_ERR_KEY, "damaged");
            ru_pgp_ring_free(ring);
            *byte ^= 4;
        }
        ru_buffer_free(&cert);
    }
}

static ru_buffer flooded(ru_span signature, size_t count)
{
    ru_buffer cert = test_pgp_packets("cv25519.pub");
    for (size_t i = 0; i < count; i++) {
        ru_pgp_packet_put_span(&cert, RU_PGP_TAG_SIGNATURE, signature);
    }
    return cert;
}

static void floods_are_free_or_refused(void **state)
{
    (void)state;
    ru_buffer own = test_pgp_packets("cv25519.pub");
    ru_buffer other = test_pgp_packets("rsa.pub");
    ru_buffer forged = {0};
    put_on_key(&forged, stranger, RU_PGP_SIGNS_SUBKEY, owner, RU_SPAN_LITERAL(IN_2021));
    assert_ok(choose(flooded(test_pgp_body(&own, BINDING), 20000)));
    assert_ok(choose(flooded(test_pgp_body(&other, BINDING), 20000)));
    assert_ok(choose(flooded(test_pgp_body(&forged, 0), RU_PGP_CHECKS_MAX - 2)));
    assert_fails(choose(flooded(test_pgp_body(&forged, 0), RU_PGP_CHECKS_MAX - 1)), RSAUTL_ERR_KEY,
                 "more than 1000 self-signatures");
    for (size_t i = 2; i < RU_PGP_KEYS_MAX; i++) {
        ru_pgp_packet_put_span(&own, RU_PGP_TAG_PUBLIC_SUBKEY, stranger->next->body);
    }
    ru_pgp_fingerprint chosen;
    assert_ok(choose_in(ru_buffer_span(&own), &chosen));
    ru_pgp_packet_put_span(&own, RU_PGP_TAG_PUBLIC_SUBKEY, stranger->next->body);
    assert_fails(choose(own), RSAUTL_ERR_KEY, "more than 4096");
    ru_buffer_free(&other);
    ru_buffer_free(&forged);
}

static void copies_of_a_certificate_merge(void **state)
{
    (void)state;
    ru_pgp_ring *ring =
        test_pgp_add(test_pgp_add(NULL, "signonly.pub", NULL), "signonly.sec", NULL);
    ru_pgp_signer signer;
    require(ru_pgp_ring_count(ring) == 1);
    assert_ok(ru_pgp_signer_init(&signer, ring, NULL, &err));

    ru_buffer revoked = test_pgp_packets("signonly.pub");
    put_on_key(&revoked, owner, RU_PGP_REVOKES_KEY, NULL, (ru_span){0});
    assert_ok(
        ru_pgp_ring_add(ring, ru_buffer_span(&revoked), "new", RSAUTL_KEY_PUBLIC, NULL, &err));
    assert_fails(ru_pgp_signer_init(&signer, ring, NULL, &err), RSAUTL_ERR_KEY, "is revoked");
    assert_fails(ru_pgp_signer_init(&signer, secrets, NULL, &err), RSAUTL_ERR_KEY, "several");
    ru_buffer_free(&revoked);
    ru_pgp_ring_free(ring);
}

/* Has the stranger's primary key sign DATA, and checks that against `cert`, which it frees. */
static rsautl_status verify(ru_buffer cert, ru_pgp_signature_type type, ru_pgp_hash hash,
                            ru_span subpackets)
{
    ru_buffer packet = {0};
    EVP_MD_CTX *data = NULL;
    assert_ok(ru_pgp_hash_start_with(hash, NULL, &DATA, 1, &data, &err));
    test_pgp_sign(&packet, (ru_pgp_statement){.key = stranger, .type = type, .hash = hash},
                  subpackets, data);
    ru_pgp_ring *ring = test_pgp_ring_of(ru_buffer_span(&cert));
    const rsautl_status status =
        ru_pgp_verify_parts(ring, ru_buffer_span(&packet), &DATA, 1, NULL, NULL, &err);
    ru_pgp_ring_free(ring);
    ru_buffer_free(&packet);
    ru_buffer_free(&cert);
    return status;
}

static void a_signing_subkey_must_sign_back(void **state)
{
    (void)state;
    for (size_t i = 0; i < 4; i++) {
        ru_buffer back = {0};
        ru_buffer subpackets = {0};
        put_on_key(&back, i == 1 ? owner : stranger, RU_PGP_SIGNS_BACK, stranger, (ru_span){0});
        ru_buffer_put(&subpackets, i == 2 ? FLAGS("\40") : FLAGS("\2"), 3);
        if (i != 3) {
            ru_pgp_subpacket_put(&subpackets, RU_PGP_SUB_EMBEDDED, test_pgp_body(&back, 0));
        }
        const rsautl_status status =
            verify(with_subkey(stranger, owner, ru_buffer_span(&subpackets)), RU_PGP_SIGNS_BINARY,
                   RU_PGP_SHA256, (ru_span){0});
        if (i == 0) {
            assert_ok(status);
        } else {
            assert_fails(status, RSAUTL_ERR_DATA, "not certified to sign");
        }
        ru_buffer_free(&back);
        ru_buffer_free(&subpackets);
    }
}

static void signatures_of_the_wrong_form_are_named(void **state)
{
    (void)state;
    const struct {
        ru_pgp_signature_type type;
        ru_pgp_hash hash;
        ru_span subpackets;
        const char *refusal;
    } cases[] = {
        {RU_PGP_SIGNS_TEXT, RU_PGP_SHA3_256, RU_SPAN_LITERAL("\2\144?"), NULL},
        {RU_PGP_SIGNS_BINARY, RU_PGP_SHA1, {0}, "SHA-1"},
        {RU_PGP_SIGNS_BINARY, RU_PGP_MD5, {0}, "MD5"},
        {RU_PGP_SIGNS_USER_ID, RU_PGP_SHA256, {0}, "not of a type"},
        {RU_PGP_SIGNS_BINARY, RU_PGP_SHA256, RU_SPAN_LITERAL("\2\344?"),
         "critical subpacket (type 100)"},
        {RU_PGP_SIGNS_BINARY, RU_PGP_SHA256, RU_SPAN_LITERAL(CRITICAL_NOTATION), "critical"},
        {RU_PGP_SIGNS_BINARY, RU_PGP_SHA256, RU_SPAN_LITERAL(IN_2021 "\5\3\0\0\0\1"),
         "signature expired on 2021-01-14"},
        {RU_PGP_SIGNS_BINARY, RU_PGP_SHA256, RU_SPAN_LITERAL("\5\2\0\0\0\1"), "made later"},
        {RU_PGP_SIGNS_BINARY, RU_PGP_SHA224, {0}, "hash is too short"},
        {RU_PGP_SIGNS_BINARY, RU_PGP_SHA256, RU_SPAN_LITERAL("\77\144"), "damaged"},
    };
    for (size_t i = 0; i < RU_COUNT(cases); i++) {
        const rsautl_status status = verify(test_pgp_packets("cv25519.pub"), cases[i].type,
                                            cases[i].hash, cases[i].subpackets);
        if (cases[i].refusal == NULL) {
            assert_ok(status);
        } else {
            assert_fails(status, RSAUTL_ERR_DATA, cases[i].refusal);
        }
    }
}

static void no_flipped_bit_passes_for_other_data(void **state)
{
    (void)state;
    static const char *const names[] = {"single.sec", "stub.sec"};
    const ru_span other = RU_SPAN_LITERAL("what is signeD");
    test_rng rng = {2};
    for (size_t n = 0; n < RU_COUNT(names); n++) {
        ru_pgp_ring *ring = test_pgp_add(NULL, names[n], NULL);
        ru_pgp_signer signer;
        ru_buffer packet = {0};
        assert_ok(ru_pgp_signer_init(&signer, ring, NULL, &err));
        assert_ok(ru_pgp_sign_parts(&signer, &DATA, 1, &packet, &err));
        const ru_span all = ru_buffer_span(&packet);
        assert_ok(ru_pgp_verify_parts(ring, all, &DATA, 1, NULL, NULL, &err));
        assert_fails(ru_pgp_verify_parts(ring, all, &other, 1, NULL, NULL, &err), RSAUTL_ERR_DATA,
                     "bad sig");
        assert_fails(ru_pgp_verify_parts(secrets, all, &DATA, 1, NULL, NULL, &err), RSAUTL_ERR_DATA,
                     "another");
        size_t passed = 0;
        for (size_t at = 0; at < packet.length; at++) {
            const uint8_t flip = (uint8_t)(1U << test_random_below(&rng, 8));
            packet.data[at] ^= flip;
            const rsautl_status status = ru_pgp_verify_parts(ring, all, &DATA, 1, NULL, NULL, &err);
            require(status == RSAUTL_ERR_DATA || status == RSAUTL_OK);
            passed += status == RSAUTL_OK;
            packet.data[at] ^= flip;
        }
        require(passed <= 2); /* an integer's count of bits may change within its first byte */
        ru_buffer_free(&packet);
        ru_pgp_ring_free(ring);
    }
}

static void the_signers_preferences_choose_the_hash(void **state)
{
    (void)state;
    const ru_span lists[] = {
        {0}, RU_SPAN_LITERAL("\12\10"), RU_SPAN_LITERAL("\14\2\11\12"), RU_SPAN_LITERAL("\14\13")};
    const ru_pgp_hash chosen[] = {RU_PGP_SHA256, RU_PGP_SHA256, RU_PGP_SHA384, RU_PGP_SHA256};
    ru_key *primary = NULL;
    assert_ok(ru_key_from_pkey(owner->private_key, "bare", &primary, &err));
    for (size_t i = 0; i < RU_COUNT(lists); i++) {
        const ru_pgp_preferences preferences = {.hashes = lists[i]};
        const ru_pgp_blueprint blueprint = {
            .primary = primary, .user_id = "test", .secret = true, .preferences = &preferences};
        ru_buffer cert = {0};
        assert_ok(ru_pgp_create(&blueprint, &cert, &err));
        ru_pgp_ring *ring = test_pgp_ring_of(ru_buffer_span(&cert));
        ru_pgp_signer signer;
        assert_ok(ru_pgp_signer_init(&signer, ring, NULL, &err));
        assert_int_equal(signer.hash, chosen[i]);
        ru_pgp_ring_free(ring);
        ru_buffer_free(&cert);
    }
    ru_key_free(primary);
}

static void a_signature_names_its_recipients(void **state)
{
    (void)state;
    ru_pgp_ring *meant = test_pgp_add(NULL, "rsa.sec", NULL);
    ru_pgp_recipient recipient;
    const ru_pgp_signer signer = {.key = owner, .hash = RU_PGP_SHA256};
    const ru_pgp_preamble preamble = {.hash = signer.hash};
    EVP_MD_CTX *data = NULL;
    ru_buffer packet = {0};
    assert_ok(ru_pgp_ring_recipient(meant, 0, NULL, &recipient, &err));
    assert_ok(ru_pgp_hash_start_with(signer.hash, NULL, &DATA, 1, &data, &err));
    assert_ok(ru_pgp_sign(&signer, data, (ru_span){0}, &recipient, 1, &packet, &err));

    const ru_span body = test_pgp_body(&packet, 0);
    const ru_pgp_key *const keys[] = {stranger->next, recipient.key, NULL};
    const ru_pgp_audience right[] = {{meant, keys, 2, false, NULL},
                                     {meant, keys + 2, 1, false, NULL},
                                     {NULL, NULL, 0, false, NULL}};
    const ru_pgp_audience wrong[] = {{meant, keys, 1, false, NULL},
                                     {secrets, keys + 2, 1, false, NULL}};
    for (size_t i = 0; i < RU_COUNT(right); i++) {
        assert_ok(ru_pgp_verify(secrets, body, &preamble, data, &right[i], NULL, NULL, &err));
    }
    for (size_t i = 0; i < RU_COUNT(wrong); i++) {
        assert_fails(ru_pgp_verify(secrets, body, &preamble, data, &wrong[i], NULL, NULL, &err),
                     RSAUTL_ERR_DATA, "for another recipient");
    }
    EVP_MD_CTX_free(data);
    assert_ok(ru_pgp_hash_start_with(RU_PGP_SHA3_256, NULL, &DATA, 1, &data, &err));
    assert_fails(ru_pgp_verify(secrets, body, &preamble, data, right, NULL, NULL, &err),
                 RSAUTL_ERR_DATA, "bad signature");
    EVP_MD_CTX_free(data);
    ru_buffer_free(&packet);
    ru_pgp_ring_free(meant);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_subkey_needs_its_owners_binding),
        cmocka_unit_test(only_the_owner_revokes),
        cmocka_unit_test(want_of_memory_hides_no_revocation),
        cmocka_unit_test(damage_never_selects_another_key),
        cmocka_unit_test(a_damaged_secret_is_never_used),
        cmocka_unit_test(floods_are_free_or_refused),
        cmocka_unit_test(copies_of_a_certificate_merge),
        cmocka_unit_test(a_signing_subkey_must_sign_back),
        cmocka_unit_test(signatures_of_the_wrong_form_are_named),
        cmocka_unit_test(no_flipped_bit_passes_for_other_data),
        cmocka_unit_test(the_signers_preferences_choose_the_hash),
        cmocka_unit_test(a_signature_names_its_recipients),
    };
    require(CRYPTO_set_mem_functions(scarce_malloc, NULL, NULL) == 1);
    return cmocka_run_group_tests(tests, load_secrets, free_secrets);
}
