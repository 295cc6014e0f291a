/* The elliptic curves (RFC 9580, 9.2), and their points and secrets as OpenSSL's keys. */
#ifndef RU_FORMAT_PGP_KEY_CURVE_H
#define RU_FORMAT_PGP_KEY_CURVE_H

#include "format/pgp/key/kind.h"

/* Uncompressed, on P-521. */
#define RU_PGP_POINT_MAX (1 + 2 * 66)

/* A Weierstrass point is 04 | x | y. The others are as RFC 8032 and RFC 7748 encode them. */
typedef enum ru_pgp_family {
    RU_PGP_WEIERSTRASS = 1,
    RU_PGP_EDWARDS = 2,
    RU_PGP_MONTGOMERY = 4
} ru_pgp_family;

struct ru_pgp_curve {
    const char *name;    /* as gpg has it */
    const char *openssl; /* the group or key type */
    size_t size;         /* of a coordinate, in bytes */
    ru_span oid;
    ru_pgp_family family;
    bool is_prefixed;       /* in an integer, the byte 40 stands before the point */
    bool is_baseline;       /* every release of rsautl has it */
    ru_pgp_readers readers; /* of version 4 ECDH on it */
};

/* The first two have the OIDs of version 4, and the others those of LibrePGP. */
extern const ru_pgp_curve ru_pgp_curve_ed25519_legacy, ru_pgp_curve_cv25519, ru_pgp_curve_ed25519,
    ru_pgp_curve_x25519, ru_pgp_curve_ed448, ru_pgp_curve_x448;

typedef struct ru_pgp_point {
    uint8_t bytes[1 + RU_PGP_POINT_MAX];
    size_t length;
} ru_pgp_point;

static inline ru_span ru_pgp_point_span(const ru_pgp_point *point)
{
    return (ru_span){point->bytes, point->length};
}

/* For `accept`, where the first two numbers are an OID and a point in one of these families. */
bool ru_pgp_accept_curve(ru_pgp_key *key, unsigned families);

/* Serves as `accept` where the kind has a name and a curve, and the first number is the point. */
bool ru_pgp_accept_native(ru_pgp_key *key);

/* These three give NULL on failure, as for a point that is not on its curve. */
EVP_PKEY *ru_pgp_curve_generate(const ru_pgp_curve *curve);
EVP_PKEY *ru_pgp_curve_point(const ru_pgp_curve *curve, ru_span point);
EVP_PKEY *ru_pgp_curve_public_key(const ru_pgp_key *key);

/* Serves as `load_secret` where the first secret field is the scalar. */
bool ru_pgp_curve_load_secret(ru_pgp_key *key, const ru_span *secrets);

bool ru_pgp_point_of(EVP_PKEY *pkey, bool with_prefix, ru_pgp_point *point);

/* Appends the OID, the point and the secret of an Edwards or Montgomery key as integers. */
bool ru_pgp_curve_encode(const ru_pgp_curve *curve, EVP_PKEY *pkey, bool with_secret,
                         ru_pgp_material *out);

/* The same as plain bytes, without an OID. The second serves as `generate`. */
bool ru_pgp_native_encode(const ru_pgp_curve *curve, EVP_PKEY *pkey, bool with_secret,
                          ru_pgp_material *out);
RSAUTL_MUST_CHECK rsautl_status ru_pgp_native_generate(const ru_pgp_kind *kind,
                                                       const ru_span *group, ru_pgp_material *out,
                                                       rsautl_error *err);

#endif
