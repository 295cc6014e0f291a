/* Packets that mean nothing must change no verdict, wherever in a message they stand. */
#include <stdio.h>

#include "support/pgp_trial.h"

static test_rng rng = {11};

static void put_ignorable(ru_buffer *out)
{
    static const ru_pgp_tag tags[] = {
        RU_PGP_TAG_MARKER,         RU_PGP_TAG_PADDING,           RU_PGP_TAG_TRUST,
        RU_PGP_TAG_PUBLIC_SESSION, RU_PGP_TAG_SYMMETRIC_SESSION, RU_PGP_TAG_NON_CRITICAL};
    static const size_t lengths[] = {2, 190, 300, 20000};
    ru_pgp_tag tag = tags[test_random_below(&rng, RU_COUNT(tags))];
    if (tag == RU_PGP_TAG_NON_CRITICAL) {
        tag = (ru_pgp_tag)(tag + test_random_below(&rng, 24));
    }
    const size_t length = test_random_below(&rng, lengths[test_random_below(&rng, 4)]);
    ru_buffer body = test_random_buffer(&rng, length);
    if (tag == RU_PGP_TAG_MARKER) {
        forge_set(&body, RU_SPAN_LITERAL("PGP"));
    } else if (tag <= RU_PGP_TAG_SYMMETRIC_SESSION && length > 0) {
        body.data[0] |= 8; /* no such version */
    }
    ru_pgp_packet_put(out, tag, &body);
    ru_buffer_free(&body);
}

/* Puts some ignorable packets before, between and after those of the message. */
static void sprinkle(void)
{
    forge_set(&other, ru_buffer_span(&message));
    message.length = 0;
    ru_cursor in = ru_cursor_over(ru_buffer_span(&other));
    for (bool more = true; more;) {
        while (test_random_below(&rng, 2) == 0) {
            put_ignorable(&message);
        }
        ru_pgp_tag tag;
        ru_span body;
        more = ru_pgp_packet_read(&in, &tag, &body);
        if (more) {
            ru_pgp_packet_put_span(&message, tag, body);
        }
    }
}

static void the_verdict_never_changes(void **state)
{
    for (int round = 0; round < 200; round++) {
        const bool forged = round % 4 == 3;
        trial_reset(state);
        options.signers = sender;
        trial_sign(sender, forged ? RU_SPAN_LITERAL("other") : TEXT, key, round % 3 > 0);
        sprinkle();
        if (test_random_below(&rng, 2) == 0) {
            forge_compressed(&message);
            sprinkle();
        }
        for (size_t layers = 1 + test_random_below(&rng, 2); layers > 0; layers--) {
            forge_layer(&message, test_random_below(&rng, 2) ? RU_PGP_TAG_OCB : RU_PGP_TAG_SEIPD,
                        key);
            sprinkle();
        }
        if (forged) {
            assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, "bad signature");
        } else {
            assert_ok(trial_decrypt());
            require(trial_opened(TEXT));
        }
    }
}

static void padding_in_front_may_be_longer_than_the_search(void **state)
{
    (void)state;
    forge_layer(&message, RU_PGP_TAG_OCB, key);
    ru_buffer padding = test_random_buffer(&rng, 3 * RU_MIB);
    forge_packet(&padding, RU_PGP_TAG_PADDING);
    forge_prepend(&message, ru_buffer_span(&padding));
    assert_ok(trial_decrypt());
    require(trial_opened(TEXT));
    ru_buffer_free(&padding);
}

static void what_is_not_a_whole_ignorable_packet_is_trailing_data(void **state)
{
    /* A critical type, erased flash memory, a cut, and a marker that runs to the end. */
    static const char *const tails[] = {"\xE7\1x", "\xFF\xFF\xFF\xFF\xFF\xFF\xFF", "\xD5\5pad",
                                        "\xABPGP and a second message"};
    for (size_t i = 0; i < RU_COUNT(tails); i++) {
        trial_reset(state);
        forge_layer(&message, RU_PGP_TAG_OCB, key);
        put_ignorable(&message);
        char offset[32];
        snprintf(offset, sizeof offset, "offset %zu", message.length);
        ru_buffer_put(&message, tails[i], strlen(tails[i]));
        assert_fails(trial_decrypt(), RSAUTL_ERR_DATA, offset);
        require(trial_opened(TEXT));
    }
}

static void an_unknown_critical_packet_is_refused(void **state)
{
    (void)state;
    forge_prepend(&message, RU_SPAN_LITERAL("\xE7\1x"));
    assert_fails(trial_decrypt_within(RU_PGP_TAG_OCB), RSAUTL_ERR_DATA, "type 39");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL(the_verdict_never_changes),
        TRIAL(padding_in_front_may_be_longer_than_the_search),
        TRIAL(what_is_not_a_whole_ignorable_packet_is_trailing_data),
        TRIAL(an_unknown_critical_packet_is_refused),
    };
    return cmocka_run_group_tests(tests, trial_load_keys, trial_free_all);
}
