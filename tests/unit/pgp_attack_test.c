/* Attacks on OpenPGP messages: signatures that prove too little, oracles and downgrades. */
#include "format/pgp/format.h"
#include "format/pgp/message/skesk.h"
#include "support/pgp_trial.h"

#define DAMAGED "fails its integrity check"

static void a_signer_is_met_by_any_one_signature(void **state)
{
    for (int one_pass = 0; one_pass <= 1; one_pass++) {
        trial_reset(state);
        options.signers = sender;
        trial_sign(stranger, TEXT, key, true);
        forge_compressed(&message);
        trial_sign(sender, TEXT, key, one_pass);
        trial_sign(stranger, TEXT, key, true);
        assert_ok(trial_decrypt_within(RU_PGP_TAG_OCB));
        require(trial_opened(TEXT));
    }
}

static void no_signature_or_a_strangers_fails_before_any_output(void **state)
{
    options.signers = sender;
    assert_fails(trial_decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "not signed");
    assert_int_equal(opened.length, 0);
    trial_reset(state);
    trial_sign(stranger, TEXT, key, true);
    assert_ok(trial_decrypt_within(RU_PGP_TAG_OCB));
    options.signers = sender;
    assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "sign");
    assert_int_equal(opened.length, 0);
}

static void a_signature_must_cover_all_of_the_output(void **state)
{
    const ru_span part = {TEXT.data, 6};
    for (int one_pass = 0; one_pass <= 1; one_pass++) {
        trial_reset(state);
        options.signers = sender;
        trial_sign(sender, part, key, one_pass);
        assert_fails(trial_decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "signature");

        forge_literal(&other, 'b', RU_SPAN_LITERAL("000"));
        forge_literal(&message, 'b', part);
        trial_sign(sender, part, key, one_pass);
        ru_buffer_put_span(&message, ru_buffer_span(&other));
        assert_fails(trial_decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "after the end");
        require(trial_opened(part));

        forge_literal(&message, 'b', part);
        trial_sign(sender, part, key, one_pass);
        forge_prepend(&message, ru_buffer_span(&other));
        assert_fails(trial_decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "not signed");
        assert_int_equal(opened.length, 0);
    }
}

static void an_announced_signature_must_follow(void **state)
{
    (void)state;
    const size_t literal_length = message.length;
    trial_sign(sender, TEXT, key, true);
    message.length = 2U + message.data[1] + literal_length;
    assert_fails(trial_decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "no signature follows");
}

static void signed_binary_data_cannot_be_relabelled_as_text(void **state)
{
    (void)state;
    options.signers = sender;
    forge_literal(&message, 't', TEXT);
    trial_sign(sender, TEXT, key, true);
    forge_set(&other, ru_buffer_span(&message));
    assert_ok(trial_decrypt_within(RU_PGP_TAG_OCB));
    require(trial_opened(TEXT));

    forge_set(&message, ru_buffer_span(&other));
    message.data[3] = 1; /* the one-pass packet's type */
    assert_fails(trial_decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "not the one announced");
}

/* Anyone can encrypt to us, so the tags protect nothing that is inside them. */
static void no_change_within_the_encryption_passes_a_signer(void **state)
{
    (void)state;
    options.signers = sender;
    trial_sign(sender, TEXT, key, true);
    forge_prepend(&message, RU_SPAN_LITERAL("\0"));
    forge_packet(&message, RU_PGP_TAG_COMPRESSED);
    forge_set(&other, ru_buffer_span(&message));
    test_rng rng = {3};
    for (size_t round = 0; round < 4 * other.length; round++) {
        forge_set(&message, ru_buffer_span(&other));
        message.data[round / 4] ^= (uint8_t)(1 + test_random_below(&rng, 255));
        message.length -= round % 4 == 3 ? test_random_below(&rng, message.length) : 0;
        const rsautl_status status = trial_decrypt_within(RU_PGP_TAG_OCB);
        require(status == RSAUTL_OK ? trial_opened(TEXT) : status == RSAUTL_ERR_DATA);
    }
}

