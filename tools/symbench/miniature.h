/*
 * A miniature gpg on the library's cipher loop. A message is a row of records, each of them a
 * fresh IV, the ciphertext, padded in CBC, and a tag or an HMAC-SHA-256. The records stand alone,
 * so that every mode can use every thread.
 */
#ifndef SYMBENCH_MINIATURE_H
#define SYMBENCH_MINIATURE_H

#include "cipher/cipher.h"
#include "symbench/bench.h"

/* Of plaintext, in every record but the last. */
#define BENCH_RECORD_SIZE (64 * RU_KIB)

typedef struct bench_scheme {
    ru_cipher_info cipher;
    ru_cipher_mode mode;
    uint8_t key[RU_CIPHER_KEY_MAX];
    uint8_t mac_key[32];
} bench_scheme;

bool bench_mode_fits(const ru_cipher_info *cipher, ru_cipher_mode mode);

/* Gives the scheme, whose cipher and mode are set, fresh keys. */
RSAUTL_MUST_CHECK rsautl_status bench_scheme_key(bench_scheme *scheme, rsautl_error *err);

size_t bench_sealed_length(const bench_scheme *scheme, size_t length);

/* `plain` is not empty, and `sealed` has room for bench_sealed_length. */
RSAUTL_MUST_CHECK rsautl_status bench_seal(const bench_scheme *scheme, rsautl_pool *pool,
                                           ru_span plain, uint8_t *sealed, rsautl_error *err);

/* The way back, to `length` bytes. A bad tag, MAC or padding is RSAUTL_ERR_DATA. */
RSAUTL_MUST_CHECK rsautl_status bench_unseal(const bench_scheme *scheme, rsautl_pool *pool,
                                             const uint8_t *sealed, uint8_t *plain, size_t length,
                                             rsautl_error *err);

#endif
