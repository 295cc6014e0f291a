/* OpenPGP's AEAD algorithms (RFC 9580, 9.6), and their use on a short secret such as a key. */
#ifndef RU_FORMAT_PGP_AEAD_H
#define RU_FORMAT_PGP_AEAD_H

#include "cipher/cipher.h"
#include "format/pgp/algorithm.h"

/* They all need a cipher with this block size. */
#define RU_PGP_AEAD_BLOCK_SIZE 16
#define RU_PGP_AEAD_NONCE_MAX 16

typedef struct ru_pgp_aead {
    uint8_t id;
    ru_cipher_mode mode;
    size_t nonce_size;
} ru_pgp_aead;

/* NULL for an unknown number. */
const ru_pgp_aead *ru_pgp_aead_by_id(unsigned id);

/* What a secret is encrypted under. */
typedef struct ru_pgp_aead_key {
    const ru_cipher_info *cipher;
    const ru_pgp_aead *aead;
    const uint8_t *key;
    ru_span info; /* unless this is empty, `key` first goes through HKDF with it and SHA-256 */
    const uint8_t *nonce;
    ru_span ad;
} ru_pgp_aead_key;

/* Writes the ciphertext and then RU_CIPHER_TAG_SIZE bytes of tag. `out` may be `in.data`. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_aead_encrypt(const ru_pgp_aead_key *key, uint8_t *out,
                                                    ru_span in, rsautl_error *err);

/* `in` ends in the tag. If it is too short for that, or the tag is wrong, `out` is of no use. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_aead_decrypt(const ru_pgp_aead_key *key, uint8_t *out,
                                                    ru_span in, bool *authentic, rsautl_error *err);

#endif
