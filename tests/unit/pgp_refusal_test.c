/* What the OpenPGP reader must refuse: bad grammar, what we lack, and what passes a limit. */
#include <openssl/x509.h>
#include <time.h>

#include "format/pgp/key/sign.h"
#include "format/pgp/message/limits.h"
#include "support/pgp.h"
#include "support/pgp_trial.h"

static void what_we_lack_is_refused_by_name(void **state)
{
    assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "not encrypted");
    forge_compressed(&message);
    assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "not encrypted");
    forge_address(&message, key);
    assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "out of place");

    static const struct {
        ru_pgp_tag tag;
        const char *start;
        const char *said;
    } cases[] = {
        {RU_PGP_TAG_UNPROTECTED, "", "no integrity protection"},
        {RU_PGP_TAG_SEIPD, "\3", "version or mode is unknown"},
        {RU_PGP_TAG_SEIPD, "\2\x09\4\1", "version or mode is unknown"},
        {RU_PGP_TAG_OCB, "\1\x09\3\1", "version or mode is unknown"},
        {RU_PGP_TAG_OCB, "\1\2\2\1", "cipher is unknown"},
        {RU_PGP_TAG_OCB, "\1\x09\2\x16", "limit is 128 MiB"},
        {RU_PGP_TAG_OCB, "\1\x09\2\xFF", "limit is 128 MiB"},
    };
    for (size_t i = 0; i < RU_COUNT(cases); i++) {
        trial_reset(state);
        forge_prepend(&message, (ru_span){(const uint8_t *)cases[i].start, strlen(cases[i].start)});
        forge_packet(&message, cases[i].tag);
        forge_address(&message, key);
        assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, cases[i].said);
        assert_int_equal(opened.length, 0);
    }
}

static void nothing_may_follow_at_any_depth(void **state)
{
    for (int depth = 0; depth < 4; depth++) {
        trial_reset(state);
        forge_literal(&other, 'b', RU_SPAN_LITERAL("more"));
        for (int step = 0; step < 4; step++) {
            if (step == depth) {
                ru_buffer_put_span(&message, ru_buffer_span(&other));
            }
            if (step == 0) {
                forge_compressed(&message);
            } else if (step < 3) {
                forge_layer(&message, step == 1 ? RU_PGP_TAG_SEIPD : RU_PGP_TAG_OCB, key);
            }
        }
        assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "after the end");
        require(trial_opened(TEXT));
    }
}

static void old_headers_markers_and_text_are_read(void **state)
{
    (void)state;
    forge_set(&message, RU_SPAN_LITERAL("\xA8\3PGP\xA3\0\xAFt\0\0\0\0\0"
                                        "a\r\nb\rc\r"));
    forge_layer(&message, RU_PGP_TAG_SEIPD, key);
    forge_prepend(&message, RU_SPAN_LITERAL("\xCA\3PGP"));
    assert_ok(trial_decrypt());
    require(trial_opened(RU_SPAN_LITERAL("a\nbc")));
}

static void nesting_is_limited(void **state)
{
    (void)state;
    for (int layers = 1; layers < RU_PGP_LAYERS_MAX; layers++) {
        if (layers % 2 == 0) {
            forge_compressed(&message);
        } else {
            forge_layer(&message, RU_PGP_TAG_SEIPD, key);
        }
    }
    assert_ok(trial_decrypt_within(RU_PGP_TAG_OCB));
    require(trial_opened(TEXT));
    assert_fails(trial_decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "more than 16 layers");
}

/* Starts afresh with `length` bytes of one value. */
static void fill(ru_buffer *buffer, uint8_t value, size_t length)
{
    buffer->length = 0;
    uint8_t *room = ru_buffer_extend(buffer, length);
    require(room != NULL);
    memset(room, value, length);
}

static rsautl_status decrypt_compressed(void)
{
    forge_compressed(&message);
    return trial_decrypt_within(RU_PGP_TAG_OCB);
}

static void compression_may_not_expand_to_what_is_dropped(void **state)
{
    const size_t too_much = RU_PGP_EXPANSION_SLACK + RU_MIB;
    fill(&other, 0, RU_PGP_EXPANSION_SLACK - RU_KIB);
    forge_packet(&other, RU_PGP_TAG_PADDING);
    forge_prepend(&message, ru_buffer_span(&other));
    assert_ok(decrypt_compressed());

    /* A padding packet, and then filler behind the end of an inner compressed stream. */
    trial_reset(state);
    fill(&other, 0, too_much);
    forge_packet(&other, RU_PGP_TAG_PADDING);
    forge_prepend(&message, ru_buffer_span(&other));
    assert_fails(decrypt_compressed(), RSAUTL_ERR_DATA, "expands to");
    fill(&other, 0, too_much);
    forge_set(&message, RU_SPAN_LITERAL("\1\1\10\0\367\377\313\6b\0\0\0\0\0"));
    ru_buffer_put_span(&message, ru_buffer_span(&other));
    forge_packet(&message, RU_PGP_TAG_COMPRESSED);
    assert_fails(decrypt_compressed(), RSAUTL_ERR_DATA, "expands to");

    /* Text loses its carriage returns, but data may be as long as it likes. */
    fill(&other, '\r', too_much);
    forge_literal(&message, 't', ru_buffer_span(&other));
    assert_fails(decrypt_compressed(), RSAUTL_ERR_DATA, "expands to");
    forge_literal(&message, 'b', ru_buffer_span(&other));
    forge_compressed(&message);
    assert_ok(decrypt_compressed());
    require(trial_opened(ru_buffer_span(&other)));
}

