/* What the OpenPGP reader must refuse: bad grammar, bad signatures, attacks, and past its limits.
 */
#include <openssl/x509.h>

#include "crypt/keys.h"
#include "pgp/key/sign.h"
#include "pgp/message/cfb.h"
#include "pgp/message/limits.h"
#include "pgp/message/passphrase.h"
#include "support/forge.h"
#include "support/streams.h"

#define TEXT RU_SPAN_LITERAL("pay 10\r\nto the usual account\r\n")
#define DAMAGED "fails its integrity check"

static rsautl_keys *key;
static rsautl_keys *sender;
static rsautl_keys *stranger;
static rsautl_decrypt_options options;
static ru_buffer message;
static ru_buffer other;
static ru_buffer opened;

static int load_keys(void **state)
{
    (void)state;
    key = test_keys("pgp/cv25519.sec", RSAUTL_KEY_PRIVATE);
    sender = test_keys("pgp/ocb.sec", RSAUTL_KEY_PRIVATE);
    stranger = test_keys("pgp/rsa.sec", RSAUTL_KEY_PRIVATE);
    return 0;
}

static int free_all(void **state)
{
    (void)state;
    rsautl_keys_free(key);
    rsautl_keys_free(sender);
    rsautl_keys_free(stranger);
    ru_buffer_free(&message);
    ru_buffer_free(&other);
    ru_buffer_free(&opened);
    return 0;
}

static int reset(void **state)
{
    (void)state;
    options = (rsautl_decrypt_options){.keys = key};
    forge_literal(&message, 'b', TEXT);
    return 0;
}

static rsautl_status decrypt(void)
{
    return test_decrypt(&options, ru_buffer_span(&message), &opened);
}

static void encrypt_text(const rsautl_encrypt_options *writing)
{
    ru_buffer_free(&message);
    message = test_encrypt(writing, TEXT);
}

static rsautl_status decrypt_within(ru_pgp_tag tag)
{
    forge_layer(&message, tag, key);
    return decrypt();
}

static bool opened_is(ru_span expected)
{
    return ru_span_equal(ru_buffer_span(&opened), expected);
}

/* Puts a signature over `data` around the message, or ahead of it. */
static void sign(rsautl_keys *by, ru_span data, rsautl_keys *addressee, bool one_pass)
{
    const ru_pgp_ring *ring = NULL;
    ru_pgp_signer signer;
    ru_pgp_recipient recipient;
    EVP_MD_CTX *hash = NULL;
    assert_ok(ru_keys_as_ring(addressee, &ring, &err));
    assert_ok(ru_pgp_ring_recipient(ring, 0, NULL, &recipient, &err));
    assert_ok(ru_keys_as_ring(by, &ring, &err));
    assert_ok(ru_pgp_signer_init(&signer, ring, NULL, &err));
    assert_ok(ru_pgp_hash_start(signer.hash, &hash, &err));
    assert_ok(ru_pgp_hash_add(hash, data, &err));
    ru_buffer front = {0};
    assert_ok(ru_pgp_sign(&signer, hash, &recipient, 1, one_pass ? &message : &front, &err));
    if (one_pass) {
        ru_pgp_one_pass_put(&front, &signer);
    }
    forge_prepend(&message, ru_buffer_span(&front));
    ru_buffer_free(&front);
    EVP_MD_CTX_free(hash);
}

static void what_we_lack_is_refused_by_name(void **state)
{
    assert_fails(decrypt(), RSAUTL_ERR_DATA, "not encrypted");
    forge_compressed(&message);
    assert_fails(decrypt(), RSAUTL_ERR_DATA, "not encrypted");
    forge_address(&message, key);
    assert_fails(decrypt(), RSAUTL_ERR_DATA, "out of place");

    static const struct {
        ru_pgp_tag tag;
        const char *start;
        const char *said;
    } cases[] = {
        {RU_PGP_TAG_UNPROTECTED, "", "no integrity protection"},
        {RU_PGP_TAG_CFB, "\2", "RFC 9580"},
        {RU_PGP_TAG_OCB, "\1\x09\1\1", "EAX"},
        {RU_PGP_TAG_OCB, "\1\2\2\1", "cipher is unknown"},
        {RU_PGP_TAG_OCB, "\1\x09\2\x16", "limit is 128 MiB"},
        {RU_PGP_TAG_OCB, "\1\x09\2\xFF", "limit is 128 MiB"},
    };
    for (size_t i = 0; i < RU_COUNT(cases); i++) {
        reset(state);
        forge_prepend(&message, (ru_span){(const uint8_t *)cases[i].start, strlen(cases[i].start)});
        forge_packet(&message, cases[i].tag);
        forge_address(&message, key);
        assert_fails(decrypt(), RSAUTL_ERR_DATA, cases[i].said);
        assert_int_equal(opened.length, 0);
    }
}

