#include "support/forge.h"

#include <zlib.h>

#include "base/libgcrypt.h"
#include "format/pgp/format.h"

const ru_pgp_session_key forged_session = {RSAUTL_CIPHER_AES256, "a key that every forger knows"};

static void replace(ru_buffer *message, ru_buffer *result)
{
    assert_ok(ru_buffer_check(result, &err));
    ru_buffer_free(message);
    *message = *result;
}

void forge_set(ru_buffer *message, ru_span bytes)
{
    message->length = 0;
    forge_prepend(message, bytes);
}

void forge_prepend(ru_buffer *message, ru_span bytes)
{
    ru_buffer result = {0};
    ru_buffer_put_span(&result, bytes);
    ru_buffer_put_span(&result, ru_buffer_span(message));
    replace(message, &result);
}

void forge_packet(ru_buffer *message, ru_pgp_tag tag)
{
    ru_buffer result = {0};
    ru_pgp_packet_put(&result, tag, message);
    replace(message, &result);
}

void forge_parts(ru_buffer *message, ru_pgp_tag tag, test_rng *rng, unsigned low, unsigned high)
{
    ru_buffer result = {0};
    ru_cursor in = ru_cursor_over(ru_buffer_span(message));
    ru_buffer_put_be(&result, 0xC0U | tag, 1);
    for (size_t log = 9; (size_t)1 << log <= in.rest.length;
         log = low + test_random_below(rng, high - low + 1)) {
        ru_buffer_put_be(&result, 0xE0 | log, 1);
        ru_buffer_put_span(&result, ru_cursor_take(&in, (size_t)1 << log));
    }
    uint8_t length[RU_PGP_LENGTH_MAX];
    ru_buffer_put(&result, length, ru_pgp_length_write(length, (uint32_t)in.rest.length));
    ru_buffer_put_span(&result, in.rest);
    replace(message, &result);
}

void forge_literal(ru_buffer *message, char format, ru_span data)
{
    const uint8_t start[] = {(uint8_t)format, 4, 'n', 'a', 'm', 'e', 1, 2, 3, 4};
    forge_set(message, data);
    forge_prepend(message, (ru_span){start, sizeof start});
    forge_packet(message, RU_PGP_TAG_LITERAL);
}

void forge_compressed(ru_buffer *message)
{
    ru_buffer result = {0};
    uLongf length = compressBound(message->length);
    ru_buffer_put_be(&result, RU_PGP_ZLIB, 1);
    require(compress(ru_buffer_extend(&result, length), &length, message->data, message->length) ==
            Z_OK);
    result.length = 1 + length;
    replace(message, &result);
    forge_packet(message, RU_PGP_TAG_COMPRESSED);
}

static gcry_cipher_hd_t open_cipher(int mode)
{
    gcry_cipher_hd_t cipher = NULL;
    assert_ok(ru_gcrypt_start(&err));
    require(gcry_cipher_open(&cipher, GCRY_CIPHER_AES256, mode, 0) == 0);
    require(gcry_cipher_setkey(cipher, forged_session.bytes, sizeof forged_session.bytes) == 0);
    return cipher;
}

/* Appends the ciphertext and its tag. */
static void put_sealed(ru_buffer *out, gcry_cipher_hd_t cipher, ru_span nonce, ru_span ad,
                       ru_span plain)
{
    ru_buffer_put_span(out, plain);
    uint8_t *tag = ru_buffer_extend(out, 16);
    require(gcry_cipher_reset(cipher) == 0 &&
            gcry_cipher_setiv(cipher, nonce.data, nonce.length) == 0 &&
            gcry_cipher_authenticate(cipher, ad.data, ad.length) == 0 &&
            gcry_cipher_final(cipher) == 0 &&
            gcry_cipher_encrypt(cipher, tag - plain.length, plain.length, NULL, 0) == 0 &&
            gcry_cipher_gettag(cipher, tag, 16) == 0);
}

void forge_ocb(ru_buffer *message, unsigned chunk_code)
{
    uint8_t ad[21] = {0xD4, 1, RSAUTL_CIPHER_AES256, 2, (uint8_t)chunk_code};
    uint8_t nonce[15] = {0};
    ru_buffer result = {0};
    ru_buffer_put(&result, ad + 1, 4);
    ru_buffer_put(&result, nonce, sizeof nonce);
    ru_store_be(ad + 13, message->length, 8);
    gcry_cipher_hd_t cipher = open_cipher(GCRY_CIPHER_MODE_OCB);
    ru_cursor in = ru_cursor_over(ru_buffer_span(message));
    for (size_t index = 0, length = 1; length > 0; index++) {
        length = ru_min((size_t)64 << chunk_code, in.rest.length);
        ru_store_be(ad + 5, index, 8);
        ru_store_be(nonce + 7, index, 8);
        put_sealed(&result, cipher, (ru_span){nonce, sizeof nonce},
                   (ru_span){ad, length > 0 ? 13 : 21}, ru_cursor_take(&in, length));
    }
    gcry_cipher_close(cipher);
    replace(message, &result);
}

static const struct {
    int mode;
    size_t nonce_size;
} aeads[] = {
    [1] = {GCRY_CIPHER_MODE_EAX, 16}, {GCRY_CIPHER_MODE_OCB, 15}, {GCRY_CIPHER_MODE_GCM, 12}};

static void hmac(ru_span key, ru_span first, ru_span second, uint8_t out[32])
{
    gcry_md_hd_t mac = NULL;
    require(gcry_md_open(&mac, GCRY_MD_SHA256, GCRY_MD_FLAG_HMAC) == 0 &&
            gcry_md_setkey(mac, key.data, key.length) == 0);
    gcry_md_write(mac, first.data, first.length);
    gcry_md_write(mac, second.data, second.length);
    memcpy(out, gcry_md_read(mac, 0), 32);
    gcry_md_close(mac);
}

