/* The formats, modes and ciphers of encrypted files. docs/formats.md defines them. */
#ifndef RSAUTL_FORMAT_H
#define RSAUTL_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#include "rsautl/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rsautl_format {
    RSAUTL_FORMAT_AUTO = 0,
    RSAUTL_FORMAT_RSA,  /* wholesale RSA, version 2 */
    RSAUTL_FORMAT_RSA1, /* wholesale RSA, version 1 */
    RSAUTL_FORMAT_PGP,
    RSAUTL_FORMAT_AGE
} rsautl_format;

/* What a format can do. */
typedef enum rsautl_feature {
    RSAUTL_FEATURE_PASSPHRASE = 1 << 0,
    RSAUTL_FEATURE_CIPHER = 1 << 1, /* a choice of ciphers */
    RSAUTL_FEATURE_MODE = 1 << 2,   /* a choice of modes */
    RSAUTL_FEATURE_ARMOR = 1 << 3,
    RSAUTL_FEATURE_SEVERAL_KEYS = 1 << 4,
    RSAUTL_FEATURE_COMPRESSION = 1 << 5, /* zlib, as a part of the format */
    RSAUTL_FEATURE_SIGNATURE = 1 << 6,
    RSAUTL_FEATURE_FAST = 1 << 7, /* it restores at the speed of a symmetric cipher */
    RSAUTL_FEATURE_POST_QUANTUM = 1
                                  << 8 /* it has recipients that a quantum computer cannot break */
} rsautl_feature;

typedef struct rsautl_format_info {
    rsautl_format id;
    const char *name;         /* as -f takes it */
    unsigned features;        /* of rsautl_feature */
    const char *suffix;       /* for the name of a new file, such as ".gpg" */
    const char *armor_suffix; /* the same with armor; NULL for a format without it */
    /* An output name with one of these asks for the format. NULL, or a list that ends with NULL. */
    const char *const *selecting_suffixes;
} rsautl_format_info;

/* NULL for RSAUTL_FORMAT_AUTO, and past the last format. */
const rsautl_format_info *rsautl_format_describe(rsautl_format format);

typedef enum rsautl_mode {
    RSAUTL_MODE_AUTO = 0,
    RSAUTL_MODE_OCB, /* LibrePGP's, as gpg writes it */
    RSAUTL_MODE_CFB,
    RSAUTL_MODE_SEIPD2 /* RFC 9580's version 2 data */
} rsautl_mode;

/* The name that --mode takes. NULL for RSAUTL_MODE_AUTO, and past the last mode. */
const char *rsautl_mode_name(rsautl_mode mode);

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

/* Finds a cipher by a name such as "aes256" or "AES-256". RSAUTL_ERR_USAGE lists the names. */
RSAUTL_MUST_CHECK rsautl_status rsautl_cipher_find(const char *name, rsautl_cipher *cipher,
                                                   rsautl_error *err);

/* What a file is made with, for showing to a person. */
typedef struct rsautl_summary {
    rsautl_format format;
    rsautl_backend backend; /* RSAUTL_BACKEND_AUTO where none is used */
    char method[128];       /* such as "RSA-OAEP, SHA-256" or "aes256, ocb, zlib" */
    char key[256];          /* the key that encrypts or decrypted */
    bool checked_at_end;    /* data is given before it is verified, as with rsa1 and CFB */
    char signer[256];       /* the key whose signature was required and is good; otherwise empty */
    int64_t signed_at;      /* when that says it was made, in seconds since 1970 */
    /* Of a file that is read: whether the format compresses it, and whether it claims a signer. */
    bool is_compressed;
    bool is_signed;
} rsautl_summary;

#ifdef __cplusplus
}
#endif

#endif