static void chunks_are_limited_over_all_layers(void **state)
{
    (void)state;
    for (int layers = 1; layers <= 3; layers++) {
        forge_ocb(&message, 21);
        forge_packet(&message, RU_PGP_TAG_OCB);
        forge_address(&message, key);
        if (layers < 3) {
            assert_ok(trial_decrypt());
        }
    }
    assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "256 MiB");
}

/* The message decrypts with `limit` packets like this in front, but not with one more. */
static void expect_limit(ru_span packet, size_t limit, const char *said)
{
    other.length = 0;
    for (size_t i = 0; i < limit; i++) {
        ru_buffer_put_span(&other, packet);
    }
    forge_prepend(&message, ru_buffer_span(&other));
    assert_ok(trial_decrypt());
    forge_prepend(&message, packet);
    assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, said);
}

static void session_key_packets_are_limited(void **state)
{
    forge_layer(&message, RU_PGP_TAG_OCB, key);
    expect_limit(RU_SPAN_LITERAL("\xC1\x0D\3somebody\1\0\1\1"), RU_PGP_RECIPIENTS_MAX - 1,
                 "more than 1024 recipients");
    trial_reset(state);
    forge_layer(&message, RU_PGP_TAG_OCB, key);
    expect_limit(RU_SPAN_LITERAL("\xC3\x0D\4\x09\3\x08saltsalt\xFF"), RU_PGP_PASSPHRASES_MAX,
                 "more than 32 passphrases");
    forge_set(&message, RU_SPAN_LITERAL("\xC1\xFF\x7F\0\0\0\3somebody and more"));
    assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "limit is 8192");
    forge_set(&message, RU_SPAN_LITERAL("\xC1\xE9\3somebody and more"));
    assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "lacks its length");
}

static void signatures_are_limited(void **state)
{
    options.signers = sender;
    for (int count = 0; count < RU_PGP_SIGNATURES_MAX; count++) {
        trial_sign(sender, count == 7 ? TEXT : RU_SPAN_LITERAL("other"), key, count % 2 == 0);
    }
    forge_set(&other, ru_buffer_span(&message));
    assert_ok(trial_decrypt_within(RU_PGP_TAG_OCB));
    forge_set(&message, ru_buffer_span(&other));
    trial_sign(sender, TEXT, key, true);
    assert_fails(trial_decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "more than 32 signatures");
    trial_reset(state);
    forge_prepend(&message, RU_SPAN_LITERAL("\xC2\xFF\0\4\0\1"));
    assert_fails(trial_decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "limit is 262144");
}

static void the_writer_keeps_to_the_limits(void **state)
{
    (void)state;
    rsautl_cipher ciphers[RU_PGP_CASCADE_MAX + 1];
    for (size_t i = 0; i < RU_COUNT(ciphers); i++) {
        ciphers[i] = RSAUTL_CIPHER_AES128;
    }
    rsautl_encrypt_options writing = {.recipients = key,
                                      .ciphers = ciphers,
                                      .cipher_count = RU_PGP_CASCADE_MAX,
                                      .compression = 1};
    trial_encrypt_text(&writing);
    assert_ok(trial_decrypt());
    writing.cipher_count++;
    rsautl_encryptor *encryptor = NULL;
    assert_fails(rsautl_encryptor_new(&writing, &encryptor, &err), RSAUTL_ERR_USAGE,
                 "limit is 9 ciphers");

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

static void a_key_that_expires_during_the_run_does_not_sign(void **state)
{
    (void)state;
    ru_pgp_ring *ring = test_pgp_add(NULL, "signonly.sec", NULL);
    ru_pgp_signer signer;
    assert_ok(ru_pgp_signer_init(&signer, ring, NULL, &err));
    assert_ok(ru_pgp_sign_parts(&signer, &TEXT, 1, &other, &err));
    test_pgp_key(ring, 0)->standing.expires = (uint64_t)time(NULL);
    assert_fails(ru_pgp_sign_parts(&signer, &TEXT, 1, &other, &err), RSAUTL_ERR_KEY, "has expired");
    ru_pgp_ring_free(ring);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL(what_we_lack_is_refused_by_name),
        TRIAL(nothing_may_follow_at_any_depth),
        TRIAL(old_headers_markers_and_text_are_read),
        TRIAL(nesting_is_limited),
        TRIAL(compression_may_not_expand_to_what_is_dropped),
        TRIAL(chunks_are_limited_over_all_layers),
        TRIAL(session_key_packets_are_limited),
        TRIAL(signatures_are_limited),
        TRIAL(the_writer_keeps_to_the_limits),
        TRIAL(a_key_that_expires_during_the_run_does_not_sign),
    };
    return cmocka_run_group_tests(tests, trial_load_keys, trial_free_all);
}
