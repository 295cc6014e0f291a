/* A pass over the signatures of a certificate, and what it has found so far. */
#ifndef RU_FORMAT_PGP_KEY_WALK_H
#define RU_FORMAT_PGP_KEY_WALK_H

#include "format/pgp/key/cert.h"

/* What a signature covers beside the primary key: a subkey, a user ID, or neither. */
typedef struct ru_pgp_component {
    ru_pgp_key *subkey;
    ru_span user_id;
} ru_pgp_component;

/* A user ID with its newest self-signature, which is {0} if there is none or it is revoked. */
typedef struct ru_pgp_identity {
    ru_span user_id;
    ru_pgp_signature signature;
} ru_pgp_identity;

typedef struct ru_pgp_walk {
    ru_pgp_cert *cert;
    size_t checks;
    ru_pgp_component current;              /* the one that the packet at hand follows */
    ru_span revokers[RU_PGP_REVOKERS_MAX]; /* the key IDs of the designated revokers */
    size_t revoker_count;
    /* The first has no user ID and holds the direct-key signature. Each other one cost a check. */
    size_t identity_count;
    ru_pgp_identity identities[1 + RU_PGP_CHECKS_MAX];
} ru_pgp_walk;

typedef rsautl_status (*ru_pgp_walk_fn)(ru_pgp_walk *w, const ru_pgp_signature *signature,
                                        rsautl_error *err);

/* Calls `act` for each signature that can be read, in every copy of the certificate. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_walk_signatures(ru_pgp_walk *w, ru_pgp_walk_fn act,
                                                       rsautl_error *err);

/* Checks the mathematics only, which is all that a revocation has to pass. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_walk_verify(ru_pgp_walk *w,
                                                   const ru_pgp_signature *signature,
                                                   const ru_pgp_key *signer, ru_pgp_component over,
                                                   bool *good, rsautl_error *err);

/* Gives identity_count for a user ID that has no valid self-signature so far. */
size_t ru_pgp_walk_find_identity(const ru_pgp_walk *w, ru_span user_id);

#endif