static void nothing_may_follow_at_any_depth(void **state)
{
    for (int depth = 0; depth < 4; depth++) {
        reset(state);
        forge_literal(&other, 'b', RU_SPAN_LITERAL("more"));
        for (int step = 0; step < 4; step++) {
            if (step == depth) {
                ru_buffer_put_span(&message, ru_buffer_span(&other));
            }
            if (step == 0) {
                forge_compressed(&message);
            } else if (step < 3) {
                forge_layer(&message, step == 1 ? RU_PGP_TAG_CFB : RU_PGP_TAG_OCB, key);
            }
        }
        assert_fails(decrypt(), RSAUTL_ERR_DATA, "after the end");
        require(opened_is(TEXT));
    }
}

static void old_headers_markers_and_text_are_read(void **state)
{
    (void)state;
    forge_set(&message, RU_SPAN_LITERAL("\xA8\3PGP\xA3\0\xAFt\0\0\0\0\0"
                                        "a\r\nb\rc\r"));
    forge_layer(&message, RU_PGP_TAG_CFB, key);
    forge_prepend(&message, RU_SPAN_LITERAL("\xCA\3PGP"));
    assert_ok(decrypt());
    require(opened_is(RU_SPAN_LITERAL("a\nbc")));
}

static void nesting_is_limited(void **state)
{
    (void)state;
    for (int layers = 1; layers < RU_PGP_LAYERS_MAX; layers++) {
        if (layers % 2 == 0) {
            forge_compressed(&message);
        } else {
            forge_layer(&message, RU_PGP_TAG_CFB, key);
        }
    }
    assert_ok(decrypt_within(RU_PGP_TAG_OCB));
    require(opened_is(TEXT));
    assert_fails(decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "more than 16 layers");
}

static void chunks_are_limited_over_all_layers(void **state)
{
    (void)state;
    for (int layers = 1; layers <= 3; layers++) {
        forge_ocb(&message, 21);
        forge_packet(&message, RU_PGP_TAG_OCB);
        forge_address(&message, key);
        if (layers < 3) {
            assert_ok(decrypt());
        }
    }
    assert_fails(decrypt(), RSAUTL_ERR_DATA, "256 MiB");
}

/* The message decrypts with `limit` packets like this in front, but not with one more. */
static void expect_limit(ru_span packet, size_t limit, const char *said)
{
    other.length = 0;
    for (size_t i = 0; i < limit; i++) {
        ru_buffer_put_span(&other, packet);
    }
    forge_prepend(&message, ru_buffer_span(&other));
    assert_ok(decrypt());
    forge_prepend(&message, packet);
    assert_fails(decrypt(), RSAUTL_ERR_DATA, said);
}

static void session_key_packets_are_limited(void **state)
{
    forge_layer(&message, RU_PGP_TAG_OCB, key);
    expect_limit(RU_SPAN_LITERAL("\xC1\x0D\3somebody\1\0\1\1"), RU_PGP_RECIPIENTS_MAX - 1,
                 "more than 1024 recipients");
    reset(state);
    forge_layer(&message, RU_PGP_TAG_OCB, key);
    expect_limit(RU_SPAN_LITERAL("\xC3\x0D\4\x09\3\x08saltsalt\xFF"), RU_PGP_PASSPHRASES_MAX,
                 "more than 32 passphrases");
    forge_set(&message, RU_SPAN_LITERAL("\xC1\xFF\x7F\0\0\0\3somebody and more"));
    assert_fails(decrypt(), RSAUTL_ERR_DATA, "limit is 8192");
    forge_set(&message, RU_SPAN_LITERAL("\xC1\xE9\3somebody and more"));
    assert_fails(decrypt(), RSAUTL_ERR_DATA, "lacks its length");
}

static void signatures_are_limited(void **state)
{
    options.signers = sender;
    for (int count = 0; count < RU_PGP_SIGNATURES_MAX; count++) {
        sign(sender, count == 7 ? TEXT : RU_SPAN_LITERAL("other"), key, count % 2 == 0);
    }
    forge_set(&other, ru_buffer_span(&message));
    assert_ok(decrypt_within(RU_PGP_TAG_OCB));
    forge_set(&message, ru_buffer_span(&other));
    sign(sender, TEXT, key, true);
    assert_fails(decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "more than 32 signatures");
    reset(state);
    forge_prepend(&message, RU_SPAN_LITERAL("\xC2\xFF\0\4\0\1"));
    assert_fails(decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "limit is 262144");
}