static void a_forwarded_signature_fails(void **state)
{
    (void)state;
    options.signers = sender;
    trial_sign(sender, TEXT, stranger, true);
    assert_fails(trial_decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "recipient");
}

static void we_name_the_recipients_in_a_signature(void **state)
{
    (void)state;
    const ru_pgp_ring *ring = NULL;
    ru_pgp_recipient recipient;
    assert_ok(ru_keys_as_ring(key, &ring, &err));
    assert_ok(ru_pgp_ring_recipient(ring, 0, NULL, &recipient, &err));
    const rsautl_encrypt_options writing = {.recipients = key, .signing_key = sender};
    trial_encrypt_text(&writing);

    ru_cursor in = ru_cursor_over(ru_buffer_span(&message));
    ru_pgp_tag tag;
    ru_span body;
    ru_pgp_unwrapped found;
    require(ru_pgp_packet_read(&in, &tag, &body));
    assert_ok(ru_pgp_session_unwrap(ring, 3, &body, 1, 0, &found, &err));
    require(ru_pgp_packet_read(&in, &tag, &body) && tag == RU_PGP_TAG_SEIPD);
    forge_set(&other, ru_span_after(body, 1));
    assert_ok(ru_cipher_cfb(ru_cipher_by_id(found.session.cipher), found.session.bytes, NULL,
                            RU_DECRYPT, other.data, ru_buffer_span(&other), &err));
    uint8_t subpacket[3 + RU_PGP_FINGERPRINT_SIZE] = {22, 35, 4};
    memcpy(subpacket + 3, recipient.primary.bytes, RU_PGP_FINGERPRINT_SIZE);
    require(memmem(other.data, other.length, subpacket, sizeof subpacket) != NULL);
}

static void forge_cfb_message(bool right_quick_check, rsautl_keys *to)
{
    forge_cfb(&message, right_quick_check);
    forge_packet(&message, RU_PGP_TAG_SEIPD);
    forge_address(&message, to);
}

static void the_quick_check_is_ignored_behind_a_public_key(void **state)
{
    (void)state;
    forge_cfb_message(false, key);
    assert_ok(trial_decrypt());
}

static void the_quick_check_is_ignored_behind_an_ocb_passphrase_packet(void **state)
{
    (void)state;
    const rsautl_passphrase passphrase = {6, "sesame"};
    const rsautl_ui ui = TEST_UI("sesame");
    const rsautl_ui wrong = TEST_UI("sesam");
    ru_pgp_layer layer = {.suite = {ru_cipher_by_id(RSAUTL_CIPHER_AES256), &ru_pgp_ocb}};
    memcpy(layer.key, forged_session.bytes, sizeof layer.key);
    ru_pgp_derived derived;
    other.length = 0;
    assert_ok(ru_pgp_skesk_derive(&passphrase, &layer.suite, &derived, &err));
    assert_ok(ru_pgp_skesk_put(&derived, &layer, &other, &err));
    forge_cfb(&message, false);
    forge_packet(&message, RU_PGP_TAG_SEIPD);
    forge_prepend(&message, ru_buffer_span(&other));
    options = (rsautl_decrypt_options){.ui = &ui};
    assert_ok(trial_decrypt());
    options.ui = &wrong;
    assert_fails(trial_decrypt(), RSAUTL_ERR_KEY, "wrong passphrase");
}

/* In this file of gpg's, nothing but the data can tell whether a passphrase is right. */
static void a_wrong_passphrase_or_key_does_not_stop_the_right_one(void **state)
{
    (void)state;
    const rsautl_ui ui = TEST_UI("sesam", "sesame");
    options.ui = &ui;
    ru_buffer_free(&message);
    message = test_fixture("pgp-messages/passphrase.gpg");
    assert_ok(trial_decrypt());
    assert_int_equal(opened.length, 3000);
    forge_address(&message, stranger);
    assert_ok(trial_decrypt());
}