/* Keys a cipher with the first 32 bytes of HKDF, and gives the next 32. `info` has up to 5 bytes.
 */
static gcry_cipher_hd_t open_derived(unsigned aead, const uint8_t secret[32], ru_span salt,
                                     ru_span info, uint8_t more[32])
{
    uint8_t extracted[32];
    uint8_t key[32];
    uint8_t counted[6];
    const ru_span suffix = {counted, info.length + 1};
    gcry_cipher_hd_t cipher = open_cipher(aeads[aead].mode);
    hmac(salt, (ru_span){secret, 32}, RU_SPAN_LITERAL(""), extracted);
    memcpy(counted, info.data, info.length);
    counted[info.length] = 1;
    hmac((ru_span){extracted, 32}, RU_SPAN_LITERAL(""), suffix, key);
    counted[info.length] = 2;
    hmac((ru_span){extracted, 32}, (ru_span){key, 32}, suffix, more);
    require(gcry_cipher_setkey(cipher, key, sizeof key) == 0);
    return cipher;
}

void forge_seipd2(ru_buffer *message, unsigned aead, unsigned chunk_code)
{
    const ru_span salt = RU_SPAN_LITERAL("thirty-two bytes of table salt..");
    const size_t nonce_size = aeads[aead].nonce_size;
    uint8_t ad[13] = {0xD2, 2, RSAUTL_CIPHER_AES256, (uint8_t)aead, (uint8_t)chunk_code};
    uint8_t nonce[32];
    ru_buffer result = {0};
    ru_buffer_put(&result, ad + 1, 4);
    ru_buffer_put_span(&result, salt);
    ru_store_be(ad + 5, message->length, 8);
    gcry_cipher_hd_t cipher =
        open_derived(aead, forged_session.bytes, salt, (ru_span){ad, 5}, nonce);
    ru_cursor in = ru_cursor_over(ru_buffer_span(message));
    for (size_t index = 0, length = 1; length > 0; index++) {
        length = ru_min((size_t)64 << chunk_code, in.rest.length);
        ru_store_be(nonce + nonce_size - 8, index, 8);
        put_sealed(&result, cipher, (ru_span){nonce, nonce_size},
                   (ru_span){ad, length > 0 ? 5 : 13}, ru_cursor_take(&in, length));
    }
    gcry_cipher_close(cipher);
    replace(message, &result);
}

void forge_skesk6(ru_buffer *message, unsigned aead)
{
    static const uint8_t zeros[32];
    const ru_span nonce = {zeros, aeads[aead].nonce_size};
    const uint8_t ad[] = {0xC3, 6, RSAUTL_CIPHER_AES256, (uint8_t)aead};
    const uint8_t start[] = {6, (uint8_t)(5 + nonce.length), ad[2], ad[3], 2, 0, RU_PGP_SHA256};
    uint8_t derived[32];
    uint8_t unused[32];
    assert_ok(ru_gcrypt_start(&err));
    gcry_md_hash_buffer(GCRY_MD_SHA256, derived, "sesame", 6);
    gcry_cipher_hd_t cipher =
        open_derived(aead, derived, (ru_span){zeros, 32}, (ru_span){ad, 4}, unused);
    ru_buffer packet = {0};
    ru_buffer_put(&packet, start, sizeof start);
    ru_buffer_put_span(&packet, nonce);
    put_sealed(&packet, cipher, nonce, (ru_span){ad, 4}, (ru_span){forged_session.bytes, 32});
    forge_packet(&packet, RU_PGP_TAG_SYMMETRIC_SESSION);
    forge_prepend(message, ru_buffer_span(&packet));
    ru_buffer_free(&packet);
    gcry_cipher_close(cipher);
}

void forge_cfb(ru_buffer *message, bool right_quick_check)
{
    gcry_cipher_hd_t cipher = open_cipher(GCRY_CIPHER_MODE_CFB);
    forge_prepend(message, right_quick_check ? RU_SPAN_LITERAL("0123456789abcdefef")
                                             : RU_SPAN_LITERAL("0123456789abcdefgh"));
    ru_buffer_put(message, "\xD3\x14", 2);
    uint8_t *digest = ru_buffer_extend(message, 20);
    gcry_md_hash_buffer(GCRY_MD_SHA1, digest, message->data, message->length - 20);
    require(gcry_cipher_encrypt(cipher, message->data, message->length, NULL, 0) == 0);
    gcry_cipher_close(cipher);
    forge_prepend(message, RU_SPAN_LITERAL("\1"));
}

void forge_address(ru_buffer *message, rsautl_keys *keys)
{
    const ru_pgp_ring *ring = NULL;
    ru_pgp_recipient recipient;
    ru_buffer packet = {0};
    assert_ok(ru_keys_as_ring(keys, &ring, &err));
    assert_ok(ru_pgp_ring_recipient(ring, 0, NULL, &recipient, &err));
    assert_ok(ru_pgp_session_wrap(&recipient, 3, &forged_session, &packet, &err));
    forge_prepend(message, ru_buffer_span(&packet));
    ru_buffer_free(&packet);
}

void forge_layer(ru_buffer *message, ru_pgp_tag tag, rsautl_keys *keys)
{
    if (tag == RU_PGP_TAG_OCB) {
        forge_ocb(message, 0);
    } else {
        forge_cfb(message, true);
    }
    forge_packet(message, tag);
    forge_address(message, keys);
}
