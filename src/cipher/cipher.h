/*
 * The symmetric ciphers, which run libgcrypt on buffers and do no I/O. A message is one start,
 * any number of updates and, in a mode with a tag, one seal or unseal.
 */
#ifndef RU_CIPHER_CIPHER_H
#define RU_CIPHER_CIPHER_H

#include "base/bytes.h"
#include "base/error.h"
#include "rsautl/format.h"

#define RU_CIPHER_KEY_MAX 32
#define RU_CIPHER_BLOCK_MAX 16
#define RU_CIPHER_TAG_SIZE 16

typedef struct ru_cipher_info {
    const char *name; /* as the command line has it, in lower case */
    rsautl_cipher id; /* 0 for a cipher that OpenPGP lacks */
    int algorithm;    /* libgcrypt's number */
    size_t key_size;
    size_t block_size;
} ru_cipher_info;

/* OpenPGP's eleven ciphers. Each gives NULL where there is no such cipher. */
const ru_cipher_info *ru_cipher_at(size_t index);
const ru_cipher_info *ru_cipher_by_id(unsigned id);
/* Letter case and hyphens do not matter, and "aes" is aes128, as for gpg. */
const ru_cipher_info *ru_cipher_by_name(const char *name);

static inline bool ru_cipher_is_aes(unsigned id)
{
    return id >= RSAUTL_CIPHER_AES128 && id <= RSAUTL_CIPHER_AES256;
}

/* False for NULL, and for a cipher that libgcrypt withholds: in FIPS mode it has only AES. */
bool ru_cipher_available(const ru_cipher_info *info);

/* Fills `key_size` random bytes, never with a key that gpg would call weak. */
RSAUTL_MUST_CHECK rsautl_status ru_cipher_random_key(const ru_cipher_info *info, uint8_t *key,
                                                     rsautl_error *err);

typedef enum ru_cipher_mode {
    RU_CIPHER_CFB,
    RU_CIPHER_CBC,
    RU_CIPHER_CTR,
    RU_CIPHER_STREAM,
    /* These have a tag. */
    RU_CIPHER_OCB,
    RU_CIPHER_GCM,
    RU_CIPHER_POLY1305,
    RU_CIPHER_EAX /* last, because symbench numbers the modes before it */
} ru_cipher_mode;

typedef enum ru_direction {
    RU_ENCRYPT,
    RU_DECRYPT
} ru_direction;

/* A keyed cipher for one thread. */
typedef struct ru_cipher ru_cipher;

/* `key` has `key_size` bytes. A weak one is accepted, since a foreign message may have it. */
RSAUTL_MUST_CHECK rsautl_status ru_cipher_new(const ru_cipher_info *info, ru_cipher_mode mode,
                                              ru_direction direction, const uint8_t *key,
                                              ru_cipher **cipher, rsautl_error *err);

/*
 * Begins a message. `iv` is the mode's IV, nonce or counter; to resume CFB at a block boundary,
 * give the block of ciphertext before it. `ad` is empty in a mode without a tag.
 */
RSAUTL_MUST_CHECK rsautl_status ru_cipher_start(ru_cipher *cipher, ru_span iv, ru_span ad,
                                                rsautl_error *err);

/* `out` is `in.data` or does not overlap it. OCB and CBC take only whole blocks here. */
RSAUTL_MUST_CHECK rsautl_status ru_cipher_update(ru_cipher *cipher, uint8_t *out, ru_span in,
                                                 rsautl_error *err);

/* Encrypts the last piece, of any length, and writes RU_CIPHER_TAG_SIZE bytes of tag. */
RSAUTL_MUST_CHECK rsautl_status ru_cipher_seal(ru_cipher *cipher, uint8_t *out, ru_span in,
                                               uint8_t *tag, rsautl_error *err);

/*
 * Decrypts the last piece and compares the tag in constant time. A wrong tag is no error, but
 * then none of the message's plaintext may be used.
 */
RSAUTL_MUST_CHECK rsautl_status ru_cipher_unseal(ru_cipher *cipher, uint8_t *out, ru_span in,
                                                 const uint8_t *tag, bool *authentic,
                                                 rsautl_error *err);

/* Wipes the key. */
void ru_cipher_free(ru_cipher *cipher);

/* A whole CFB message. `iv` is a block, or NULL for one of zeros. `out` may be `in.data`. */
RSAUTL_MUST_CHECK rsautl_status ru_cipher_cfb(const ru_cipher_info *info, const uint8_t *key,
                                              const uint8_t *iv, ru_direction direction,
                                              uint8_t *out, ru_span in, rsautl_error *err);

#endif
