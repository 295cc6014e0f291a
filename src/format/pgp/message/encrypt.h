/* Writing OpenPGP messages. The calls mirror those of rsautl/crypt.h. */
#ifndef RU_FORMAT_PGP_MESSAGE_ENCRYPT_H
#define RU_FORMAT_PGP_MESSAGE_ENCRYPT_H

#include "format/pgp/key/ring.h"
#include "format/pgp/message/layer.h"
#include "format/pgp/message/limits.h"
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

/* What surrounds the content of a message. */
typedef struct ru_pgp_layers {
    ru_pgp_suite suites[RU_PGP_LAYERS_MAX]; /* innermost first */
    size_t count;
    bool armor;
    bool marked; /* these two are as in ru_pgp_layer */
    uint8_t literal_offset;
} ru_pgp_layers;

/*
 * As ru_pgp_encryptor_open, but with these layers in place of the encryptor's own. *layer takes the
 * packets of the content.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_encryptor_open_layers(const ru_pgp_encryptor *encryptor,
                                                             const ru_pgp_layers *layers,
                                                             rsautl_sink *out, rsautl_sink **layer,
                                                             rsautl_error *err);

const ru_pgp_recipient *ru_pgp_encryptor_recipients(const ru_pgp_encryptor *encryptor,
                                                    size_t *count);

/* Warns, once for each mode, of the recipients whose certificates do not announce it. */
void ru_pgp_encryptor_warn_of_mode(ru_pgp_encryptor *encryptor, const ru_pgp_mode *mode,
                                   const rsautl_ui *ui);

const rsautl_summary *ru_pgp_encryptor_summary(const ru_pgp_encryptor *encryptor);

void ru_pgp_encryptor_free(ru_pgp_encryptor *encryptor);

#endif
