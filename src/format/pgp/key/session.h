/*
 * Public-key encrypted session key packets (tag 1; RFC 9580, 5.1). Version 6 goes with version 2
 * data, and version 3 with all other data.
 *
 *     03 | key ID (8) | algorithm | fields
 *     06 | length | key's version | fingerprint | algorithm | fields
 *
 * A hidden recipient has a key ID of zeros, or the length 0.
 */
#ifndef RU_FORMAT_PGP_KEY_SESSION_H
#define RU_FORMAT_PGP_KEY_SESSION_H

#include "format/pgp/key/choose.h"
#include "format/pgp/key/padding.h"

/* Private-key operations that hidden recipients may cost for one layer of a message. */
#define RU_PGP_HIDDEN_TRIALS_MAX 256

typedef struct ru_pgp_session_packet {
    unsigned version;
    ru_span id; /* the key ID; zeros for a hidden recipient, and empty if it cannot be read */
    ru_span fingerprint; /* in version 6, unless the recipient is hidden */
    bool is_hidden;
    ru_pgp_algorithm algorithm;
    ru_span fields[RU_PGP_FIELDS_MAX];
    bool whole; /* the algorithm is known, and its fields fill the packet */
} ru_pgp_session_packet;

ru_pgp_session_packet ru_pgp_session_read(ru_span body);

/* Appends a whole packet. Version 6 is RSAUTL_ERR_USAGE for ElGamal and for version 5 keys. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_session_wrap(const ru_pgp_recipient *recipient,
                                                    unsigned version,
                                                    const ru_pgp_session_key *session,
                                                    ru_buffer *out, rsautl_error *err);

typedef struct ru_pgp_unwrapped {
    ru_pgp_session_key session; /* for the caller to wipe */
    /*
     * Found by trying hidden recipients, so the message may just not be for these keys. `key` is
     * then NULL, because which key fitted is as secret as whether one did.
     */
    bool hidden;
    const ru_pgp_key *key;
    const char *description;
} ru_pgp_unwrapped;

/*
 * Takes the bodies of all tag 1 packets of a layer and gives one session key. Packets of another
 * version than `version` are passed over. `cipher` is the one that the data packet names, or 0
 * (CFB). `ring` may be NULL.
 *
 * RSAUTL_ERR_KEY, naming the recipients, when no packet can be for a key of the ring, or that key
 * stays locked. Otherwise it succeeds: where a packet is damaged or forged, the session key is a
 * stand-in derived from the private key and the packet, in the same time. Only the data's own check
 * then fails, and it must fail with the message that damaged data gets.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_session_unwrap(const ru_pgp_ring *ring, unsigned version,
                                                      const ru_span *bodies, size_t count,
                                                      rsautl_cipher cipher, ru_pgp_unwrapped *out,
                                                      rsautl_error *err);

#endif
