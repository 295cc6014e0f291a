#include "key/openssh/bcrypt.h"

#include "base/hash.h"
#include "base/memory.h"

enum {
    SUBKEYS = 18,
    DIGEST_SIZE = 64,
    DIGEST_WORDS = DIGEST_SIZE / 4,
    HASH_SIZE = 32,
    REPETITIONS = 64
};

/* Everything that depends on the passphrase, so that it can be wiped at once. */
typedef struct work {
    uint32_t blowfish[RU_BLOWFISH_WORDS];
    uint8_t digest[DIGEST_SIZE];
    uint32_t passphrase[DIGEST_WORDS]; /* this and the salt are held as their SHA-512 */
    uint32_t salt[DIGEST_WORDS];
    uint32_t block[2];
    uint8_t hash[HASH_SIZE];
} work;

static uint32_t feistel(const uint32_t *boxes, uint32_t half)
{
    return ((boxes[half >> 24] + boxes[256 + (half >> 16 & 0xff)]) ^
            boxes[512 + (half >> 8 & 0xff)]) +
           boxes[768 + (half & 0xff)];
}

static void encipher(const uint32_t *blowfish, uint32_t block[2])
{
    uint32_t left = block[0] ^ blowfish[0];
    uint32_t right = block[1];
    for (size_t i = 1; i < SUBKEYS - 1; i += 2) {
        right ^= feistel(blowfish + SUBKEYS, left) ^ blowfish[i];
        left ^= feistel(blowfish + SUBKEYS, right) ^ blowfish[i + 1];
    }
    block[0] = right ^ blowfish[SUBKEYS - 1];
    block[1] = left;
}

/* Blowfish's key schedule. It mixes `salt` into each block, unless that is NULL. */
static void expand_key(work *w, const uint32_t *key, const uint32_t *salt)
{
    for (size_t i = 0; i < SUBKEYS; i++) {
        w->blowfish[i] ^= key[i % DIGEST_WORDS];
    }
    w->block[0] = w->block[1] = 0;
    for (size_t i = 0; i < RU_BLOWFISH_WORDS; i += 2) {
        if (salt != NULL) {
            w->block[0] ^= salt[i % DIGEST_WORDS];
            w->block[1] ^= salt[(i + 1) % DIGEST_WORDS];
        }
        encipher(w->blowfish, w->block);
        memcpy(w->blowfish + i, w->block, sizeof w->block);
    }
}

/*
 * Encrypts a fixed text under the expensive key schedule. The words are read as big-endian and
 * written as little-endian.
 */
static void bcrypt_hash(work *w)
{
    const ru_span text = RU_SPAN_LITERAL("OxychromaticBlowfishSwatDynamite");
    memcpy(w->blowfish, ru_blowfish_pi, sizeof w->blowfish);
    expand_key(w, w->passphrase, w->salt);
    for (size_t i = 0; i < REPETITIONS; i++) {
        expand_key(w, w->salt, NULL);
        expand_key(w, w->passphrase, NULL);
    }
    for (size_t at = 0; at < HASH_SIZE; at += sizeof w->block) {
        w->block[0] = (uint32_t)ru_load_be(text.data + at, 4);
        w->block[1] = (uint32_t)ru_load_be(text.data + at + 4, 4);
        for (size_t i = 0; i < REPETITIONS; i++) {
            encipher(w->blowfish, w->block);
        }
        for (size_t i = 0; i < sizeof w->block; i++) {
            w->hash[at + i] = (uint8_t)(w->block[i / 4] >> (8 * (i % 4)));
        }
    }
}

static rsautl_status digest_to_words(work *w, ru_span first, ru_span second,
                                     uint32_t words[DIGEST_WORDS], rsautl_error *err)
{
    RU_TRY(ru_hash_parts(EVP_sha512(), (const ru_span[]){first, second}, 2, w->digest, err));
    for (size_t i = 0; i < DIGEST_WORDS; i++) {
        words[i] = (uint32_t)ru_load_be(w->digest + 4 * i, 4);
    }
    return RSAUTL_OK;
}

/* This is PBKDF2, except that the bytes of its blocks are interleaved in the output. */
static rsautl_status derive(work *w, ru_span passphrase, ru_span salt, uint32_t rounds,
                            uint8_t *out, size_t length, rsautl_error *err)
{
    const size_t blocks = ru_div_up(length, HASH_SIZE);
    memset(out, 0, length);
    RU_TRY(digest_to_words(w, passphrase, (ru_span){0}, w->passphrase, err));
    for (size_t block = 0; block < blocks; block++) {
        uint8_t number[4];
        ru_store_be(number, block + 1, sizeof number);
        RU_TRY(digest_to_words(w, salt, (ru_span){number, sizeof number}, w->salt, err));
        for (uint32_t round = 0; round < rounds; round++) {
            bcrypt_hash(w);
            for (size_t at = block; at < length; at += blocks) {
                out[at] ^= w->hash[at / blocks];
            }
            RU_TRY(digest_to_words(w, (ru_span){w->hash, HASH_SIZE}, (ru_span){0}, w->salt, err));
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_bcrypt_pbkdf(ru_span passphrase, ru_span salt, uint32_t rounds, uint8_t *out,
                              size_t length, rsautl_error *err)
{
    work w = {0};
    const rsautl_status status = derive(&w, passphrase, salt, rounds, out, length, err);
    ru_wipe(&w, sizeof w);
    return status;
}
