/* One OpenPGP key: what its packet says, what its certificate says of it, and its secret. */
#ifndef RU_FORMAT_PGP_KEY_KEY_H
#define RU_FORMAT_PGP_KEY_KEY_H

#include "format/pgp/key/ring.h"
#include "format/pgp/packet.h"

#define RU_PGP_KEY_VERSION 4
#define RU_PGP_NEVER UINT64_MAX
/* Of an RSA or ElGamal modulus. */
#define RU_PGP_MODULUS_MAX (RU_RSA_BITS_MAX / 8)
#define RU_PGP_SEED_SIZE 32
/* A point on a 25519 curve is this byte and then the key as its own RFC encodes it. */
#define RU_PGP_NATIVE_POINT 0x40
#define RU_PGP_25519_SIZE 32

/* An algorithm together with the family of its curve. */
typedef enum ru_pgp_kind {
    RU_PGP_KIND_UNSUPPORTED,
    RU_PGP_KIND_RSA,     /* numbers: n, e */
    RU_PGP_KIND_ELGAMAL, /* p, g, y */
    RU_PGP_KIND_DSA,     /* p, q, g, y */
    RU_PGP_KIND_ECDSA,   /* the rest have one, the point */
    RU_PGP_KIND_ECDH,
    RU_PGP_KIND_ED25519,
    RU_PGP_KIND_CV25519
} ru_pgp_kind;

/* The bits of the key flags subpacket. */
enum {
    RU_PGP_USE_CERTIFY = 0x01,
    RU_PGP_USE_SIGN = 0x02,
    RU_PGP_USE_ENCRYPT = 0x0c,
    RU_PGP_USE_AUTHENTICATE = 0x20,
    RU_PGP_USE_ADSK = 0x0400 /* gets a copy of each message to its certificate */
};

typedef struct ru_pgp_curve {
    const char *name;    /* as gpg has it */
    const char *openssl; /* the group or key type; NULL for a curve that we only name */
    ru_pgp_kind signing;
    ru_pgp_kind encrypting;
    size_t size; /* of a coordinate, in bytes */
    ru_span oid;
} ru_pgp_curve;

/* What the self-signatures say. A subkey's includes its primary key's expiry and revocation. */
typedef struct ru_pgp_standing {
    bool bound;        /* a self-signature verified; else the rest means nothing */
    uint32_t bound_at; /* the date of the one that counts */
    unsigned uses;
    uint64_t expires;
    /* The date of a revocation that only retires the key, 0 for any other, or RU_PGP_NEVER. */
    uint64_t revoked_from;
} ru_pgp_standing;

/* Where a secret came from. */
typedef struct ru_pgp_origin {
    const char *name;
    const rsautl_ui *ui;
} ru_pgp_origin;

/* The spans point into the packet, which must outlive the key. */
struct ru_pgp_key {
    ru_span body; /* the public part; all of the packet where we cannot tell its end */
    bool body_is_public;
    uint8_t version;
    uint32_t created;
    ru_pgp_algorithm algorithm;
    ru_pgp_kind kind;
    char kind_name[24]; /* such as "rsa4096"; for an unsupported key, what it is */
    ru_span numbers[4];
    const ru_pgp_curve *curve;
    ru_span kdf; /* of ECDH: 03 01 hash cipher */
    ru_pgp_fingerprint fingerprint;

    EVP_PKEY *recipient_key; /* made once the key is chosen to encrypt to; not for ElGamal */

    ru_span stored_secret; /* as the packet has it, locked or not; empty if there is none */
    ru_pgp_origin origin;
    ru_pgp_key *twin; /* another copy of the key, whose secret another passphrase may open */
    bool unlocked;
    EVP_PKEY *private_key;          /* of every kind but ElGamal */
    ru_buffer exponent;             /* ElGamal's x, as long as p */
    uint8_t seed[RU_PGP_SEED_SIZE]; /* of the session keys that stand in for damaged ones */

    ru_pgp_standing standing;
    char description[128];
    ru_pgp_cert *cert;
    ru_pgp_key *next; /* in its certificate */
};

static inline bool ru_pgp_tag_is_primary(ru_pgp_tag tag)
{
    return tag == RU_PGP_TAG_PUBLIC_KEY || tag == RU_PGP_TAG_SECRET_KEY;
}

static inline bool ru_pgp_tag_is_secret(ru_pgp_tag tag)
{
    return tag == RU_PGP_TAG_SECRET_KEY || tag == RU_PGP_TAG_SECRET_SUBKEY;
}

static inline bool ru_pgp_tag_is_key(ru_pgp_tag tag)
{
    return ru_pgp_tag_is_primary(tag) || ru_pgp_tag_is_secret(tag) ||
           tag == RU_PGP_TAG_PUBLIC_SUBKEY;
}

static inline bool ru_pgp_tag_is_of_certificate(ru_pgp_tag tag)
{
    return ru_pgp_tag_is_key(tag) || tag == RU_PGP_TAG_SIGNATURE || tag == RU_PGP_TAG_USER_ID ||
           tag == RU_PGP_TAG_USER_ATTRIBUTE;
}

/* Reads the next packet that is not ignorable. At damage it fails and sets the cursor's overrun. */
bool ru_pgp_certificate_next(ru_cursor *in, ru_pgp_tag *tag, ru_span *body);

/* Overwrites *key. A version, algorithm, curve or size that we lack is a kind, not an error. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_key_read(ru_pgp_tag tag, ru_span body, ru_pgp_key *key,
                                                rsautl_error *err);

/* Forgets the unlocked secret. */
void ru_pgp_key_lock(ru_pgp_key *key);

/* Frees all that the key holds. */
void ru_pgp_key_clear(ru_pgp_key *key);

/* Whether it lies from 2 to p - 2, for an odd p. Neither has leading zeros. */
bool ru_pgp_is_proper_element(ru_span number, ru_span p);

/* The curve of a 25519 kind. */
const ru_pgp_curve *ru_pgp_curve_of(ru_pgp_kind kind);

/* The uses that the algorithm allows. */
unsigned ru_pgp_algorithm_uses(ru_pgp_algorithm algorithm);

/* Whether a packet made with `algorithm` can belong to this key. */
bool ru_pgp_key_fits(const ru_pgp_key *key, ru_pgp_algorithm algorithm);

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

static inline bool ru_pgp_key_has_fingerprint(const ru_pgp_key *key)
{
    return key->fingerprint.length > 0;
}

/* Warns of an RSA key of fewer than 2048 bits. */
void ru_pgp_key_warn_if_weak(const ru_pgp_key *key, const rsautl_ui *ui);

/* Appends the key as fingerprints and signatures hash it. */
void ru_pgp_key_put_hashed(ru_buffer *out, const ru_pgp_key *key);

/* A key ID, a fingerprint or a date, for a message. */
typedef struct ru_pgp_text {
    char text[2 * RU_PGP_FINGERPRINT_MAX + 1];
} ru_pgp_text;

ru_pgp_text ru_pgp_hex(ru_span bytes);
ru_pgp_text ru_pgp_date(uint64_t seconds);

#endif
