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
        ru_buffer_put_span(&result, ru_cursor_take(&in, length));
        uint8_t *tag = ru_buffer_extend(&result, 16);
        ru_store_be(ad + 5, index, 8);
        ru_store_be(nonce + 7, index, 8);
        require(gcry_cipher_setiv(cipher, nonce, sizeof nonce) == 0 &&
                gcry_cipher_authenticate(cipher, ad, length > 0 ? 13 : 21) == 0 &&
                gcry_cipher_final(cipher) == 0 &&
                gcry_cipher_encrypt(cipher, tag - length, length, NULL, 0) == 0 &&
                gcry_cipher_gettag(cipher, tag, 16) == 0);
    }
    gcry_cipher_close(cipher);
    replace(message, &result);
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
