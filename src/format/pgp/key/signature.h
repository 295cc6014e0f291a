/* Signature packets of any type (RFC 9580, 5.2). Whom to trust is decided elsewhere. */
#ifndef RU_FORMAT_PGP_KEY_SIGNATURE_H
#define RU_FORMAT_PGP_KEY_SIGNATURE_H

#include "format/pgp/key/kind.h"

typedef enum ru_pgp_signature_type {
    RU_PGP_SIGNS_BINARY = 0x00,
    RU_PGP_SIGNS_TEXT = 0x01,
    RU_PGP_SIGNS_USER_ID_FIRST = 0x10,
    RU_PGP_SIGNS_USER_ID = 0x13,
    RU_PGP_SIGNS_SUBKEY = 0x18,
    RU_PGP_SIGNS_BACK = 0x19,
    RU_PGP_SIGNS_KEY = 0x1f,
    RU_PGP_REVOKES_KEY = 0x20,
    RU_PGP_REVOKES_SUBKEY = 0x28,
    RU_PGP_REVOKES_USER_ID = 0x30
} ru_pgp_signature_type;

/* The subpackets that we read or write. */
typedef enum ru_pgp_subpacket {
    RU_PGP_SUB_CREATED = 2,
    RU_PGP_SUB_LIFETIME = 3,
    RU_PGP_SUB_REVOCABLE = 7,
    RU_PGP_SUB_KEY_LIFETIME = 9,
    RU_PGP_SUB_CIPHERS = 11,
    RU_PGP_SUB_REVOKER = 12,
    RU_PGP_SUB_ISSUER_ID = 16,
    RU_PGP_SUB_HASHES = 21,
    RU_PGP_SUB_COMPRESSIONS = 22,
    RU_PGP_SUB_PRIMARY_USER_ID = 25,
    RU_PGP_SUB_KEY_FLAGS = 27,
    RU_PGP_SUB_REASON = 29,
    RU_PGP_SUB_FEATURES = 30,
    RU_PGP_SUB_EMBEDDED = 32,
    RU_PGP_SUB_ISSUER = 33,
    RU_PGP_SUB_AEAD_MODES = 34,
    RU_PGP_SUB_RECIPIENT = 35,
    RU_PGP_SUB_AEAD_SUITES = 39
} ru_pgp_subpacket;

/* The bits of the features subpacket. */
enum {
    RU_PGP_FEATURE_MDC = 0x01,
    RU_PGP_FEATURE_OCB = 0x02,
    RU_PGP_FEATURE_SEIPD2 = 0x08
};

/* The spans point into the packet. {0} is a signature that says nothing. */
typedef struct ru_pgp_signature {
    uint8_t version; /* 3, which has no subpackets, to 6 */
    ru_pgp_signature_type type;
    ru_pgp_algorithm algorithm;
    ru_pgp_hash hash;
    uint32_t created;
    ru_span issuer;            /* a key ID, or empty; only a hint of which key to try */
    unsigned unknown_critical; /* 0, or the type byte of a subpacket that makes it invalid */
    ru_span head;              /* all of the packet that is signed */
    ru_span hashed;            /* subpackets */
    ru_span unhashed;
    ru_span digest_start;
    ru_pgp_salt salt;
    ru_span values[RU_PGP_FIELDS_MAX];
} ru_pgp_signature;

static inline bool ru_pgp_signature_exists(const ru_pgp_signature *signature)
{
    return signature->version != 0;
}

/* The first byte of a subpacket's value, or 0 if it is empty or missing. */
static inline unsigned ru_pgp_first_byte(ru_span value)
{
    return value.length > 0 ? value.data[0] : 0;
}

/* False for an unknown version, and for a packet that is malformed or has no date. */
bool ru_pgp_signature_read(ru_span body, ru_pgp_signature *signature);

/* Reads a length and that much salt. False unless it is the size that goes with the hash. */
bool ru_pgp_salt_read(ru_cursor *in, ru_pgp_hash hash, ru_pgp_salt *salt);

/* Moves past the next subpacket of this type in an area. False when there is none. */
bool ru_pgp_subpacket_next(ru_cursor *area, ru_pgp_subpacket type, ru_span *value);

/* Moves past the next subpacket of any type, and gives all its bytes. False at the end. */
bool ru_pgp_subpacket_take(ru_cursor *area, ru_pgp_subpacket *type, ru_span *whole);

/* The last hashed subpacket of this type. Its data is NULL when there is none. */
ru_span ru_pgp_signature_field(const ru_pgp_signature *signature, ru_pgp_subpacket type);

/* The end of a lifetime, as a subpacket gives it, or RU_PGP_NEVER. */
uint64_t ru_pgp_end_of(uint32_t start, ru_span lifetime);

/* When the signature itself expires, or RU_PGP_NEVER. */
uint64_t ru_pgp_signature_end(const ru_pgp_signature *signature);

/* A signature that names no issuer may be by any key. */
static inline bool ru_pgp_may_be_issuer(const ru_pgp_key *key, ru_span issuer)
{
    return ru_span_starts_with(ru_pgp_key_id(key), issuer);
}

static inline bool ru_pgp_revokes_a_key(const ru_pgp_signature *signature)
{
    return signature->type == RU_PGP_REVOKES_KEY || signature->type == RU_PGP_REVOKES_SUBKEY;
}

/* Whether the hash is long enough for this key's signatures (RFC 9580, 5.2.3.3). */
bool ru_pgp_hash_suits(ru_pgp_hash hash, const ru_pgp_key *key);

/* Whether this key may make a signature of this version. */
bool ru_pgp_version_suits(const ru_pgp_signature *signature, const ru_pgp_key *key);

/* Starts a signature's hash: its salt, a primary key, and a subkey or user ID if one is given. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_hash_component(const ru_pgp_signature *signature,
                                                      const ru_pgp_key *primary,
                                                      const ru_pgp_key *subkey, ru_span user_id,
                                                      EVP_MD_CTX **data, rsautl_error *err);

/*
 * Checks the mathematics, and no dates or rules. `data` has hashed the salt and what is signed, and
 * stays as it is. A version 5 signature over data also covers `metadata`, which is the literal
 * packet's format, name and date as they stand there, or empty where there is no such packet.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_signature_check(const ru_pgp_signature *signature,
                                                       const ru_pgp_key *key,
                                                       const EVP_MD_CTX *data, ru_span metadata,
                                                       bool *good, rsautl_error *err);

/* Appends a subpacket, whose value must be shorter than 191 bytes. */
void ru_pgp_subpacket_put(ru_buffer *out, ru_pgp_subpacket type, ru_span value);
void ru_pgp_subpacket_put_fingerprint(ru_buffer *out, ru_pgp_subpacket type,
                                      const ru_pgp_fingerprint *fingerprint);

typedef struct ru_pgp_statement {
    const ru_pgp_key *key; /* unlocked, and of a kind that signs */
    ru_pgp_signature_type type;
    ru_pgp_hash hash;
    ru_buffer subpackets; /* beside the date and the issuer */
    ru_pgp_salt salt;
    ru_span metadata;
    uint32_t created; /* 0 for now in a signature over data, and for the key's date in any other */
} ru_pgp_statement;

/* Draws the salt for a signature by `key`, whose version the signature has too. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_salt_new(const ru_pgp_key *key, ru_pgp_hash hash,
                                                ru_pgp_salt *salt, rsautl_error *err);

/* Appends a whole packet. `data` and the metadata are as for ru_pgp_signature_check. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_signature_put(ru_buffer *out,
                                                     const ru_pgp_statement *statement,
                                                     const EVP_MD_CTX *data, rsautl_error *err);

#endif
