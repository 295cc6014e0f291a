/* The session key packets in front of each layer of a message, and the search for its key. */
#ifndef RU_FORMAT_PGP_MESSAGE_ENVELOPE_H
#define RU_FORMAT_PGP_MESSAGE_ENVELOPE_H

#include "format/pgp/key/ring.h"
#include "format/pgp/message/limits.h"
#include "format/pgp/message/skesk.h"

/*
 * Set the first three fields and zero the rest. One envelope serves all layers, one after another.
 */
typedef struct ru_pgp_envelope {
    const ru_pgp_ring *ring;
    const rsautl_ui *ui;
    bool distrusts_key_ids; /* if no packet names one of our keys, try them all */
    /* The packets of the current layer. */
    size_t count;
    ru_buffer pkesks; /* each body behind its length in two bytes */
    size_t pkesk_count;
    ru_pgp_skesk skesks[RU_PGP_PASSPHRASES_MAX];
    size_t skesk_count;
    rsautl_error unusable; /* why a passphrase packet was left out, if one was */
    /* What is known from all layers so far. */
    bool has_pkesk;
    size_t skesks_seen;
    uint64_t argon2_work;
    ru_buffer passphrase;                      /* the last right one, so that a cascade asks once */
    const ru_pgp_key *keys[RU_PGP_LAYERS_MAX]; /* that opened a layer; NULL for a hidden one */
    size_t key_count;
    const char *opened_by; /* describes what opened the last layer */
} ru_pgp_envelope;

/* Reads a public-key or passphrase packet. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_envelope_add(ru_pgp_envelope *envelope, ru_pgp_body *body,
                                                    rsautl_error *err);

/* Fills in the key, for CFB the cipher, and `doubt`. Then it drops the layer's packets. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_envelope_open(ru_pgp_envelope *envelope,
                                                     ru_pgp_sealed *sealed, rsautl_error *err);

/* Frees its memory and wipes the passphrase. The other fields stay valid. */
void ru_pgp_envelope_clear(ru_pgp_envelope *envelope);

#endif
