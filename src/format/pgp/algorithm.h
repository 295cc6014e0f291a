/* OpenPGP's numbers for algorithms. Those for ciphers are rsautl_cipher. */
#ifndef RU_FORMAT_PGP_ALGORITHM_H
#define RU_FORMAT_PGP_ALGORITHM_H

#include "base/hash.h"

typedef enum ru_pgp_algorithm {
    RU_PGP_RSA = 1,
    RU_PGP_RSA_ENCRYPT = 2,
    RU_PGP_RSA_SIGN = 3,
    RU_PGP_KYBER = 8,
    RU_PGP_ELGAMAL = 16,
    RU_PGP_DSA = 17,
    RU_PGP_ECDH = 18,
    RU_PGP_ECDSA = 19,
    RU_PGP_EDDSA = 22,
    RU_PGP_X25519 = 25,
    RU_PGP_X448 = 26,
    RU_PGP_ED25519 = 27,
    RU_PGP_ED448 = 28,
    RU_PGP_MLDSA65 = 30, /* with Ed25519 */
    RU_PGP_MLDSA87 = 31, /* with Ed448 */
    RU_PGP_SLHDSA128S = 32,
    RU_PGP_SLHDSA128F = 33,
    RU_PGP_SLHDSA256S = 34,
    RU_PGP_MLKEM768 = 35, /* with X25519 */
    RU_PGP_MLKEM1024 = 36 /* with X448 */
} ru_pgp_algorithm;

typedef enum ru_pgp_aead_id {
    RU_PGP_AEAD_EAX = 1,
    RU_PGP_AEAD_OCB = 2,
    RU_PGP_AEAD_GCM = 3
} ru_pgp_aead_id;

typedef enum ru_pgp_compression {
    RU_PGP_UNCOMPRESSED = 0,
    RU_PGP_ZIP = 1,
    RU_PGP_ZLIB = 2,
    RU_PGP_BZIP2 = 3
} ru_pgp_compression;

typedef enum ru_pgp_hash {
    RU_PGP_MD5 = 1,
    RU_PGP_SHA1 = 2,
    RU_PGP_RIPEMD160 = 3,
    RU_PGP_SHA256 = 8,
    RU_PGP_SHA384 = 9,
    RU_PGP_SHA512 = 10,
    RU_PGP_SHA224 = 11,
    RU_PGP_SHA3_256 = 12,
    RU_PGP_SHA3_512 = 14
} ru_pgp_hash;

/* NULL for a number that is none of the above, and for a hash that this OpenSSL lacks. */
const EVP_MD *ru_pgp_hash_md(ru_pgp_hash hash);

/* Such as "SHA-1". */
const char *ru_pgp_hash_name(ru_pgp_hash hash);

/* What a version 6 signature hashes before its data. The other versions have none. */
typedef struct ru_pgp_salt {
    uint8_t length;
    uint8_t bytes[32];
} ru_pgp_salt;

static inline ru_span ru_pgp_salt_span(const ru_pgp_salt *salt)
{
    return (ru_span){salt->bytes, salt->length};
}

/* 0 for a hash that version 6 signatures may not use. */
uint8_t ru_pgp_salt_size(ru_pgp_hash hash);

/* As ru_hash_start, but it also hashes the salt, which may be NULL, and then the parts. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_hash_start_with(ru_pgp_hash hash, const ru_pgp_salt *salt,
                                                       const ru_span *parts, size_t count,
                                                       EVP_MD_CTX **state, rsautl_error *err);

#endif
