/* HPKE (RFC 9180) in base mode, with HKDF-SHA-256 and ChaCha20-Poly1305, for one message. */
#ifndef RU_FORMAT_AGE_HPKE_H
#define RU_FORMAT_AGE_HPKE_H

#include "format/age/primitives.h"

typedef enum ru_hpke_kem {
    RU_HPKE_DHKEM_P256 = 0x0010,
    RU_HPKE_MLKEM768_P256 = 0x0050,
    RU_HPKE_MLKEM768_X25519 = 0x647a
} ru_hpke_kem;

/* The key schedule (5.1), from the KEM's shared secret to the key and the first nonce. */
RSAUTL_MUST_CHECK rsautl_status ru_hpke_schedule(ru_hpke_kem kem,
                                                 const uint8_t secret[RU_AGE_KEY_SIZE],
                                                 const char *info, ru_age_cipher_key *key,
                                                 rsautl_error *err);

/* DHKEM's ExtractAndExpand (4.1) for P-256. `points` is the share and then the recipient. */
RSAUTL_MUST_CHECK rsautl_status ru_hpke_dhkem_secret(ru_span agreed, ru_span points,
                                                     uint8_t secret[RU_AGE_KEY_SIZE],
                                                     rsautl_error *err);

#endif
