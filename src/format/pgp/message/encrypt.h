/* Writing OpenPGP messages. The calls mirror those of rsautl/crypt.h. */
#ifndef RU_FORMAT_PGP_MESSAGE_ENCRYPT_H
#define RU_FORMAT_PGP_MESSAGE_ENCRYPT_H

#include "format/pgp/key/ring.h"
#include "rsautl/crypt.h"

typedef struct ru_pgp_encryptor ru_pgp_encryptor;

/*
 * Chooses the keys and algorithms, unlocks the signing key, stretches the passphrase and gives
 * the warnings, all once. The rings stand in for the key sets in `options`; either may be NULL.
 * There must be a recipient or a passphrase. The rings and the pool must outlive the encryptor.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_encryptor_new(const rsautl_encrypt_options *options,
                                                     const ru_pgp_ring *recipients,
                                                     const ru_pgp_ring *signing_key,
                                                     ru_pgp_encryptor **encryptor,
                                                     rsautl_error *err);

/* Starts one message, under fresh session keys. Finishing *plain leaves `out` open. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_encryptor_open(const ru_pgp_encryptor *encryptor,
                                                      rsautl_sink *out, rsautl_sink **plain,
                                                      rsautl_error *err);

const rsautl_summary *ru_pgp_encryptor_summary(const ru_pgp_encryptor *encryptor);

void ru_pgp_encryptor_free(ru_pgp_encryptor *encryptor);

#endif