static void the_writer_keeps_to_the_limits(void **state)
{
    (void)state;
    rsautl_cipher ciphers[RU_PGP_LAYERS_MAX];
    for (size_t i = 0; i < RU_COUNT(ciphers); i++) {
        ciphers[i] = RSAUTL_CIPHER_AES128;
    }
    rsautl_encrypt_options writing = {
        .recipients = key, .ciphers = ciphers, .cipher_count = RU_COUNT(ciphers)};
    encrypt_text(&writing);
    assert_ok(decrypt());
    writing.compression = 1;
    rsautl_encryptor *encryptor = NULL;
    assert_fails(rsautl_encryptor_new(&writing, &encryptor, &err), RSAUTL_ERR_USAGE,
                 "at most 16 layers");

    writing = (rsautl_encrypt_options){.recipients = test_keys("pgp/ocb.pub", RSAUTL_KEY_PUBLIC)};
    for (int count = 1; count <= RU_PGP_RECIPIENTS_MAX; count++) {
        EVP_PKEY *pkey = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
        uint8_t *der = NULL;
        const int length = i2d_PUBKEY(pkey, &der);
        require(length > 0);
        assert_ok(rsautl_keys_add(writing.recipients, der, (size_t)length, "key", NULL, &err));
        OPENSSL_free(der);
        EVP_PKEY_free(pkey);
    }
    assert_fails(rsautl_encryptor_new(&writing, &encryptor, &err), RSAUTL_ERR_USAGE,
                 "limit is 1024");
    rsautl_keys_free(writing.recipients);
}

static void a_signer_is_met_by_any_one_signature(void **state)
{
    for (int one_pass = 0; one_pass <= 1; one_pass++) {
        reset(state);
        options.signers = sender;
        sign(stranger, TEXT, key, true);
        forge_compressed(&message);
        sign(sender, TEXT, key, one_pass);
        sign(stranger, TEXT, key, true);
        assert_ok(decrypt_within(RU_PGP_TAG_OCB));
        require(opened_is(TEXT));
    }
}

static void no_signature_or_a_strangers_fails_before_any_output(void **state)
{
    options.signers = sender;
    assert_fails(decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "not signed");
    assert_int_equal(opened.length, 0);
    reset(state);
    sign(stranger, TEXT, key, true);
    assert_ok(decrypt_within(RU_PGP_TAG_OCB));
    options.signers = sender;
    assert_fails(decrypt(), RSAUTL_ERR_DATA, "sign");
    assert_int_equal(opened.length, 0);
}

static void a_signature_must_cover_all_of_the_output(void **state)
{
    const ru_span part = {TEXT.data, 6};
    for (int one_pass = 0; one_pass <= 1; one_pass++) {
        reset(state);
        options.signers = sender;
        sign(sender, part, key, one_pass);
        assert_fails(decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "signature");

        forge_literal(&other, 'b', RU_SPAN_LITERAL("000"));
        forge_literal(&message, 'b', part);
        sign(sender, part, key, one_pass);
        ru_buffer_put_span(&message, ru_buffer_span(&other));
        assert_fails(decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "after the end");
        require(opened_is(part));

        forge_literal(&message, 'b', part);
        sign(sender, part, key, one_pass);
        forge_prepend(&message, ru_buffer_span(&other));
        assert_fails(decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "not signed");
        assert_int_equal(opened.length, 0);
    }
}

static void an_announced_signature_must_follow(void **state)
{
    (void)state;
    const size_t literal_length = message.length;
    sign(sender, TEXT, key, true);
    message.length = 2U + message.data[1] + literal_length;
    assert_fails(decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "no signature follows");
}

static void signed_binary_data_cannot_be_relabelled_as_text(void **state)
{
    (void)state;
    options.signers = sender;
    forge_literal(&message, 't', TEXT);
    sign(sender, TEXT, key, true);
    forge_set(&other, ru_buffer_span(&message));
    assert_ok(decrypt_within(RU_PGP_TAG_OCB));
    require(opened_is(TEXT));

    forge_set(&message, ru_buffer_span(&other));
    message.data[3] = 1; /* the one-pass packet's type */
    assert_fails(decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "not the one announced");
}

