/*
 * The public-key algorithms. Each kind of key is a structure of layouts and operations in a file
 * of its own, and a row of the table in kind.c. No other code asks which kind a key has.
 */
#ifndef RU_FORMAT_PGP_KEY_KIND_H
#define RU_FORMAT_PGP_KEY_KIND_H

#include "format/pgp/key/key.h"
#include "key/key.h"

/* The most bytes in an RSA or ElGamal modulus. */
#define RU_PGP_MODULUS_MAX (RU_RSA_BITS_MAX / 8)

/* A run of fields in a packet. Each is one of the forms below or a fixed size, and 0 ends them. */
typedef int16_t ru_pgp_layout[RU_PGP_FIELDS_MAX];
enum {
    RU_PGP_MPI = -1,
    RU_PGP_SHORT = -2, /* a length of one byte, and then that many bytes */
    RU_PGP_LONG = -3   /* the same with a length of four bytes */
};

typedef struct ru_pgp_digest {
    const EVP_MD *md;
    uint8_t bytes[EVP_MAX_MD_SIZE];
    size_t size;
} ru_pgp_digest;

/* How a session key is padded before it is encrypted. padding.h has the diagrams. */
typedef enum ru_pgp_padding {
    RU_PGP_PADDING_PKCS1,
    RU_PGP_PADDING_PKCS5,
    RU_PGP_PADDING_NONE
} ru_pgp_padding;

/* A padded session key. The bytes are secret and their number is not. */
typedef struct ru_pgp_padded {
    uint8_t bytes[RU_PGP_MODULUS_MAX];
    size_t length;
} ru_pgp_padded;

/* The fields of a key that is being made, encoded. */
typedef struct ru_pgp_material {
    ru_buffer public_fields;
    ru_buffer secret_fields;
} ru_pgp_material;

/* The other programs that can decrypt with a kind. The key's version or curve can narrow that. */
typedef enum ru_pgp_readers {
    RU_PGP_READ_BY_ALL,
    RU_PGP_READ_BY_GPG,
    RU_PGP_READ_BY_GPG_2_2,
    RU_PGP_READ_BY_GPG_2_5,
    RU_PGP_READ_BY_SEQUOIA_2,
    RU_PGP_READ_BY_SEQUOIA_PQ
} ru_pgp_readers;

typedef struct ru_pgp_exchange ru_pgp_exchange;

/* An operation that a kind lacks is NULL. One that returns false may have run out of memory. */
struct ru_pgp_kind {
    const char *name; /* the name and curve are set if the algorithm's number implies them */
    const ru_pgp_curve *curve;
    bool is_baseline;      /* every release of rsautl has it, in version 4 and on such a curve */
    bool lacks_v6_session; /* no version 6 session key packet may be written for it */
    ru_pgp_readers readers;

    ru_pgp_layout public_layout;
    ru_pgp_layout secret_layout;
    ru_pgp_layout signature_layout;
    ru_pgp_layout session_layout;

    /* Fills in the key's name, and its curve if it has one. False if we cannot use the numbers. */
    bool (*accept)(ru_pgp_key *key);
    /* Makes the key for `verify` and the key's recipient_key. NULL for numbers that make none. */
    EVP_PKEY *(*public_key)(const ru_pgp_key *key);
    /* False if the secret fields do not match the public ones. */
    bool (*load_secret)(ru_pgp_key *key, const ru_span *secrets);
    /* Encodes a bare key, with its secret if that is asked for. */
    bool (*encode)(EVP_PKEY *pkey, bool with_secret, ru_pgp_material *out);
    /* Makes a fresh key. `group` is p and g, for ElGamal. */
    rsautl_status (*generate)(const ru_pgp_kind *kind, const ru_span *group, ru_pgp_material *out,
                              rsautl_error *err);

    bool (*verify)(const ru_pgp_key *key, EVP_PKEY *pkey, const ru_span *fields,
                   const ru_pgp_digest *digest);
    bool (*sign)(const ru_pgp_key *key, const ru_pgp_digest *digest, ru_buffer *fields);

    ru_pgp_padding padding;
    rsautl_status (*encrypt)(const ru_pgp_key *key, const ru_pgp_padded *in, ru_buffer *fields,
                             rsautl_error *err);
    /* Leaves the length 0 for fields that anyone could tell are wrong, which is no error. */
    rsautl_status (*decrypt)(const ru_pgp_key *key, const ru_span *fields, ru_pgp_padded *out,
                             rsautl_error *err);
    /* For the kinds that encrypt through exchange.h: fills in the key-encryption key. */
    rsautl_status (*derive)(const ru_pgp_key *key, ru_pgp_exchange *exchange, rsautl_error *err);
};

extern const ru_pgp_kind ru_pgp_rsa, ru_pgp_elgamal, ru_pgp_dsa, ru_pgp_ecdh, ru_pgp_ecdsa,
    ru_pgp_eddsa, ru_pgp_x25519, ru_pgp_x448, ru_pgp_ed25519, ru_pgp_ed448, ru_pgp_kyber,
    ru_pgp_mlkem768, ru_pgp_mlkem1024, ru_pgp_mldsa65, ru_pgp_mldsa87, ru_pgp_slhdsa128s,
    ru_pgp_slhdsa128f, ru_pgp_slhdsa256s;

/* NULL for an algorithm that we lack. */
const ru_pgp_kind *ru_pgp_kind_of(ru_pgp_algorithm algorithm);

/* The uses that the algorithm allows; all of them if we do not know it. */
unsigned ru_pgp_algorithm_uses(ru_pgp_algorithm algorithm);

/* Whether a packet made with `algorithm` can belong to this key. */
static inline bool ru_pgp_key_fits(const ru_pgp_key *key, ru_pgp_algorithm algorithm)
{
    return key->kind != NULL && key->kind == ru_pgp_kind_of(algorithm);
}

static inline bool ru_pgp_key_takes_v6_session(const ru_pgp_key *key)
{
    return key->version != 5 && !key->kind->lacks_v6_session;
}

/*
 * Fills as many spans as the layout has fields. Integers lose their leading zeros. In version 6,
 * one whose count of bits is wrong sets the cursor's overrun.
 */
void ru_pgp_fields_read(ru_cursor *in, const ru_pgp_layout layout, bool is_v6, ru_span *fields);

/* Integers keep their leading zeros here, as LibrePGP has it for points and EdDSA. */
void ru_pgp_fields_put(ru_buffer *out, const ru_pgp_layout layout, const ru_span *fields);

/* For `accept`: names a key whose first number is a modulus, and checks the size of that. */
bool ru_pgp_accept_modulus(ru_pgp_key *key, const char *name, size_t bits_max);

/* For `accept`: returns `is_sound`, and calls the key malformed if it is not. */
bool ru_pgp_accept_if(ru_pgp_key *key, bool is_sound);

/* Whether p is odd and the number lies from 2 to p - 2. Neither has leading zeros. */
bool ru_pgp_is_proper_element(ru_span number, ru_span p);

/* Warns of an RSA key of fewer than 2048 bits. */
void ru_pgp_key_warn_if_weak(const ru_pgp_key *key, const rsautl_ui *ui);

#endif
