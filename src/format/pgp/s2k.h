/*
 * String-to-key specifiers, which say how a passphrase becomes a key (RFC 9580, 3.7).
 *
 *     simple    00 | hash
 *     salted    01 | hash | salt (8)
 *     iterated  03 | hash | salt (8) | coded count
 *     Argon2    04 | salt (16) | passes | lanes | logarithm of the memory in KiB
 */
#ifndef RU_FORMAT_PGP_S2K_H
#define RU_FORMAT_PGP_S2K_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "cipher/kdf.h"
#include "format/pgp/algorithm.h"

/* The limit on Argon2's memory times its passes, in KiB. */
#define RU_PGP_ARGON2_WORK_MAX (UINT64_C(16) << 20)

typedef enum ru_pgp_s2k_kind {
    RU_PGP_S2K_SIMPLE = 0,
    RU_PGP_S2K_SALTED = 1,
    RU_PGP_S2K_ITERATED = 3,
    RU_PGP_S2K_ARGON2 = 4
} ru_pgp_s2k_kind;

typedef struct ru_pgp_s2k {
    ru_pgp_s2k_kind kind;
    ru_pgp_hash hash; /* 0 for Argon2 */
    uint8_t salt[16];
    uint8_t coded_count;
    ru_argon2_cost argon2; /* zero for the other kinds */
} ru_pgp_s2k;

/* Iterated and salted SHA-256 with a fresh salt and the highest count. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_s2k_new(ru_pgp_s2k *s2k, rsautl_error *err);

/* Argon2id with a fresh salt, at RFC 9106's second recommendation: 3 passes over 64 MiB. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_s2k_new_argon2(ru_pgp_s2k *s2k, rsautl_error *err);

/* RSAUTL_ERR_DATA, naming the cause, when it is cut off, unknown or past Argon2's limits. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_s2k_read(ru_cursor *in, ru_pgp_s2k *s2k, rsautl_error *err);

void ru_pgp_s2k_put(ru_buffer *out, const ru_pgp_s2k *s2k);

/* The number of bytes that it takes in a packet. */
size_t ru_pgp_s2k_size(const ru_pgp_s2k *s2k);

/* Argon2's memory times its passes, in KiB. It is 0 for the other kinds. */
static inline uint64_t ru_pgp_s2k_argon2_work(const ru_pgp_s2k *s2k)
{
    return (uint64_t)s2k->argon2.passes << s2k->argon2.memory_log;
}

/*
 * For a key of up to 32 bytes the kinds with a hash take in at most twice the highest count,
 * 65,011,712 bytes. With Argon2, an empty passphrase is RSAUTL_ERR_KEY.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_s2k_derive(const ru_pgp_s2k *s2k, ru_span passphrase,
                                                  uint8_t *key, size_t length, rsautl_error *err);

#endif
