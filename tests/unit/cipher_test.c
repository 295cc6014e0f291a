/* The cipher table against libgcrypt, and the cipher loop against OpenSSL. */
#include "support/unit.h"

#include <openssl/evp.h>

#include "base/libgcrypt.h"
#include "cipher/cipher.h"

#define LENGTH_MAX 1200

static const ru_cipher_info aes256 = {"aes256", 0, GCRY_CIPHER_AES256, 32, 16};
static const ru_cipher_info camellia128 = {"camellia128", 0, GCRY_CIPHER_CAMELLIA128, 16, 16};
static const ru_cipher_info triple_des = {"3des", 0, GCRY_CIPHER_3DES, 24, 8};
static const ru_cipher_info chacha20 = {"chacha20", 0, GCRY_CIPHER_CHACHA20, 32, 1};

typedef struct peer {
    const char *openssl_name;
    const ru_cipher_info *info;
    ru_cipher_mode mode;
    size_t iv_size;
} peer;

typedef struct message {
    uint8_t iv[16];
    uint8_t ad[21];
    size_t ad_length;
    uint8_t plain[LENGTH_MAX];
    uint8_t sealed[LENGTH_MAX];
    size_t length;
    uint8_t tag[RU_CIPHER_TAG_SIZE];
} message;

static void the_table_agrees_with_libgcrypt(void **state)
{
    (void)state;
    assert_ok(ru_gcrypt_start(&err));
    size_t count = 0;
    for (const ru_cipher_info *info; (info = ru_cipher_at(count)) != NULL; count++) {
        assert_int_equal(gcry_cipher_map_name(info->name), info->algorithm);
        assert_int_equal(gcry_cipher_get_algo_keylen(info->algorithm), info->key_size);
        assert_int_equal(gcry_cipher_get_algo_blklen(info->algorithm), info->block_size);
        assert_ptr_equal(ru_cipher_by_id(info->id), info);
        assert_ptr_equal(ru_cipher_by_name(info->name), info);
    }
    assert_int_equal(count, 11);
    assert_ptr_equal(ru_cipher_by_name("AES-256"), ru_cipher_by_id(RSAUTL_CIPHER_AES256));
    assert_ptr_equal(ru_cipher_by_name("Aes"), ru_cipher_by_id(RSAUTL_CIPHER_AES128));
    assert_null(ru_cipher_by_name("aes2560"));
    assert_null(ru_cipher_by_name("aes25"));
    assert_null(ru_cipher_by_name(""));
    assert_null(ru_cipher_by_id(0));
    assert_null(ru_cipher_by_id(5));
}

static void seal_with_openssl(const peer *with, const uint8_t *key, message *m)
{
    EVP_CIPHER *type = EVP_CIPHER_fetch(NULL, with->openssl_name, NULL);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    const bool tagged = with->mode >= RU_CIPHER_OCB;
    int length = 0;
    require(EVP_EncryptInit_ex2(context, type, NULL, NULL, NULL) == 1);
    require(!tagged ||
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, (int)with->iv_size, NULL) == 1);
    require(EVP_EncryptInit_ex2(context, NULL, key, m->iv, NULL) == 1);
    EVP_CIPHER_CTX_set_padding(context, 0);
    require(!tagged || EVP_EncryptUpdate(context, NULL, &length, m->ad, (int)m->ad_length) == 1);
    require(EVP_EncryptUpdate(context, m->sealed, &length, m->plain, (int)m->length) == 1);
    require(EVP_EncryptFinal_ex(context, m->sealed + length, &length) == 1);
    require(!tagged ||
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, sizeof m->tag, m->tag) == 1);
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(type);
}

/* Starts the message and feeds it in pieces. Returns the last piece, which it leaves undone. */
static ru_span feed(ru_cipher *cipher, const peer *with, const message *m, const uint8_t *in,
                    uint8_t *out, test_rng *rng)
{
    assert_ok(ru_cipher_start(cipher, (ru_span){m->iv, with->iv_size},
                              (ru_span){m->ad, m->ad_length}, &err));
    const size_t unit = with->mode == RU_CIPHER_OCB || with->mode == RU_CIPHER_CBC ? 16 : 1;
    ru_span rest = {in, m->length};
    for (size_t pieces = test_random_below(rng, 4); pieces > 0; pieces--) {
        const size_t length = test_random_below(rng, rest.length / unit + 1) * unit;
        assert_ok(
            ru_cipher_update(cipher, out + (rest.data - in), (ru_span){rest.data, length}, &err));
        rest = ru_span_after(rest, length);
    }
    return rest;
}

