/*
 * A set of OpenPGP certificates, with or without their secrets, and the choice of a key from each.
 * One thread uses a ring at a time. What it hands out points into it and lives as long.
 */
#ifndef RU_FORMAT_PGP_KEY_RING_H
#define RU_FORMAT_PGP_KEY_RING_H

#include "base/buffer.h"
#include "format/pgp/algorithm.h"
#include "key/key.h"
#include "rsautl/format.h"

#define RU_PGP_FINGERPRINT_SIZE 20 /* of a version 4 key */
#define RU_PGP_FINGERPRINT_MAX 32
#define RU_PGP_KEY_ID_SIZE 8
/* Primary keys and subkeys in one ring. */
#define RU_PGP_KEYS_MAX 4096
/* In bytes, as for gpg. A longer user ID is passed over. */
#define RU_PGP_USER_ID_MAX 2048
/* 2000-01-01, the date of every bare key, so that its key ID is the same everywhere. */
#define RU_PGP_BARE_CREATED 946684800

typedef struct ru_pgp_ring ru_pgp_ring;
typedef struct ru_pgp_cert ru_pgp_cert; /* a primary key with its user IDs and subkeys */
typedef struct ru_pgp_key ru_pgp_key;   /* a primary key or a subkey */

typedef struct ru_pgp_fingerprint {
    uint8_t version; /* of the key */
    uint8_t length;  /* 0 where it cannot be computed */
    uint8_t bytes[RU_PGP_FINGERPRINT_MAX];
} ru_pgp_fingerprint;

/* Algorithm numbers, best first. A list that the certificate does not state is empty. */
typedef struct ru_pgp_preferences {
    ru_span ciphers;
    ru_span hashes;
    ru_span compressions;
    bool ocb;
} ru_pgp_preferences;

typedef struct ru_pgp_recipient {
    const ru_pgp_key *key;
    bool is_additional;             /* the key is an ADSK, and so somebody else's */
    ru_pgp_fingerprint primary;     /* how a signature names this recipient */
    ru_pgp_preferences preferences; /* a bare key lists every algorithm that we write */
    const char *file;
    const char *description; /* such as "rsa4096 1A2B3C4D5E6F7A8B (backup)" */
} ru_pgp_recipient;

/* Whether a key file's content is OpenPGP, binary or armored. It parses no key. */
bool ru_pgp_is_key_file(ru_span file);

/*
 * Whether a file holds a secret key packet of any version or algorithm, binary or armored, and
 * whatever stands before it. It needs no passphrase, and is false for an encrypted message.
 */
bool ru_pgp_holds_secret_key(ru_span file);

RSAUTL_MUST_CHECK rsautl_status ru_pgp_ring_new(ru_pgp_ring **ring, rsautl_error *err);

/*
 * Adds every certificate in a file's content, which it copies. With RSAUTL_KEY_PRIVATE the file
 * must hold a secret. `ui` is asked when a locked secret is used, so it must outlive the ring.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_ring_add(ru_pgp_ring *ring, ru_span file, const char *name,
                                                rsautl_key_part part, const rsautl_ui *ui,
                                                rsautl_error *err);

/* Adds a bare key as a version 4 key dated RU_PGP_BARE_CREATED. `key` may be freed afterwards. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_ring_add_bare(ru_pgp_ring *ring, const ru_key *key,
                                                     rsautl_error *err);

/* The number of certificates; 0 for NULL. */
size_t ru_pgp_ring_count(const ru_pgp_ring *ring);

ru_pgp_cert *ru_pgp_ring_cert(const ru_pgp_ring *ring, size_t index);

/* Goes through every key of every certificate, from NULL to NULL. `ring` may be NULL. */
ru_pgp_key *ru_pgp_ring_next_key(const ru_pgp_ring *ring, const ru_pgp_key *key);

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
RSAUTL_MUST_CHECK rsautl_status ru_pgp_ring_recipients(const ru_pgp_ring *ring, const rsautl_ui *ui,
                                                       ru_buffer *list, rsautl_error *err);

void ru_pgp_ring_free(ru_pgp_ring *ring);

#endif
