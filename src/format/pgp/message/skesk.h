/*
 * Symmetric-key encrypted session key packets (SKESK, tag 3), which a passphrase opens.
 *
 *     version 4  04 | cipher | S2K | [CFB of (data cipher | session key)]
 *     version 5  05 | cipher | AEAD algorithm | S2K | [nonce | session key, encrypted | tag]
 *     version 6  06 | length up to the nonce's end | cipher | AEAD algorithm | length of the S2K
 *                   | S2K | nonce | session key, encrypted | tag
 *
 * Without the part in brackets, the key from the S2K is the session key. LibrePGP, which defines
 * version 5, has no such case, but gpg -cs writes it. The AEAD's associated data is C3 | version |
 * cipher | AEAD algorithm. In version 6 the key from the S2K first goes through HKDF with that.
 */
#ifndef RU_FORMAT_PGP_MESSAGE_SKESK_H
#define RU_FORMAT_PGP_MESSAGE_SKESK_H

#include "format/pgp/aead.h"
#include "format/pgp/message/layer.h"
#include "format/pgp/s2k.h"
#include "rsautl/ui.h"

/* A key made from a passphrase, which encrypts the session key. Its owner must wipe it. */
typedef struct ru_pgp_derived {
    ru_pgp_s2k s2k;
    uint8_t key[RU_CIPHER_KEY_MAX];
} ru_pgp_derived;

/* Derives a key with a fresh salt, by Argon2 for version 6. That takes some tenths of a second. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_skesk_derive(const rsautl_passphrase *passphrase,
                                                    const ru_pgp_suite *suite, ru_pgp_derived *out,
                                                    rsautl_error *err);

/* Appends a whole packet. Version 4 has no nonce, so for CFB `derived` may be used only once. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_skesk_put(const ru_pgp_derived *derived,
                                                 const ru_pgp_layer *layer, ru_buffer *out,
                                                 rsautl_error *err);

typedef struct ru_pgp_skesk {
    uint8_t version;
    const ru_cipher_info *cipher;
    const ru_pgp_aead *aead; /* NULL in version 4 */
    ru_pgp_s2k s2k;
    /* All that follows the S2K. */
    uint8_t wrapped[RU_PGP_AEAD_NONCE_MAX + RU_CIPHER_KEY_MAX + RU_CIPHER_TAG_SIZE];
    size_t length;
} ru_pgp_skesk;

/* Fails, naming the cause, if no passphrase could open the packet. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_skesk_read(ru_span body, ru_pgp_skesk *out,
                                                  rsautl_error *err);

/* If the passphrase is right, sets *opened and fills in the layer's key and cipher. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_skesk_open(const ru_pgp_skesk *packet, ru_span passphrase,
                                                  ru_pgp_sealed *sealed, bool *opened,
                                                  rsautl_error *err);

#endif
