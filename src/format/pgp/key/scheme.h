/*
 * The public-key encryption schemes under session key packets. Each carries a frame: the cipher's
 * number, the session key and its checksum.
 */
#ifndef RU_FORMAT_PGP_KEY_SCHEME_H
#define RU_FORMAT_PGP_KEY_SCHEME_H

#include "format/pgp/key/key.h"

/* A frame with its padding, not yet checked. The bytes are secret and their number is not. */
typedef struct ru_pgp_padded {
    uint8_t bytes[RU_PGP_MODULUS_MAX];
    size_t length;
} ru_pgp_padded;

/*
 * Encrypting appends the fields of the packet. Decrypting takes them and an unlocked key; it leaves
 * the length 0 for fields that anyone could tell are wrong, and fails only for want of resources.
 */

/* One field. The padded frame is as long as the modulus. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_rsa_encrypt(const ru_pgp_key *key, const ru_pgp_padded *in,
                                                   ru_buffer *out, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_pgp_rsa_decrypt(const ru_pgp_key *key, const ru_span *fields,
                                                   ru_pgp_padded *out, rsautl_error *err);

/* Two fields. The padded frame is as long as the modulus. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_elgamal_encrypt(const ru_pgp_key *key,
                                                       const ru_pgp_padded *in, ru_buffer *out,
                                                       rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_pgp_elgamal_decrypt(const ru_pgp_key *key, const ru_span *fields,
                                                       ru_pgp_padded *out, rsautl_error *err);

/* Appends a fresh key's numbers: p, g and y to one buffer, x to the other. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_elgamal_generate(ru_span p, ru_span g, ru_buffer *numbers,
                                                        ru_buffer *secrets, rsautl_error *err);

/* A point and the wrapped frame, which is padded to a multiple of 8 bytes (RFC 6637). */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_ecdh_encrypt(const ru_pgp_key *key, const ru_pgp_padded *in,
                                                    ru_buffer *out, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_pgp_ecdh_decrypt(const ru_pgp_key *key, const ru_span *fields,
                                                    ru_pgp_padded *out, rsautl_error *err);

#endif
