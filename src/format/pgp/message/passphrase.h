/* Passphrase packets (tag 3): version 4 in front of CFB, version 5 in front of OCB. */
#ifndef RU_FORMAT_PGP_MESSAGE_PASSPHRASE_H
#define RU_FORMAT_PGP_MESSAGE_PASSPHRASE_H

#include "format/pgp/message/layer.h"
#include "format/pgp/s2k.h"
#include "rsautl/ui.h"

/* A key made from a passphrase, which encrypts the session key. For its owner to wipe. */
typedef struct ru_pgp_derived {
    ru_pgp_s2k s2k;
    uint8_t key[RU_CIPHER_KEY_MAX];
} ru_pgp_derived;

/* With a fresh salt. It takes some tens of milliseconds. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_passphrase_derive(const rsautl_passphrase *passphrase,
                                                         const ru_cipher_info *cipher,
                                                         ru_pgp_derived *out, rsautl_error *err);

/* Appends a whole packet. Version 4 has no nonce, so for CFB `derived` serves only once. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_passphrase_wrap(const ru_pgp_derived *derived,
                                                       const ru_pgp_layer *layer, ru_buffer *out,
                                                       rsautl_error *err);

/*
 * Sets *opened, and fills in the layer's key and cipher and `doubt`, if the passphrase opens the
 * packet with this body.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_passphrase_unwrap(ru_span body, ru_span passphrase,
                                                         ru_pgp_sealed *sealed, bool *opened,
                                                         rsautl_error *err);

/* Fails, naming the cause, if no passphrase could open the packet. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_passphrase_check(ru_span body, rsautl_error *err);

#endif
