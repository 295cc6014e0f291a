/* Encryption is a sink and decryption is a source, in any of the formats. */
#ifndef RSAUTL_CRYPT_H
#define RSAUTL_CRYPT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "rsautl/backend.h"
#include "rsautl/format.h"
#include "rsautl/keys.h"
#include "rsautl/pool.h"
#include "rsautl/stream.h"
#include "rsautl/ui.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RSAUTL_ZSTD_LEVEL_DEFAULT 3
#define RSAUTL_ZSTD_LEVEL_MAX 19

/* Zero is every field's default. What the fields point to must outlive the encryptor. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): released members keep their places. */
typedef struct rsautl_encrypt_options {
    rsautl_keys *recipients;
    const rsautl_passphrase *passphrase; /* alone or beside the recipients (OpenPGP) */
    rsautl_keys *signing_key;
    /* AUTO: wholesale version 2 for one bare RSA key and no OpenPGP option, else OpenPGP. */
    rsautl_format format;
    rsautl_mode mode;             /* (OpenPGP) */
    const rsautl_cipher *ciphers; /* a cascade, innermost first (OpenPGP) */
    size_t cipher_count;
    bool armor;           /* (OpenPGP) */
    unsigned compression; /* zlib level, 0 to 9 */
    rsautl_backend backend;
    rsautl_pool *pool;
    const rsautl_ui *ui; /* for warnings */
    bool prefer_fast;    /* RSAUTL_FORMAT_AUTO chooses only a format with RSAUTL_FEATURE_FAST */
    /*
     * A zstd level from 1 to RSAUTL_ZSTD_LEVEL_MAX, in any format, and not with `compression`. The
     * plaintext then is an ordinary .zst file, and nothing in the format says so.
     */
    unsigned zstd;
    bool post_quantum; /* refuse every recipient that is not post-quantum; a passphrase is */
} rsautl_encrypt_options;

/* Options that are checked and keys that are prepared once, for any number of files in turn. */
typedef struct rsautl_encryptor rsautl_encryptor;

RSAUTL_MUST_CHECK rsautl_status rsautl_encryptor_new(const rsautl_encrypt_options *options,
                                                     rsautl_encryptor **encryptor,
                                                     rsautl_error *err);

/*
 * What is written to *plain reaches `out` encrypted. Finishing *plain ends the message and
 * leaves `out` open. `length` is the plaintext's, or RSAUTL_LENGTH_UNKNOWN: only wholesale
 * version 1 holds the data to it. Free *plain before the encryptor and before opening another.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_encryptor_open(rsautl_encryptor *encryptor, rsautl_sink *out,
                                                      uint64_t length, rsautl_sink **plain,
                                                      rsautl_error *err);

const rsautl_summary *rsautl_encryptor_summary(const rsautl_encryptor *encryptor);

void rsautl_encryptor_free(rsautl_encryptor *encryptor);

/* Zero is every field's default. What the fields point to must outlive the source. */
typedef struct rsautl_decrypt_options {
    rsautl_keys *keys;
    rsautl_keys *signers; /* require a good signature by one of these */
    rsautl_format format; /* accept only this format */
    rsautl_mode mode;     /* accept only OpenPGP in this mode */
    rsautl_backend backend;
    rsautl_pool *pool;
    const rsautl_ui *ui;     /* for warnings, and the passphrase of a symmetric message */
    rsautl_summary *summary; /* if not NULL, complete once the source has ended */
    bool zstd;               /* the plaintext is a .zst file, which is to be decompressed */
    /* Former recipients. A signature that names one of them counts as if it named `keys`. */
    rsautl_keys *signed_for;
} rsautl_decrypt_options;

/*
 * Detects the format of `in`, which must outlive *plain. Wholesale version 2, OCB and SEIPD2 give
 * only verified bytes; the other formats, and OpenPGP signatures, are verified when *plain ends.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_decrypt_open(const rsautl_decrypt_options *options,
                                                    rsautl_source *in, rsautl_source **plain,
                                                    rsautl_error *err);

/*
 * The same, for a reader that acts on the data before its end. With `signers`, or a file that is
 * checked only at its end, this first verifies the whole file and then starts again. That needs
 * `in` to be an unread source over a regular file or a block device. Otherwise it warns.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_decrypt_open_verified(const rsautl_decrypt_options *options,
                                                             rsautl_source *in,
                                                             rsautl_source **plain,
                                                             rsautl_error *err);

#ifdef __cplusplus
}
#endif

#endif
