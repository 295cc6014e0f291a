/* Choosing the key of a certificate, or saying why there is none. */
#ifndef RU_FORMAT_PGP_KEY_CHOOSE_H
#define RU_FORMAT_PGP_KEY_CHOOSE_H

#include "format/pgp/key/ring.h"

/* Goes with RU_PGP_USE_ENCRYPT, and lets only a post-quantum subkey serve. */
#define RU_PGP_USE_POST_QUANTUM 0x10000U

/*
 * The key to encrypt to in certificate `index`. RSAUTL_ERR_KEY says why there is none, and `ui` is
 * warned when it expires within 30 days.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_ring_recipient(const ru_pgp_ring *ring, size_t index,
                                                      const rsautl_ui *ui,
                                                      ru_pgp_recipient *recipient,
                                                      rsautl_error *err);

/*
 * Appends to `list` a ru_pgp_recipient for each certificate, and after it one for each of its
 * additional decryption subkeys (ADSK) that is not in the list yet. `ring` may be NULL.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_ring_recipients(const ru_pgp_ring *ring, bool post_quantum,
                                                       const rsautl_ui *ui, ru_buffer *list,
                                                       rsautl_error *err);

/*
 * The newest valid subkey for RU_PGP_USE_ENCRYPT or RU_PGP_USE_SIGN, else the primary key. To sign,
 * it must have its secret. A key that every release of rsautl can use comes before any other, so
 * that an upgrade here leaves the restore host able to decrypt. Post-quantum keys come next. As
 * ru_pgp_ring_recipient for errors and warnings.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_cert_choose(ru_pgp_cert *cert, unsigned use,
                                                   const rsautl_ui *ui, ru_pgp_key **chosen,
                                                   rsautl_error *err);

/* A valid post-quantum subkey in the certificate of `chosen`, unless that is one. Else NULL. */
const ru_pgp_key *ru_pgp_unused_post_quantum(const ru_pgp_key *chosen);

/* Whether every release of rsautl can use the key. */
bool ru_pgp_key_is_baseline(const ru_pgp_key *key);

/* The other programs that can decrypt with a key, which must have a kind. */
ru_pgp_readers ru_pgp_key_readers(const ru_pgp_key *key);

/* Whether it or its primary key is dated later than a wrong clock could explain. */
bool ru_pgp_key_is_from_future(const ru_pgp_key *key);

/* Whether a key of a validated certificate gets a copy of each message to that certificate. */
bool ru_pgp_key_is_active_adsk(const ru_pgp_key *key);

#endif
