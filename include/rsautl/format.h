/* The formats, modes and ciphers of encrypted files. docs/formats.md defines them. */
#ifndef RSAUTL_FORMAT_H
#define RSAUTL_FORMAT_H

#include "rsautl/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rsautl_format {
    RSAUTL_FORMAT_AUTO = 0,
    RSAUTL_FORMAT_RSA,  /* wholesale RSA, version 2 */
    RSAUTL_FORMAT_RSA1, /* wholesale RSA, version 1 */
    RSAUTL_FORMAT_PGP
} rsautl_format;

typedef enum rsautl_mode {
    RSAUTL_MODE_AUTO = 0,
    RSAUTL_MODE_OCB,
    RSAUTL_MODE_CFB
} rsautl_mode;

/* The values are OpenPGP's. */
typedef enum rsautl_cipher {
    RSAUTL_CIPHER_IDEA = 1,
    RSAUTL_CIPHER_3DES = 2,
    RSAUTL_CIPHER_CAST5 = 3,
    RSAUTL_CIPHER_BLOWFISH = 4,
    RSAUTL_CIPHER_AES128 = 7,
    RSAUTL_CIPHER_AES192 = 8,
    RSAUTL_CIPHER_AES256 = 9,
    RSAUTL_CIPHER_TWOFISH = 10,
    RSAUTL_CIPHER_CAMELLIA128 = 11,
    RSAUTL_CIPHER_CAMELLIA192 = 12,
    RSAUTL_CIPHER_CAMELLIA256 = 13
} rsautl_cipher;

/* What a file is made with, for showing to a person. */
typedef struct rsautl_summary {
    rsautl_format format;
    rsautl_backend backend; /* RSAUTL_BACKEND_AUTO where none is used */
    char method[128];       /* such as "RSA-OAEP, SHA-256" or "aes256, ocb, zlib" */
    char key[256];          /* the key that encrypts or decrypted */
} rsautl_summary;

#ifdef __cplusplus
}
#endif

#endif