/* Anyone can encrypt to us, so the tags protect nothing that is inside them. */
static void no_change_within_the_encryption_passes_a_signer(void **state)
{
    (void)state;
    options.signers = sender;
    sign(sender, TEXT, key, true);
    forge_prepend(&message, RU_SPAN_LITERAL("\0"));
    forge_packet(&message, RU_PGP_TAG_COMPRESSED);
    forge_set(&other, ru_buffer_span(&message));
    test_rng rng = {3};
    for (size_t round = 0; round < 4 * other.length; round++) {
        forge_set(&message, ru_buffer_span(&other));
        message.data[round / 4] ^= (uint8_t)(1 + test_random_below(&rng, 255));
        message.length -= round % 4 == 3 ? test_random_below(&rng, message.length) : 0;
        const rsautl_status status = decrypt_within(RU_PGP_TAG_OCB);
        require(status == RSAUTL_OK ? opened_is(TEXT) : status == RSAUTL_ERR_DATA);
    }
}

static void a_forwarded_signature_fails(void **state)
{
    (void)state;
    options.signers = sender;
    sign(sender, TEXT, stranger, true);
    assert_fails(decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "recipient");
}

static void we_name_the_recipients_in_a_signature(void **state)
{
    (void)state;
    const ru_pgp_ring *ring = NULL;
    ru_pgp_recipient recipient;
    assert_ok(ru_keys_as_ring(key, &ring, &err));
    assert_ok(ru_pgp_ring_recipient(ring, 0, NULL, &recipient, &err));
    const rsautl_encrypt_options writing = {.recipients = key, .signing_key = sender};
    encrypt_text(&writing);

    ru_cursor in = ru_cursor_over(ru_buffer_span(&message));
    ru_pgp_tag tag;
    ru_span body;
    ru_pgp_unwrapped found;
    require(ru_pgp_packet_read(&in, &tag, &body));
    assert_ok(ru_pgp_session_unwrap(ring, &body, 1, 0, &found, &err));
    require(ru_pgp_packet_read(&in, &tag, &body) && tag == RU_PGP_TAG_CFB);
    forge_set(&other, ru_span_after(body, 1));
    assert_ok(ru_pgp_cfb_run(ru_cipher_by_id(found.session.cipher), found.session.bytes, RU_DECRYPT,
                             other.data, ru_buffer_span(&other), &err));
    uint8_t subpacket[3 + RU_PGP_FINGERPRINT_SIZE] = {22, 35, 4};
    memcpy(subpacket + 3, recipient.primary.bytes, RU_PGP_FINGERPRINT_SIZE);
    require(memmem(other.data, other.length, subpacket, sizeof subpacket) != NULL);
}

static void forge_cfb_message(bool right_quick_check, rsautl_keys *to)
{
    forge_cfb(&message, right_quick_check);
    forge_packet(&message, RU_PGP_TAG_CFB);
    forge_address(&message, to);
}

static void the_quick_check_is_ignored_behind_a_public_key(void **state)
{
    (void)state;
    forge_cfb_message(false, key);
    assert_ok(decrypt());
}

static rsautl_status give_passphrase(void *context, const char *subject, unsigned attempt,
                                     rsautl_passphrase *out, bool *given, rsautl_error *error)
{
    (void)subject;
    (void)error;
    *out = *(const rsautl_passphrase *)context;
    *given = attempt == 0;
    return RSAUTL_OK;
}

static void the_quick_check_is_ignored_behind_an_ocb_passphrase_packet(void **state)
{
    (void)state;
    rsautl_passphrase passphrase = {6, "sesame"};
    const rsautl_ui ui = {.passphrase = give_passphrase, .context = &passphrase};
    ru_pgp_layer layer = {.suite = {ru_cipher_by_id(RSAUTL_CIPHER_AES256), RSAUTL_MODE_OCB}};
    memcpy(layer.key, forged_session.bytes, sizeof layer.key);
    ru_pgp_derived derived;
    other.length = 0;
    assert_ok(ru_pgp_passphrase_derive(&passphrase, layer.suite.cipher, &derived, &err));
    assert_ok(ru_pgp_passphrase_wrap(&derived, &layer, &other, &err));
    forge_cfb(&message, false);
    forge_packet(&message, RU_PGP_TAG_CFB);
    forge_prepend(&message, ru_buffer_span(&other));
    options = (rsautl_decrypt_options){.ui = &ui};
    assert_ok(decrypt());
    passphrase.length--;
    assert_fails(decrypt(), RSAUTL_ERR_KEY, "wrong passphrase");
}

