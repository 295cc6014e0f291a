/* The session key packets in front of each layer of a message, and finding its key in them. */
#ifndef RU_FORMAT_PGP_MESSAGE_ENVELOPE_H
#define RU_FORMAT_PGP_MESSAGE_ENVELOPE_H

#include "format/pgp/key/ring.h"
#include "format/pgp/message/layer.h"
#include "rsautl/ui.h"

typedef struct ru_pgp_packets {
    ru_buffer bodies; /* each behind its length, in two bytes */
    size_t count;
} ru_pgp_packets;

/* Zero but for the first two fields to start with. It serves one layer after the other. */
typedef struct ru_pgp_envelope {
    const ru_pgp_ring *ring;
    const rsautl_ui *ui;
    /* Of the layer at hand. */
    ru_pgp_packets recipients;
    ru_pgp_packets passphrases;
    /* Of the layers before it. */
    bool has_recipient;
    size_t passphrases_seen;
    ru_buffer passphrase; /* that opened one, so that a cascade asks only once */
} ru_pgp_envelope;

/* What opened a layer. */
typedef struct ru_pgp_opener {
    bool by_key;
    const ru_pgp_key *key; /* NULL for a hidden recipient */
    const char *description;
} ru_pgp_opener;

/* Reads a public-key or passphrase packet. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_envelope_add(ru_pgp_envelope *envelope, ru_pgp_body *body,
                                                    rsautl_error *err);

static inline bool ru_pgp_envelope_empty(const ru_pgp_envelope *envelope)
{
    return envelope->recipients.count + envelope->passphrases.count == 0;
}

/* Fills in the key, for CFB the cipher, and `doubt`. Leaves the envelope empty. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_envelope_open(ru_pgp_envelope *envelope,
                                                     ru_pgp_sealed *sealed, ru_pgp_opener *opener,
                                                     rsautl_error *err);

void ru_pgp_envelope_clear(ru_pgp_envelope *envelope);

#endif
