/*
 * A Kyber secret as gpg 2.5 exports it: the canonical S-expression that its agent keeps.
 *
 *     (composite-key (private-key (ecc ... (d SCALAR))) (private-key (kyber768 ... (s KEY))))
 *
 * In a half that is locked, the secret's element is replaced by
 *
 *     (protected openpgp-s2k3-ocb-aes ((sha1 SALT COUNT) NONCE) CIPHERTEXT)
 */
#ifndef RU_FORMAT_PGP_KEY_AGENT_KEY_H
#define RU_FORMAT_PGP_KEY_AGENT_KEY_H

#include "base/buffer.h"

typedef enum ru_pgp_agent_state {
    RU_PGP_AGENT_UNUSABLE, /* damaged, on a smart card, or locked in another way */
    RU_PGP_AGENT_LOCKED,
    RU_PGP_AGENT_OPEN
} ru_pgp_agent_state;

ru_pgp_agent_state ru_pgp_agent_key_state(ru_span expression);

/* Appends the secret fields of a Kyber key packet, unless the passphrase is wrong. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_agent_key_open(ru_span expression, ru_span passphrase,
                                                      ru_buffer *fields, bool *opened,
                                                      rsautl_error *err);

#endif
