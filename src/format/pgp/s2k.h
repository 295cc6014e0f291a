/* From a passphrase to a key (RFC 4880, 3.7). */
#ifndef RU_FORMAT_PGP_S2K_H
#define RU_FORMAT_PGP_S2K_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "format/pgp/algorithm.h"

typedef enum ru_pgp_s2k_kind {
    RU_PGP_S2K_SIMPLE = 0,
    RU_PGP_S2K_SALTED = 1,
    RU_PGP_S2K_ITERATED = 3
} ru_pgp_s2k_kind;

typedef struct ru_pgp_s2k {
    ru_pgp_s2k_kind kind;
    ru_pgp_hash hash;
    uint8_t salt[8];
    uint8_t coded_count;
} ru_pgp_s2k;

/* Iterated and salted SHA-256 with a fresh salt and the highest count. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_s2k_new(ru_pgp_s2k *s2k, rsautl_error *err);

/* RSAUTL_ERR_DATA, naming the cause, when it is cut off or of a kind or hash that we lack. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_s2k_read(ru_cursor *in, ru_pgp_s2k *s2k, rsautl_error *err);

void ru_pgp_s2k_put(ru_buffer *out, const ru_pgp_s2k *s2k);

/*
 * For a key of up to 32 bytes this hashes at most twice the highest count, 65,011,712 bytes, so a
 * limit on the number of derivations limits the work.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_s2k_derive(const ru_pgp_s2k *s2k, ru_span passphrase,
                                                  uint8_t *key, size_t length, rsautl_error *err);

#endif
