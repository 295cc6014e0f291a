/* Writing OpenPGP messages. */
#ifndef RU_FORMAT_PGP_MESSAGE_ENCRYPT_H
#define RU_FORMAT_PGP_MESSAGE_ENCRYPT_H

#include "format/pgp/key/ring.h"
#include "format/pgp/message/layer.h"
#include "format/pgp/message/limits.h"
#include "rsautl/crypt.h"

typedef struct ru_pgp_encryptor ru_pgp_encryptor;

/*
 * These three are operations of ru_format. The first chooses the keys and algorithms, unlocks the
 * signing key, derives keys from the passphrase and gives the warnings, once for all messages.
 */
rsautl_status ru_pgp_encryptor_new(const rsautl_encrypt_options *options, rsautl_summary *summary,
                                   void **made, rsautl_error *err);
rsautl_status ru_pgp_encryptor_open(void *made, rsautl_sink *out, uint64_t length,
                                    rsautl_sink **plain, rsautl_error *err);
void ru_pgp_encryptor_free(void *made);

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

#endif
