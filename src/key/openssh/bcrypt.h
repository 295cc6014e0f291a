/*
 * bcrypt_pbkdf, which derives the key of a locked OpenSSH key from its passphrase. It is written
 * here because it needs Blowfish's key schedule, which OpenSSL and libgcrypt do not expose. Its
 * table lookups depend on the passphrase, as they do in every implementation of it.
 */
#ifndef RU_KEY_OPENSSH_BCRYPT_H
#define RU_KEY_OPENSSH_BCRYPT_H

#include "base/bytes.h"
#include "base/error.h"

/* Blowfish's state is 18 subkeys followed by four S-boxes. It starts as the fraction of pi. */
#define RU_BLOWFISH_WORDS (18 + 4 * 256)
extern const uint32_t ru_blowfish_pi[RU_BLOWFISH_WORDS];

/* `rounds` is at least 1. */
RSAUTL_MUST_CHECK rsautl_status ru_bcrypt_pbkdf(ru_span passphrase, ru_span salt, uint32_t rounds,
                                                uint8_t *out, size_t length, rsautl_error *err);

#endif
