/* Public-key encrypted session key packets (tag 1, version 3). */
#ifndef RU_FORMAT_PGP_KEY_SESSION_H
#define RU_FORMAT_PGP_KEY_SESSION_H

#include "format/pgp/key/choose.h"
#include "format/pgp/key/padding.h"

/* Private-key operations that hidden recipients may cost for one layer of a message. */
#define RU_PGP_HIDDEN_TRIALS_MAX 256

/* Appends a whole packet. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_session_wrap(const ru_pgp_recipient *recipient,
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
 * Takes the bodies of all tag 1 packets of a layer and gives one session key. `cipher` is the one
 * that the data packet names (OCB), or 0 (CFB). `ring` may be NULL.
 *
 * RSAUTL_ERR_KEY, naming the recipients, when no packet can be for a key of the ring, or that key
 * stays locked. Otherwise it succeeds: where a packet is damaged or forged, the session key is a
 * stand-in derived from the private key and the packet, in the same time. Only the data's own check
 * then fails, and it must fail with the message that damaged data gets.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_session_unwrap(const ru_pgp_ring *ring,
                                                      const ru_span *bodies, size_t count,
                                                      rsautl_cipher cipher, ru_pgp_unwrapped *out,
                                                      rsautl_error *err);

#endif