/* Each of these plaintexts has an error of its own, long before the code is reached. */
static void no_inner_error_comes_before_the_detection_code(void **state)
{
    (void)state;
    static const char *const starts[] = {"\x01",
                                         "\xC9\1x",
                                         "\xC8\5\2zzzz",
                                         "\xC8\1\x09",
                                         "\xC1\xE9",
                                         "\xCB\6"
                                         "b\1name\xCB"};
    for (size_t i = 0; i < RU_COUNT(starts); i++) {
        forge_set(&message, (ru_span){(const uint8_t *)starts[i], strlen(starts[i])});
        memset(ru_buffer_extend(&message, 2 * RU_PGP_BATCH_SIZE), 0, 2 * RU_PGP_BATCH_SIZE);
        forge_cfb_message(true, key);
        assert_int_equal(decrypt(), RSAUTL_ERR_DATA);
        require(strstr(err.message, DAMAGED) == NULL);
        message.data[message.length - 1] ^= 1;
        assert_fails(decrypt(), RSAUTL_ERR_DATA, DAMAGED);
    }
}

static void a_wrong_or_missing_code_gives_no_byte_of_a_short_message(void **state)
{
    for (size_t missing = 0; missing <= 60; missing += 2) {
        reset(state);
        forge_cfb(&message, true);
        message.length -= missing;
        message.data[message.length - 1] ^= missing == 0;
        forge_packet(&message, RU_PGP_TAG_CFB);
        forge_address(&message, key);
        assert_fails(decrypt(), RSAUTL_ERR_DATA, DAMAGED);
        assert_int_equal(opened.length, 0);
    }
}

static void asking_for_ocb_refuses_cfb_in_any_layer(void **state)
{
    (void)state;
    options.mode = RSAUTL_MODE_OCB;
    assert_fails(decrypt_within(RU_PGP_TAG_CFB), RSAUTL_ERR_DATA, "CFB mode");
    assert_fails(decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "CFB mode");
    assert_int_equal(opened.length, 0);
}

static void a_forged_rsa_packet_looks_like_damaged_data(void **state)
{
    static const ru_pgp_tag tags[] = {RU_PGP_TAG_OCB, RU_PGP_TAG_CFB};
    for (size_t i = 0; i < RU_COUNT(tags); i++) {
        reset(state);
        options.keys = stranger;
        forge_layer(&message, tags[i], stranger);
        message.data[message.length - 40] ^= 1;
        assert_fails(decrypt(), RSAUTL_ERR_DATA, DAMAGED);
        const rsautl_error of_data = err;
        message.data[message.length - 40] ^= 1;
        for (size_t place = 20; place < 260; place += 12) {
            message.data[place] ^= 1;
            assert_fails(decrypt(), RSAUTL_ERR_DATA, DAMAGED);
            assert_string_equal(err.message, of_data.message);
            assert_string_equal(err.hint, of_data.hint);
            assert_int_equal(opened.length, 0);
            message.data[place] ^= 1;
        }
    }
}

#define TEST(function) cmocka_unit_test_setup(function, reset)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(what_we_lack_is_refused_by_name),
        TEST(nothing_may_follow_at_any_depth),
        TEST(old_headers_markers_and_text_are_read),
        TEST(nesting_is_limited),
        TEST(chunks_are_limited_over_all_layers),
        TEST(session_key_packets_are_limited),
        TEST(signatures_are_limited),
        TEST(the_writer_keeps_to_the_limits),
        TEST(a_signer_is_met_by_any_one_signature),
        TEST(no_signature_or_a_strangers_fails_before_any_output),
        TEST(a_signature_must_cover_all_of_the_output),
        TEST(an_announced_signature_must_follow),
        TEST(signed_binary_data_cannot_be_relabelled_as_text),
        TEST(no_change_within_the_encryption_passes_a_signer),
        TEST(a_forwarded_signature_fails),
        TEST(we_name_the_recipients_in_a_signature),
        TEST(the_quick_check_is_ignored_behind_a_public_key),
        TEST(the_quick_check_is_ignored_behind_an_ocb_passphrase_packet),
        TEST(no_inner_error_comes_before_the_detection_code),
        TEST(a_wrong_or_missing_code_gives_no_byte_of_a_short_message),
        TEST(asking_for_ocb_refuses_cfb_in_any_layer),
        TEST(a_forged_rsa_packet_looks_like_damaged_data),
    };
    return cmocka_run_group_tests(tests, load_keys, free_all);
}
