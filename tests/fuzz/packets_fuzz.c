/*
 * The packets within OpenPGP's encryption: literal, compressed, signed and nested ones.
 *
 * The first byte says whether a signer is required and how many layers there are. Three bytes
 * follow for each layer, innermost first: how it is made, and how many bytes stay outside it,
 * before and behind. The rest are the packets. The outermost layer always encrypts.
 */
#include "format/pgp/s2k.h"
#include "fuzz/fuzz.h"
#include "support/forge.h"

enum {
    OCB,
    CFB,
    ZLIB,
    UNCOMPRESSED
};

/* A passphrase packet for forged_session: it costs far less to open than a public key's. */
static ru_span envelope(void)
{
    static uint8_t packet[7 + sizeof forged_session.bytes] = {
        0xC3, sizeof packet - 2, 4, RSAUTL_CIPHER_AES256, RU_PGP_S2K_SIMPLE, RU_PGP_SHA256};
    static bool made;
    if (!made) {
        const ru_pgp_s2k s2k = {.kind = RU_PGP_S2K_SIMPLE, .hash = RU_PGP_SHA256};
        uint8_t key[sizeof forged_session.bytes];
        uint8_t *session = packet + 6;
        session[0] = RSAUTL_CIPHER_AES256;
        memcpy(session + 1, forged_session.bytes, sizeof key);
        assert_ok(ru_pgp_s2k_derive(&s2k, RU_SPAN_LITERAL(FUZZ_PASSPHRASE), key, sizeof key, &err));
        assert_ok(ru_cipher_cfb(ru_cipher_by_id(RSAUTL_CIPHER_AES256), key, NULL, RU_ENCRYPT,
                                session, (ru_span){session, 1 + sizeof key}, &err));
        made = true;
    }
    return (ru_span){packet, sizeof packet};
}

static void wrap(ru_buffer *message, unsigned kind, bool in_parts, unsigned chunk_code,
                 unsigned aead)
{
    if (kind == ZLIB) {
        forge_compressed(message);
        return;
    }
    ru_pgp_tag tag = RU_PGP_TAG_COMPRESSED;
    const bool seipd2 = kind == OCB && aead != 0;
    if (seipd2) {
        tag = RU_PGP_TAG_SEIPD;
        forge_seipd2(message, aead, chunk_code);
    } else if (kind == OCB) {
        tag = RU_PGP_TAG_OCB;
        forge_ocb(message, chunk_code);
    } else if (kind == CFB) {
        tag = RU_PGP_TAG_SEIPD;
        forge_cfb(message, true);
    } else {
        forge_prepend(message, RU_SPAN_LITERAL("\0"));
    }
    if (in_parts) {
        forge_parts(message, tag, &(test_rng){message->length}, 0, 6);
    } else {
        forge_packet(message, tag);
    }
    if (seipd2) {
        forge_skesk6(message, aead);
    } else if (kind != UNCOMPRESSED) {
        forge_prepend(message, envelope());
    }
}

static void add_layer(ru_buffer *message, const uint8_t layer[3], bool outermost)
{
    ru_buffer old = *message;
    ru_cursor in = ru_cursor_over(ru_buffer_span(&old));
    const ru_span before = ru_cursor_take(&in, ru_min(layer[1], in.rest.length));
    *message = (ru_buffer){0};
    forge_set(message, ru_cursor_take(&in, in.rest.length - ru_min(layer[2], in.rest.length)));
    wrap(message, layer[0] & (outermost ? 1U : 3U), (layer[0] & 4) != 0, layer[0] >> 3 & 3U,
         layer[0] >> 5 & 3U);
    forge_prepend(message, before);
    ru_buffer_put_span(message, in.rest);
    ru_buffer_free(&old);
}

void fuzz_one(ru_span input)
{
    static rsautl_keys *keys;
    static rsautl_keys *signers;
    if (keys == NULL) {
        keys = fuzz_keys(RSAUTL_KEY_PRIVATE, (const char *[]){"pgp/cv25519.sec", NULL});
        signers = fuzz_keys(RSAUTL_KEY_PUBLIC,
                            (const char *[]){"pgp/cv25519.pub", "pgp/single.pub", "pgp/legacy.pub",
                                             "pgp/p256.pub", "pgp/stub.pub", "pgp/expired.pub",
                                             "pgp/revoked.pub", "pgp/brainpool.pub",
                                             "pgp-modern/v6-25519.pub", "pgp-modern/v6-448.pub",
                                             "pgp-modern/v5-448.pub", NULL});
    }
    ru_cursor in = ru_cursor_over(input);
    const unsigned head = ru_cursor_u8(&in);
    const size_t count = 1 + (head >> 1) % 20;
    const ru_span layers = ru_cursor_take(&in, 3 * count);
    if (in.overrun) {
        return;
    }
    ru_buffer message = {0};
    forge_set(&message, in.rest);
    for (size_t i = 0; i < count; i++) {
        add_layer(&message, layers.data + 3 * i, i + 1 == count);
    }
    rsautl_summary summary;
    const rsautl_decrypt_options options = {
        .keys = keys, .signers = head & 1 ? signers : NULL, .ui = &fuzz_ui, .summary = &summary};
    fuzz_decrypt_both_ways(&options, ru_buffer_span(&message));
    ru_buffer_free(&message);
}
