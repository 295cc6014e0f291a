/* RFC 9580's version 2 data, and the session key packets that go with it. */
#include "format/pgp/algorithm.h"
#include "support/pgp_trial.h"

static test_rng rng = {16};

static const rsautl_ui ui = TEST_UI("sesame");

/* The message becomes a whole layer for the passphrase, with chunks of 64 << chunk_code bytes. */
static void encrypt(unsigned aead, unsigned chunk_code)
{
    forge_seipd2(&message, aead, chunk_code);
    forge_parts(&message, RU_PGP_TAG_SEIPD, &rng, 0, 10);
    forge_skesk6(&message, aead);
    options = (rsautl_decrypt_options){.ui = &ui};
}

static void every_length_is_read_in_every_mode(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 900; round++) {
        const size_t length = round < 600 ? round / 3 : test_random_below(&rng, 20000);
        ru_buffer data = test_random_buffer(&rng, length);
        forge_literal(&message, 'b', ru_buffer_span(&data));
        encrypt(1 + round % 3, round < 600 ? 0 : (unsigned)test_random_below(&rng, 8));
        assert_ok(trial_decrypt());
        require(trial_opened(ru_buffer_span(&data)));
        ru_buffer_free(&data);
    }
}

/* Such a chunk is decrypted in pieces of 64 KiB, and none may get out before the tag is checked. */
static void a_large_chunk_is_given_whole_or_not_at_all(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 36; round++) {
        const size_t length = (2 + round % 4) * 64 * RU_KIB - test_random_below(&rng, 48);
        ru_buffer data = test_random_buffer(&rng, length);
        forge_literal(&message, 'b', ru_buffer_span(&data));
        forge_seipd2(&message, 1 + round % 3, 12);
        const bool damaged = round >= 24;
        message.data[1000 + test_random_below(&rng, 100000)] ^= damaged;
        forge_packet(&message, RU_PGP_TAG_SEIPD);
        forge_skesk6(&message, 1 + round % 3);
        options = (rsautl_decrypt_options){.ui = &ui};
        assert_int_equal(trial_decrypt(), damaged ? RSAUTL_ERR_DATA : RSAUTL_OK);
        require(damaged ? opened.length == 0 : trial_opened(ru_buffer_span(&data)));
        ru_buffer_free(&data);
    }
}

static void no_flip_or_cut_passes_or_gives_other_data(void **state)
{
    (void)state;
    ru_buffer data = test_random_buffer(&rng, 150);
    for (unsigned aead = 1; aead <= 3; aead++) {
        forge_literal(&message, 'b', ru_buffer_span(&data));
        encrypt(aead, 0);
        forge_set(&other, ru_buffer_span(&message));
        for (size_t round = 0; round < 2 * other.length; round++) {
            forge_set(&message, (ru_span){other.data, round % 2 ? round / 2 : other.length});
            if (round % 2 == 0) {
                message.data[round / 2] ^= (uint8_t)(1U << test_random_below(&rng, 8));
            }
            const rsautl_status status = trial_decrypt();
            require(status == RSAUTL_ERR_DATA || status == RSAUTL_ERR_KEY);
            require(ru_span_starts_with(ru_buffer_span(&data), ru_buffer_span(&opened)));
        }
    }
    ru_buffer_free(&data);
}

static void session_key_packets_must_match_the_version_of_the_data(void **state)
{
    forge_seipd2(&message, RU_PGP_AEAD_OCB, 0);
    forge_packet(&message, RU_PGP_TAG_SEIPD);
    forge_address(&message, key);
    assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "version");
    forge_prepend(&message, RU_SPAN_LITERAL("\xC3\4\4\x09\0\x08"));
    options = (rsautl_decrypt_options){.ui = &ui};
    assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "another version of data");
    /* Those that do not match are discarded, and keep no other from opening the message. */
    forge_skesk6(&message, RU_PGP_AEAD_OCB);
    options.keys = key;
    assert_ok(trial_decrypt());

    /* The same session key must not work in front of the older packets. */
    for (int cfb = 0; cfb <= 1; cfb++) {
        trial_reset(state);
        cfb ? forge_cfb(&message, true) : forge_ocb(&message, 0);
        forge_packet(&message, cfb ? RU_PGP_TAG_SEIPD : RU_PGP_TAG_OCB);
        forge_skesk6(&message, RU_PGP_AEAD_OCB);
        options.ui = &ui;
        assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "another version of data");
    }
}

static void version6_takes_no_weak_hash(void **state)
{
    (void)state;
    encrypt(RU_PGP_AEAD_OCB, 0);
    message.data[8] = RU_PGP_SHA1;
    assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "SHA-1");
}

static void argon2_is_limited_over_all_layers(void **state)
{
    (void)state;
    /* Inside is a packet that asks for all of the limit, and outside one that takes 8 KiB of it. */
    forge_cfb(&message, true);
    forge_packet(&message, RU_PGP_TAG_SEIPD);
    forge_prepend(&message, RU_SPAN_LITERAL("\xC3\x16\4\x09\4saltsaltsaltsalt\x08\4\x15"));
    encrypt(RU_PGP_AEAD_OCB, 0);
    forge_prepend(&message, RU_SPAN_LITERAL("\xC3\x38\6\x26\x09\2\x14\4saltsaltsaltsalt\1\1\3"
                                            "a nonce for OCBand a false tag."));
    assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "16 GiB in all layers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL(every_length_is_read_in_every_mode),
        TRIAL(a_large_chunk_is_given_whole_or_not_at_all),
        TRIAL(no_flip_or_cut_passes_or_gives_other_data),
        TRIAL(session_key_packets_must_match_the_version_of_the_data),
        TRIAL(version6_takes_no_weak_hash),
        TRIAL(argon2_is_limited_over_all_layers),
    };
    return cmocka_run_group_tests(tests, trial_load_keys, trial_free_all);
}