static void compare_message(ru_cipher *ciphers[2], const peer *with, message *m, test_rng *rng)
{
    uint8_t out[LENGTH_MAX];
    uint8_t tag[RU_CIPHER_TAG_SIZE];
    const bool tagged = with->mode >= RU_CIPHER_OCB;
    ru_span last = feed(ciphers[RU_ENCRYPT], with, m, m->plain, out, rng);
    uint8_t *to = out + m->length - last.length;
    assert_ok(tagged ? ru_cipher_seal(ciphers[RU_ENCRYPT], to, last, tag, &err)
                     : ru_cipher_update(ciphers[RU_ENCRYPT], to, last, &err));
    assert_memory_equal(out, m->sealed, m->length);
    require(!tagged || memcmp(tag, m->tag, sizeof tag) == 0);

    /* The way back is in place, and every other tag is spoiled. */
    const bool spoiled = tagged && test_random_below(rng, 2) == 1;
    m->tag[test_random_below(rng, sizeof m->tag)] ^= spoiled;
    bool authentic = true;
    last = feed(ciphers[RU_DECRYPT], with, m, out, out, rng);
    to = out + m->length - last.length;
    assert_ok(tagged ? ru_cipher_unseal(ciphers[RU_DECRYPT], to, last, m->tag, &authentic, &err)
                     : ru_cipher_update(ciphers[RU_DECRYPT], to, last, &err));
    assert_memory_equal(out, m->plain, m->length);
    assert_int_equal(authentic, !spoiled);
}

static void each_mode_matches_openssl_however_it_is_cut(void **state)
{
    (void)state;
    static const peer peers[] = {
        {"AES-256-OCB", &aes256, RU_CIPHER_OCB, 15},
        {"AES-256-GCM", &aes256, RU_CIPHER_GCM, 12},
        {"AES-256-CFB", &aes256, RU_CIPHER_CFB, 16},
        {"AES-256-CBC", &aes256, RU_CIPHER_CBC, 16},
        {"CAMELLIA-128-CTR", &camellia128, RU_CIPHER_CTR, 16},
        {"DES-EDE3-CFB", &triple_des, RU_CIPHER_CFB, 8},
        {"ChaCha20-Poly1305", &chacha20, RU_CIPHER_POLY1305, 12},
    };
    test_rng rng = {1};
    for (const peer *with = peers; with < peers + RU_COUNT(peers); with++) {
        uint8_t key[RU_CIPHER_KEY_MAX];
        test_random_fill(&rng, key, sizeof key);
        ru_cipher *ciphers[2];
        assert_ok(ru_cipher_new(with->info, with->mode, RU_ENCRYPT, key, &ciphers[0], &err));
        assert_ok(ru_cipher_new(with->info, with->mode, RU_DECRYPT, key, &ciphers[1], &err));
        for (size_t round = 0; round < 200; round++) {
            message m;
            test_random_fill(&rng, &m, sizeof m);
            m.length = round < 50 ? round : test_random_below(&rng, LENGTH_MAX);
            m.length -= with->mode == RU_CIPHER_CBC ? m.length % 16 : 0;
            m.ad_length = with->mode >= RU_CIPHER_OCB ? (round + 13) % sizeof m.ad : 0;
            seal_with_openssl(with, key, &m);
            compare_message(ciphers, with, &m, &rng);
        }
        ru_cipher_free(ciphers[0]);
        ru_cipher_free(ciphers[1]);
    }
}

static void cfb_resumes_at_any_block_even_under_a_weak_key(void **state)
{
    (void)state;
    const uint8_t weak[24] = {0};
    test_rng rng = {2};
    message m = {.length = 100};
    test_random_fill(&rng, m.plain, m.length);
    seal_with_openssl(&(peer){"DES-EDE3-CFB", &triple_des, RU_CIPHER_CFB, 8}, weak, &m);
    ru_cipher *cipher = NULL;
    assert_ok(ru_cipher_new(&triple_des, RU_CIPHER_CFB, RU_DECRYPT, weak, &cipher, &err));
    for (size_t at = 8; at < m.length; at += 8) {
        uint8_t out[100];
        assert_ok(ru_cipher_start(cipher, (ru_span){m.sealed + at - 8, 8}, (ru_span){0}, &err));
        assert_ok(ru_cipher_update(cipher, out, (ru_span){m.sealed + at, m.length - at}, &err));
        assert_memory_equal(out, m.plain + at, m.length - at);
    }
    ru_cipher_free(cipher);
}

static void keys_are_fresh_and_a_mode_must_fit(void **state)
{
    (void)state;
    uint8_t keys[2][24];
    assert_ok(ru_cipher_random_key(&triple_des, keys[0], &err));
    assert_ok(ru_cipher_random_key(&triple_des, keys[1], &err));
    assert_memory_not_equal(keys[0] + 16, keys[1] + 16, 8);
    ru_cipher *cipher = NULL;
    assert_fails(ru_cipher_new(&triple_des, RU_CIPHER_POLY1305, RU_ENCRYPT, keys[0], &cipher, &err),
                 RSAUTL_ERR_SYSTEM, "3des");
    assert_null(cipher);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_agrees_with_libgcrypt),
        cmocka_unit_test(each_mode_matches_openssl_however_it_is_cut),
        cmocka_unit_test(cfb_resumes_at_any_block_even_under_a_weak_key),
        cmocka_unit_test(keys_are_fresh_and_a_mode_must_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
