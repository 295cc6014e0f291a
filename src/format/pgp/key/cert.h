/* A certificate: which of its keys are valid, and which one to use. */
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

/* A certificate's packets from one place where it was met, or one revocation that stood apart. */
typedef struct ru_pgp_copy {
    ru_span packets;
    struct ru_pgp_copy *next;
} ru_pgp_copy;

struct ru_pgp_cert {
    ru_pgp_key *primary; /* the subkeys follow it */
    ru_pgp_copy *copies;
    const char *file; /* where it was first met */
    const ru_pgp_ring *ring;
    size_t index;    /* in its ring */
    bool is_bare;    /* valid for all that its algorithm can do, without a signature */
    ru_span user_id; /* the first one; once validated, the primary one */
    bool validated;
    bool has_unchecked_revocation; /* we lack its hash, or the key of its designated revoker */
    ru_pgp_preferences preferences;
};

/* What a bare key accepts, and what the keys that we make ask for. */
extern const ru_pgp_preferences ru_pgp_default_preferences;

/* The first certificate whose primary key may have made the signature, or NULL. */
ru_pgp_cert *ru_pgp_ring_issuer(const ru_pgp_ring *ring, const ru_pgp_signature *signature);

/* Fills in each key's standing and the preferences, once. A signature that fails is no error. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_cert_validate(ru_pgp_cert *cert, rsautl_error *err);

/* RSAUTL_ERR_KEY, with what to do, for a key of a version, algorithm or size that we lack. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_key_check_supported(const ru_pgp_key *key,
                                                           rsautl_error *err);

/*
 * The newest valid subkey for RU_PGP_USE_ENCRYPT or RU_PGP_USE_SIGN, else the primary key. To sign,
 * it must have its secret. As ru_pgp_ring_recipient for errors and warnings.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_cert_choose(ru_pgp_cert *cert, unsigned use,
                                                   const rsautl_ui *ui, ru_pgp_key **chosen,
                                                   rsautl_error *err);

/* Whether it or its primary key is dated later than a wrong clock could explain. */
bool ru_pgp_key_is_from_future(const ru_pgp_key *key);

/* Whether a key of a validated certificate gets a copy of each message to that certificate. */
bool ru_pgp_key_is_active_adsk(const ru_pgp_key *key);

#endif
