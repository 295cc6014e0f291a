/*
 * Key packets (RFC 9580, 5.5.2), and the other packets that make up a certificate.
 *
 *     version | date (4) | algorithm | from version 5 on, a length (4) | public fields | secret
 */
#ifndef RU_FORMAT_PGP_KEY_KEY_PACKET_H
#define RU_FORMAT_PGP_KEY_KEY_PACKET_H

#include "format/pgp/key/kind.h"

static inline bool ru_pgp_tag_is_primary(ru_pgp_tag tag)
{
    return tag == RU_PGP_TAG_PUBLIC_KEY || tag == RU_PGP_TAG_SECRET_KEY;
}

static inline bool ru_pgp_tag_is_secret(ru_pgp_tag tag)
{
    return tag == RU_PGP_TAG_SECRET_KEY || tag == RU_PGP_TAG_SECRET_SUBKEY;
}

static inline bool ru_pgp_tag_is_key(ru_pgp_tag tag)
{
    return ru_pgp_tag_is_primary(tag) || ru_pgp_tag_is_secret(tag) ||
           tag == RU_PGP_TAG_PUBLIC_SUBKEY;
}

static inline bool ru_pgp_tag_is_of_certificate(ru_pgp_tag tag)
{
    return ru_pgp_tag_is_key(tag) || tag == RU_PGP_TAG_SIGNATURE || tag == RU_PGP_TAG_USER_ID ||
           tag == RU_PGP_TAG_USER_ATTRIBUTE;
}

/* Reads the next packet that is not ignorable. At damage it fails and sets the cursor's overrun. */
bool ru_pgp_certificate_next(ru_cursor *in, ru_pgp_tag *tag, ru_span *body);

/* Overwrites *key. A version, algorithm, curve or size that we lack is no error. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_key_read(ru_pgp_tag tag, ru_span body, ru_pgp_key *key,
                                                rsautl_error *err);

/* Appends the body of a public key packet. */
void ru_pgp_key_put(ru_buffer *out, uint8_t version, uint32_t created, ru_pgp_algorithm algorithm,
                    const ru_pgp_material *material);

/* Gives the algorithm of a bare key, and fills `out`, which the caller clears even on failure. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_material_of(const ru_key *bare, uint8_t version,
                                                   bool with_secret, ru_pgp_algorithm *algorithm,
                                                   ru_pgp_material *out, rsautl_error *err);

void ru_pgp_material_clear(ru_pgp_material *material);

#endif
