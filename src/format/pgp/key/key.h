/* One OpenPGP key: what its packet says, what its certificate says of it, and its secret. */
#ifndef RU_FORMAT_PGP_KEY_KEY_H
#define RU_FORMAT_PGP_KEY_KEY_H

#include "format/pgp/algorithm.h"
#include "format/pgp/packet.h"
#include "key/mlkem.h"
#include "rsautl/ui.h"

#define RU_PGP_KEY_ID_SIZE 8
#define RU_PGP_FINGERPRINT_SIZE 20 /* of a version 4 key */
#define RU_PGP_FINGERPRINT_MAX 32
#define RU_PGP_FIELDS_MAX 4
#define RU_PGP_NEVER UINT64_MAX

typedef struct ru_pgp_key ru_pgp_key;   /* a primary key or a subkey */
typedef struct ru_pgp_cert ru_pgp_cert; /* a primary key with its user IDs and subkeys */
typedef struct ru_pgp_kind ru_pgp_kind;
typedef struct ru_pgp_curve ru_pgp_curve;

/* The bits of the key flags subpacket. */
enum {
    RU_PGP_USE_CERTIFY = 0x01,
    RU_PGP_USE_SIGN = 0x02,
    RU_PGP_USE_ENCRYPT = 0x0c,
    RU_PGP_USE_AUTHENTICATE = 0x20,
    RU_PGP_USE_ADSK = 0x0400 /* gets a copy of each message to its certificate */
};

typedef struct ru_pgp_fingerprint {
    uint8_t version; /* of the key */
    uint8_t length;  /* 0 where it cannot be computed */
    uint8_t bytes[RU_PGP_FINGERPRINT_MAX];
} ru_pgp_fingerprint;

/* What the self-signatures say. A subkey's includes its primary key's expiry and revocation. */
typedef struct ru_pgp_standing {
    bool bound;        /* a self-signature verified; without one, only the revocation is valid */
    uint32_t bound_at; /* the date of the one that counts */
    unsigned uses;
    uint64_t expires;
    /* The date of a revocation that only retires the key, 0 for any other, or RU_PGP_NEVER. */
    uint64_t revoked_from;
} ru_pgp_standing;

/* The file that a key came from, and whom to ask for its passphrase. */
typedef struct ru_pgp_origin {
    const char *name;
    const rsautl_ui *ui;
} ru_pgp_origin;

/* The spans point into the packet, which must outlive the key. */
struct ru_pgp_key {
    ru_span body; /* the public part; all of the packet where we cannot tell its end */
    bool body_is_public;
    bool is_primary;
    uint8_t version;
    uint32_t created;
    ru_pgp_algorithm algorithm;
    const ru_pgp_kind *kind; /* NULL for a version, algorithm, curve or size that we lack */
    char kind_name[32];      /* such as "rsa4096"; for an unsupported key, what it is */
    ru_span numbers[RU_PGP_FIELDS_MAX]; /* the public fields, as the kind lays them out */
    const ru_pgp_curve *curve;          /* or NULL */
    ru_span point;                      /* on that curve */
    size_t digest_min;                  /* the size of the shortest hash that it may sign */
    const char *post_quantum;           /* OpenSSL's name for its post-quantum algorithm, or NULL */
    ru_span post_quantum_key;
    const ru_mlkem *mlkem; /* where that algorithm is ML-KEM */
    ru_pgp_fingerprint fingerprint;
    EVP_PKEY *recipient_key; /* made once the key is chosen to encrypt to; not for ElGamal */

    ru_span stored_secret; /* as the packet has it, locked or not; empty if there is none */
    ru_pgp_origin origin;
    ru_pgp_key *twin; /* another copy of the key, which may have another passphrase */
    bool unlocked;
    EVP_PKEY *private_key; /* of every kind but ElGamal */
    ru_buffer raw_secret;  /* ElGamal's x, as long as p, or the private ML-KEM key */
    uint8_t seed[32];      /* of the session keys that stand in for damaged ones */

    ru_pgp_standing standing;
    char description[128];
    ru_pgp_cert *cert;
    ru_pgp_key *next; /* in its certificate */
};

/* The last eight bytes of a version 4 fingerprint, and the first eight of a later one. */
static inline ru_span ru_pgp_id_in(ru_span fingerprint)
{
    const bool is_v4 = fingerprint.length == RU_PGP_FINGERPRINT_SIZE;
    return (ru_span){fingerprint.data + (is_v4 ? fingerprint.length - RU_PGP_KEY_ID_SIZE : 0),
                     RU_PGP_KEY_ID_SIZE};
}

static inline ru_span ru_pgp_key_fingerprint(const ru_pgp_key *key)
{
    return (ru_span){key->fingerprint.bytes, key->fingerprint.length};
}

static inline ru_span ru_pgp_key_id(const ru_pgp_key *key)
{
    return ru_pgp_id_in(ru_pgp_key_fingerprint(key));
}

static inline bool ru_pgp_key_has_known_version(const ru_pgp_key *key)
{
    return key->version >= 4 && key->version <= 6;
}

static inline bool ru_pgp_key_has_fingerprint(const ru_pgp_key *key)
{
    return key->fingerprint.length > 0;
}

/* Whether the key has a kind, and OpenSSL has its algorithms. */
bool ru_pgp_key_is_supported(const ru_pgp_key *key);

/* Says what to do if not: with RSAUTL_ERR_KEY, or RSAUTL_ERR_SYSTEM where OpenSSL is too old. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_key_check_supported(const ru_pgp_key *key,
                                                           rsautl_error *err);

/* Appends the key as fingerprints and signatures hash it. */
void ru_pgp_key_put_hashed(ru_buffer *out, const ru_pgp_key *key);

/* Forgets the unlocked secret. */
void ru_pgp_key_lock(ru_pgp_key *key);

/* Frees all that the key holds. */
void ru_pgp_key_clear(ru_pgp_key *key);

/* A key ID, a fingerprint or a date, for a message. */
typedef struct ru_pgp_text {
    char text[2 * RU_PGP_FINGERPRINT_MAX + 1];
} ru_pgp_text;

ru_pgp_text ru_pgp_hex(ru_span bytes);
ru_pgp_text ru_pgp_date(uint64_t seconds);

#endif
