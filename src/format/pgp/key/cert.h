/* A certificate, and what its self-signatures say of its keys. */
#ifndef RU_FORMAT_PGP_KEY_CERT_H
#define RU_FORMAT_PGP_KEY_CERT_H

#include "format/pgp/key/signature.h"

/*
 * Self-signatures that one certificate may make us verify. Signatures by others, and those that
 * say nothing newer, cost nothing.
 */
#define RU_PGP_CHECKS_MAX 1000
/* Designated revokers of one certificate that we heed. */
#define RU_PGP_REVOKERS_MAX 32
/* In bytes, as for gpg. A longer user ID is passed over. */
#define RU_PGP_USER_ID_MAX 2048

/* Algorithm numbers, best first. A list that the certificate does not state is empty. */
typedef struct ru_pgp_preferences {
    ru_span ciphers;
    ru_span hashes;
    ru_span compressions;
    bool ocb;
    bool seipd2;
    ru_span aead_suites; /* for version 2 data: pairs of a cipher and an AEAD algorithm */
} ru_pgp_preferences;

static inline bool ru_pgp_lists(ru_span list, unsigned algorithm)
{
    return list.length > 0 && memchr(list.data, (int)algorithm, list.length) != NULL;
}

typedef struct ru_pgp_recipient {
    const ru_pgp_key *key;
    bool is_additional;                    /* the key is an ADSK, and so somebody else's */
    ru_pgp_fingerprint primary;            /* how a signature names this recipient */
    ru_pgp_preferences preferences;        /* a bare key lists every algorithm that we write */
    const ru_pgp_key *unused_post_quantum; /* a subkey that --pq would choose instead, or NULL */
    const char *file;
    const char *description; /* such as "rsa4096 1A2B3C4D5E6F7A8B (backup)" */
} ru_pgp_recipient;

/* The packets of one occurrence of a certificate in a file, or one separate revocation. */
typedef struct ru_pgp_copy {
    ru_span packets;
    struct ru_pgp_copy *next;
} ru_pgp_copy;

struct ru_pgp_cert {
    ru_pgp_key *primary; /* the subkeys follow it */
    ru_pgp_copy *copies;
    const char *file;          /* where it was first met */
    ru_pgp_cert *first, *next; /* in its ring */
    bool is_bare;              /* valid for all that its algorithm can do, without a signature */
    ru_span user_id;           /* the first one; once validated, the primary one */
    bool validated;
    bool has_unchecked_revocation; /* we lack its hash, or its revoker's key or algorithm */
    ru_pgp_preferences preferences;
};

/* What a bare key accepts, and what the keys that we make ask for. */
extern const ru_pgp_preferences ru_pgp_default_preferences;

/* The first certificate from `cert` on whose primary key may be this issuer, or NULL. */
ru_pgp_cert *ru_pgp_cert_issuer(ru_pgp_cert *cert, ru_span issuer);

/* The certificate's subkey that a packet with this body holds, or NULL. */
ru_pgp_key *ru_pgp_cert_subkey(const ru_pgp_cert *cert, ru_span body);

/* Warns if a validated certificate has a revocation that could not be checked. */
void ru_pgp_cert_warn_if_maybe_revoked(const ru_pgp_cert *cert, const rsautl_ui *ui);

#endif