/* Each of these plaintexts has an error of its own, long before the code is reached. */
static void no_inner_error_comes_before_the_detection_code(void **state)
{
    (void)state;
    static const char *const starts[] = {"\x01",       "\xC9\1x",  "\xC8\5\2zzzz",
                                         "\xC8\1\x09", "\xC1\xE9", "\xCB\6b\1name\xCB"};
    for (size_t i = 0; i < RU_COUNT(starts); i++) {
        forge_set(&message, (ru_span){(const uint8_t *)starts[i], strlen(starts[i])});
        memset(ru_buffer_extend(&message, 2 * RU_PGP_BATCH_SIZE), 0, 2 * RU_PGP_BATCH_SIZE);
        forge_cfb_message(true, key);
        assert_int_equal(trial_decrypt(), RSAUTL_ERR_DATA);
        require(strstr(err.message, DAMAGED) == NULL);
        message.data[message.length - 1] ^= 1;
        assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, DAMAGED);
    }
}

static void a_wrong_or_missing_code_gives_no_byte_of_a_short_message(void **state)
{
    for (size_t missing = 0; missing <= 60; missing += 2) {
        trial_reset(state);
        forge_cfb(&message, true);
        message.length -= missing;
        message.data[message.length - 1] ^= missing == 0;
        forge_packet(&message, RU_PGP_TAG_SEIPD);
        forge_address(&message, key);
        assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, DAMAGED);
        assert_int_equal(opened.length, 0);
    }
}

static void asking_for_ocb_refuses_cfb_in_any_layer(void **state)
{
    (void)state;
    options.mode = RSAUTL_MODE_OCB;
    assert_fails(trial_decrypt_within(RU_PGP_TAG_SEIPD), RSAUTL_ERR_DATA, "CFB mode");
    assert_fails(trial_decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "CFB mode");
    assert_int_equal(opened.length, 0);
}

static void a_forged_rsa_packet_looks_like_damaged_data(void **state)
{
    static const ru_pgp_tag tags[] = {RU_PGP_TAG_OCB, RU_PGP_TAG_SEIPD};
    for (size_t i = 0; i < RU_COUNT(tags); i++) {
        trial_reset(state);
        options.keys = stranger;
        forge_layer(&message, tags[i], stranger);
        message.data[message.length - 40] ^= 1;
        assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, DAMAGED);
        const rsautl_error of_data = err;
        message.data[message.length - 40] ^= 1;
        for (size_t place = 20; place < 260; place += 12) {
            message.data[place] ^= 1;
            assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, DAMAGED);
            assert_string_equal(err.message, of_data.message);
            assert_string_equal(err.hint, of_data.hint);
            assert_int_equal(opened.length, 0);
            message.data[place] ^= 1;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL(a_signer_is_met_by_any_one_signature),
        TRIAL(no_signature_or_a_strangers_fails_before_any_output),
        TRIAL(a_signature_must_cover_all_of_the_output),
        TRIAL(an_announced_signature_must_follow),
        TRIAL(signed_binary_data_cannot_be_relabelled_as_text),
        TRIAL(no_change_within_the_encryption_passes_a_signer),
        TRIAL(a_forwarded_signature_fails),
        TRIAL(we_name_the_recipients_in_a_signature),
        TRIAL(the_quick_check_is_ignored_behind_a_public_key),
        TRIAL(the_quick_check_is_ignored_behind_an_ocb_passphrase_packet),
        TRIAL(a_wrong_passphrase_or_key_does_not_stop_the_right_one),
        TRIAL(no_inner_error_comes_before_the_detection_code),
        TRIAL(a_wrong_or_missing_code_gives_no_byte_of_a_short_message),
        TRIAL(asking_for_ocb_refuses_cfb_in_any_layer),
        TRIAL(a_forged_rsa_packet_looks_like_damaged_data),
    };
    return cmocka_run_group_tests(tests, trial_load_keys, trial_free_all);
}
